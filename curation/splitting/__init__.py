"""Dividing photos among train, validation and test."""
