"""A camera roll as a food diary."""
