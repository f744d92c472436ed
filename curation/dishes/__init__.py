"""A dish's id, price and chain."""
