"""A search result's licence and author. A photo is only used with both."""

import re
from dataclasses import dataclass

NO_AUTHOR = re.compile(r"(?i)(author )?(unknown|anonymous|not provided|n/a)( author| photographer)?\.?")
MAX_TEXT = 300


@dataclass(frozen=True)
class Hit:
    url: str
    title: str
    license: str
    attribution: str


def credited(
    url: str | None, title: str, author: str, license_id: str | None, page: str | None
) -> Hit | None:
    title, author = (" ".join(text.split())[:MAX_TEXT] for text in (title, author))
    if not (url and author and license_id) or NO_AUTHOR.fullmatch(author):
        return None
    work = f'"{title}"' if title else "Photo"
    return Hit(url, title, license_id, f"{work} by {author}, {license_id}, {page or url}")
