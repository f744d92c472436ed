"""Places on the globe, known offline."""
