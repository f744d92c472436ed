"""How a photo got its dish, for crawls and snapshots from before that was recorded."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from crawler.names.captions import without_asides, words_of

BY_SOURCE = {"web-photos": "search", "yelp-dataset": "caption"} | dict.fromkeys(
    ("folder", "table", "openmenu", "spider"), "user"
)
READS_CAPTIONS = ("yelp", "demo")
# For a photo that got one dish in several ways.
SUREST_FIRST = {"user": 0, "menu": 1, "caption": 2, "search": 3}


def stored_label_source(photo: Mapping[str, Any], source: str, is_in_gallery: bool) -> str | None:
    """Outside a dish's gallery, a Yelp photo kept its caption only if that had filed it."""
    if photo["dish"] is None:
        return None
    by_caption = source in READS_CAPTIONS and photo["caption"] and not is_in_gallery
    return photo.get("label_source") or ("caption" if by_caption else _by_source(photo["origin"], source))


def earlier_label_sources(photos: pd.DataFrame, sources: Mapping[str, str]) -> pd.Series:
    """A snapshot does not say which page showed a Yelp photo, so a caption that names its dish counts."""
    found = []
    for crawl, origin, name, caption in (
        photos[["crawl", "origin", "raw_name", "caption"]].fillna("").to_numpy()
    ):
        source = sources.get(crawl, "")
        by_caption = source in READS_CAPTIONS and caption and _has_name(caption, name)
        found.append("caption" if by_caption else _by_source(origin, source))
    return pd.Series(found, photos.index, dtype="str")


def _by_source(origin: str, source: str) -> str:
    return "search" if origin == "web" else BY_SOURCE.get(source, "menu")


def _has_name(caption: str, name: str) -> bool:
    return set(words_of(without_asides(name))) <= set(words_of(caption))
