"""What a crawl raises: a `TaskError` ends one task, and a `UserError` the whole command."""

import sqlite3

from crawler.tasks import LISTINGS, Task, TaskReason
from menuset.errors import UserError
from menuset.workspace import Workspace

__all__ = ["TaskError", "UserError", "explain_failure"]


class TaskError(Exception):
    """Ends one task. A parser that raises it keeps what it yielded before."""

    def __init__(self, reason: TaskReason, detail: str = "") -> None:
        super().__init__(reason, detail)
        self.reason, self.detail = reason, detail

    def refuses(self, task: Task) -> bool:
        """Whether the site has said for certain that it no longer offers this."""
        is_gone = self.detail == "HTTP 410" and task.kind not in LISTINGS
        return is_gone or self.reason in (TaskReason.OPTED_OUT, TaskReason.ROBOTS_DISALLOWED)


def explain_failure(error: BaseException) -> str | None:
    """One line with the remedy, where a damaged file is behind the error."""
    if isinstance(error, UserError):
        if not isinstance(error.__cause__, sqlite3.DatabaseError):
            return None
        error = error.__cause__
    from crawler.store.damage import damage_behind  # Late, so that --help starts without Arrow.

    return damage_behind(Workspace(), error)
