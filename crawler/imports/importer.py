"""What importing a folder and importing a file have in common."""

from collections.abc import Iterable
from pathlib import Path

from crawler.packs import MAX_PHOTO_BYTES
from crawler.records import Record
from crawler.store import CrawlWriter
from crawler.tasks import PHOTO, Reason, Task, TaskError, task_key

IMPORT = "import"


def identity(path: Path) -> str:
    """What makes it the same file again: its place in the workspace, which can move, or outside it."""
    path = path.resolve()
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def import_photo(crawl: CrawlWriter, path: Path, source: str) -> Task:
    """Store a local photo, unless it is stored already and has not changed."""
    task = Task(PHOTO, source, key=task_key(PHOTO, str(path)))
    try:
        found = path.stat()
        task = Task(
            PHOTO, source, key=task_key(PHOTO, str(path), found.st_size, found.st_mtime, found.st_ctime)
        )
        if crawl.has_photo_for(task):
            return task
        if found.st_size > MAX_PHOTO_BYTES:
            raise TaskError(Reason.TOO_LARGE)
        content = path.read_bytes()
    except OSError as error:
        crawl.finish(task, error=TaskError(Reason.UNREADABLE_FILE, error.strerror or ""))
    except TaskError as error:
        crawl.finish(task, error=error)
    else:
        crawl.finish_photo(task, content)
    return task


def supersede(crawl: CrawlWriter, path: Path, results: Iterable[Record | Task]) -> None:
    """Put these records in place of those from earlier imports of the same path."""
    crawl.finish(Task(IMPORT, path.name, key=task_key(IMPORT, identity(path))), results)
    crawl.forget_unused_photo_tasks()
