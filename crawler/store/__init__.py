"""A crawl on disk. All SQL is here."""
