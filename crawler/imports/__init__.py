"""Sources that read what users already have."""
