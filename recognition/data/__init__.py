"""A release and its embeddings, as models take them."""
