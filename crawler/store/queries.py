"""What the snapshot and a purge ask of a crawl. Withdrawn rows count, unless a function says otherwise."""

import json
from collections.abc import Iterator
from typing import Any

from crawler.records import Photo, Record, Restaurant
from crawler.store.crawl import NOT_WITHDRAWN, Crawl
from crawler.store.erasing import AMONG
from crawler.tasks import PHOTO, Task


def tasks_of(crawl: Crawl, *kinds: str) -> Iterator[tuple[Task, str | None]]:
    """Each task of these kinds, or of any, with its photo's id, in the order in which they were found."""
    query = f"SELECT kind, url, context, key, photo_id FROM tasks WHERE ? OR kind {AMONG} ORDER BY id"
    for kind, url, context, key, photo_id in crawl.db.execute(query, (not kinds, json.dumps(kinds))):
        yield Task(kind, url, json.loads(context), key), photo_id


def context_of(crawl: Crawl, task: str) -> dict[str, Any]:
    return json.loads(crawl.value("SELECT context FROM tasks WHERE key = ?", task) or "{}")


def stored_records(crawl: Crawl) -> Iterator[tuple[str, int, str, str]]:
    """Task, position, kind and JSON, by task."""
    return crawl.db.execute("SELECT task, position, kind, data FROM records ORDER BY task")


def stored_documents(crawl: Crawl) -> dict[str, str]:
    """The SHA-256 of each task's stored page, PDF or picture."""
    return dict(crawl.db.execute("SELECT task, sha256 FROM contents"))


def photo_links(crawl: Crawl, only_with_login: bool = False) -> Iterator[tuple[str, str, str, str | None]]:
    """Task, URL, photo id and redirect of each photo that was fetched."""
    query = "SELECT key, url, photo_id, detail FROM tasks WHERE kind = ? AND photo_id IS NOT NULL"
    return crawl.db.execute(f"{query} AND (NOT ? OR url LIKE '%@%')", (PHOTO, only_with_login))


def days_seen(crawl: Crawl, task: str) -> tuple[str, str] | None:
    """The first and last day of a task's records, unless they are withdrawn."""
    query = f"SELECT first_seen, last_seen FROM records WHERE task = ? AND {NOT_WITHDRAWN}"
    return crawl.db.execute(query, (task,)).fetchone()


def mentions_address(crawl: Crawl) -> bool:
    return bool(crawl.value("SELECT 1 FROM records WHERE kind != 'Restaurant' AND data LIKE '%address%'"))


def records_of(crawl: Crawl, task: str, kind: type[Record]) -> Iterator[dict[str, Any]]:
    query = "SELECT data FROM records WHERE task = ? AND kind = ?"
    return (json.loads(data) for (data,) in crawl.db.execute(query, (task, kind.__name__)))


def photos_of(crawl: Crawl, task: str) -> Iterator[tuple[str, str, int | None, str | None]]:
    """The restaurant's key and the source of each photo that a task gave, and its size and id if stored."""
    return crawl.db.execute(
        "SELECT json_extract(data, '$.restaurant'), json_extract(data, '$.source'), size, photo_id"
        " FROM records LEFT JOIN tasks ON key = json_extract(data, '$.task')"
        " LEFT JOIN photos USING (photo_id) WHERE task = ? AND records.kind = 'Photo'",
        (task,),
    )


def whole_import_keys(crawl: Crawl, task: str) -> set[str]:
    """Of the restaurants that are named after this import."""
    marks = {(each["key"], each.get("is_whole_import")) for each in records_of(crawl, task, Restaurant)}
    if crawl.info("source") == "folder" and any(is_whole is None for _, is_whole in marks):
        # Earlier formats tell it only by the paths of the photos.
        return {p["restaurant"] for p in records_of(crawl, task, Photo) if p["source"].count("/") == 1}
    return {key for key, is_whole in marks if is_whole}


def photos_given_by(crawl: Crawl, tasks: list[str]) -> dict[str, str]:
    """The photo id of each of these tasks that has one and is not withdrawn."""
    query = f"SELECT key, photo_id FROM tasks WHERE key {AMONG} AND photo_id NOT NULL AND NOT is_withdrawn"
    return dict(crawl.db.execute(query, (json.dumps(tasks),)))
