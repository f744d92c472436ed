"""Crawls -> one snapshot."""
