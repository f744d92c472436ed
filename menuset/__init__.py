"""What the crawler, curation and recognition share."""
