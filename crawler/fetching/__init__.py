"""The one way of fetching that every source uses."""
