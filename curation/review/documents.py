"""The stored page, PDF or picture that a menu was read from, in a form that can run and fetch nothing."""

import hashlib
import json
from collections.abc import Container, Iterator
from contextlib import closing
from dataclasses import dataclass
from html import escape

import pypdfium2 as pdfium
from bs4 import BeautifulSoup, NavigableString, Tag

from crawler.errors import TaskError
from crawler.extract.printed.pdf.pages import MAX_PAGES, PDFIUM, picture_of
from crawler.store.crawl import all_crawls
from crawler.store.documents import Fetched, load_fetched
from curation.review.pictures import DECODING, as_jpeg, picture_jpeg
from menuset.workspace import Workspace

SIDE = 2000
POLICY = "sandbox; default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'"
# A page is written anew from its text and these tags, so nothing else of it reaches the browser.
KEPT_TAGS = {
    *("h1", "h2", "h3", "h4", "h5", "h6", "p", "div", "span", "br", "hr", "b", "strong", "i", "em", "small"),
    *("s", "del", "sup", "ul", "ol", "li", "dl", "dt", "dd", "table", "tr", "td", "th", "pre"),
}
BLOCKS = {"section", "article", "header", "footer", "main", "aside", "figure", "figcaption", "summary"}
UNSHOWN = {"head", "script", "style", "template", "svg", "select", "iframe", "object", "nav"}
START = """<!doctype html><meta charset="utf-8"><style>
:root { color-scheme: light dark; font: 15px/1.45 system-ui, sans-serif; overflow-wrap: anywhere; }
h1, h2, h3, h4 { margin: .8em 0 .2em; font-size: 1.15em; } p, ul { margin: .3em 0; }
ul { padding: 0; list-style: none; } span + span { margin-inline-start: .25em; }
* { unicode-bidi: plaintext; }
</style>"""


@dataclass(frozen=True)
class Stored:
    format: str
    is_rendered: bool  # The menu was read from what a browser drew.
    fetched: Fetched

    def pages(self) -> int:
        if self.format != "pdf":
            return 1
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

    def html(self) -> str:
        states = (self.fetched.rendered or {}).get("states") if self.is_rendered else None
        pages = [BeautifulSoup(state["html"], "lxml") for state in states or ()] or [
            BeautifulSoup(self.fetched.content, "lxml", from_encoding=self.fetched.encoding)
        ]
        return START + "<hr>".join("".join(_inert(page)) for page in pages)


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


def _inert(page: BeautifulSoup) -> Iterator[str]:
    waiting: list[object] = [page]  # No recursion, since pages nest without limit.
    while waiting:
        node = waiting.pop()
        if type(node) is str:
            yield node
        elif type(node) is NavigableString:
            yield escape(node)
        elif isinstance(node, Tag) and node.name not in UNSHOWN:
            name = node.name if node.name in KEPT_TAGS else "div" if node.name in BLOCKS else "span"
            yield f"<{name}>"
            waiting += ["" if name in ("br", "hr") else f"</{name}>", *reversed(node.contents)]
