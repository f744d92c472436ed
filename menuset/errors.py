class UserError(Exception):
    """A problem that the user can fix. Commands print it as one line and exit non-zero."""
