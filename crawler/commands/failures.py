"""Explaining a command's failure."""

import sqlite3

from menuset.errors import UserError
from menuset.workspace import Workspace


def explain_failure(error: BaseException) -> str | None:
    """One line with the remedy, where a damaged file is behind the error."""
    if isinstance(error, UserError):
        if not isinstance(error.__cause__, sqlite3.DatabaseError):
            return None
        error = error.__cause__
    from crawler.store.damage import damage_behind  # Late, so that --help starts without Arrow.

    return damage_behind(Workspace(), error)
