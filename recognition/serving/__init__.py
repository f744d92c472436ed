"""The model behind an HTTP endpoint, and the bundle that holds all it needs."""
