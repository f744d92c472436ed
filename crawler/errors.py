"""What a crawl raises: a `TaskError` ends one task, and a `UserError` the whole command."""

from crawler.tasks import LISTINGS, Task, TaskReason
from menuset.errors import UserError

__all__ = ["TaskError", "UserError"]


class TaskError(Exception):
    """Ends one task. A parser that raises it keeps what it yielded before."""

    def __init__(self, reason: TaskReason, detail: str = "") -> None:
        super().__init__(reason, detail)
        self.reason, self.detail = reason, detail

    def refuses(self, task: Task) -> bool:
        """Whether the site has said for certain that it no longer offers this."""
        is_gone = self.detail == "HTTP 410" and task.kind not in LISTINGS
        return is_gone or self.reason in (TaskReason.OPTED_OUT, TaskReason.ROBOTS_DISALLOWED)
