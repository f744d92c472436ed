"""The stored page, PDF or picture that a menu was read from. Its own bytes never reach the browser."""

import hashlib
import json
from collections.abc import Container
from contextlib import closing
from dataclasses import dataclass

import pypdfium2 as pdfium

from crawler.errors import TaskError
from crawler.extract.printed.pdf.pages import MAX_PAGES, PDFIUM, picture_of
from crawler.store.crawl import all_crawls
from crawler.store.documents import Fetched, load_fetched
from curation.review.pictures import DECODING, as_jpeg, picture_jpeg
from menuset.workspace import Workspace

SIDE = 2000


@dataclass(frozen=True)
class Stored:
    format: str
    is_rendered: bool  # The menu was read from what a browser drew.
    fetched: Fetched

    def pages(self) -> int:
        """Those that are shown as pictures."""
        if self.format != "pdf":
            return int(self.format == "picture")
        try:
            with PDFIUM, closing(pdfium.PdfDocument(self.fetched.content)) as document:
                return min(len(document), MAX_PAGES)
        except pdfium.PdfiumError:
            return 0

    def jpeg(self, number: int) -> bytes | None:
        with DECODING:
            if self.format == "picture":
                return picture_jpeg(self.fetched.content, SIDE)
            try:
                return as_jpeg(picture_of(self.fetched.content, number, SIDE))
            except TaskError:
                return None


def kept_urls(workspace: Workspace, urls: list[str]) -> list[str]:
    """Those whose document a crawl holds. An imported table or folder has none."""
    query = (
        "SELECT documents.url FROM documents JOIN contents USING (task)"
        " WHERE documents.url IN (SELECT value FROM json_each(?))"
    )
    crawls = all_crawls(workspace) if urls else []
    kept = {url for crawl in crawls for (url,) in crawl.db.execute(query, (json.dumps(urls),))}
    return [url for url in urls if url in kept]


def stored_document(workspace: Workspace, url: str, hidden: Container[str]) -> Stored | None:
    """Nothing for one that was not kept, or that is itself a photo which was taken down."""
    query = "SELECT task, format, read_by FROM documents JOIN contents USING (task) WHERE documents.url = ?"
    for crawl in all_crawls(workspace):
        for task, form, read_by in crawl.db.execute(query, (url,)).fetchall():
            fetched = load_fetched(crawl.db, task)
            if fetched and hashlib.sha256(fetched.content).hexdigest() not in hidden:
                return Stored(form, ":" in (read_by or ""), fetched)
    return None
