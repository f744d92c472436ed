"""Finding photos that are not food, or are misfiled."""
