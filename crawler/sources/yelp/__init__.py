"""Yelp as a source: parsers for its pages, and the spider that walks them."""
