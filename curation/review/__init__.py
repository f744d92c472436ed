"""`curate review`: the workspace in a browser."""
