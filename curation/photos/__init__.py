"""Checking photos, and taking their metadata out."""
