"""A spider for each place that has restaurants, menus or photos."""
