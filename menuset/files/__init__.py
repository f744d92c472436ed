"""Spreadsheets, text files, atomic writes, and paths on S3."""
