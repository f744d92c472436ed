"""Sharing a release, and rebuilding one that was shared as links."""
