"""Restaurants' own sites."""
