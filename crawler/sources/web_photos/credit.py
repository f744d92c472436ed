"""A search result's licence and author. A photo is only used with both."""

import re
from dataclasses import dataclass

CREATIVE_COMMONS = re.compile(r"cc-(by(?:-sa)?)-(\d\.\d)(-(?:[a-z]{2}|igo)\b)?")
PUBLIC_DOMAIN = {"CC0-1.0": r"(cc-)?(cc0|zero)\b", "PDM-1.0": r"(cc-)?(pdm?|public-domain)\b"}
NO_AUTHOR = re.compile(r"(?i)(author )?(unknown|anonymous|not provided|n/a)( author| photographer)?\.?")
MAX_TEXT = 300


@dataclass(frozen=True)
class Hit:
    url: str
    title: str
    license: str
    attribution: str


def open_license(text: str) -> str | None:
    """The SPDX-style id of a licence that allows any reuse. NonCommercial and NoDerivatives do not."""
    text = "-".join(text.lower().split())
    if match := CREATIVE_COMMONS.match(text):
        return match[0].upper()
    return next((name for name, pattern in PUBLIC_DOMAIN.items() if re.match(pattern, text)), None)


def credited(
    url: str | None, title: str, author: str, license_id: str | None, page: str | None
) -> Hit | None:
    title, author = (" ".join(text.split())[:MAX_TEXT] for text in (title, author))
    if not (url and author and license_id) or NO_AUTHOR.fullmatch(author):
        return None
    work = f'"{title}"' if title else "Photo"
    return Hit(url, title, license_id, f"{work} by {author}, {license_id}, {page or url}")
