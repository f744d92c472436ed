"""Snapshot -> Parquet release."""
