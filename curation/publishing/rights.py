"""What may be published, and as what."""

import re

import pandas as pd

from crawler.errors import UserError
from curation.release_reader import Release

RIGHTS_FLAG = "--i-hold-the-rights"
NO_REDISTRIBUTION = {"yelp-dataset": "the Yelp Open Dataset, whose terms forbid redistribution"}
# Matched against a licence's letters and digits alone, so that "CC BY-SA 4.0" and its URL both count.
CREATIVE_COMMONS = r"(?:cc|(?:https?)?(?:www)?creativecommons(?:org)?(?:licenses|publicdomain)?)"
PUBLIC_DOMAIN = re.compile(
    rf"(?:{CREATIVE_COMMONS}(?:0|zero|mark)|pdm?|publicdomain(?:mark)?)(?:10)?(?:universal)?"
)
NEEDS_CREDIT = re.compile(
    rf"{CREATIVE_COMMONS}(?:by|attribution)(?:sa|sharealike)?(?:\d\d?(?:[a-z]{{2}}|igo|international|unported)?)?"
)
RESTRICTING = re.compile(r"\dn[cd]$")


def is_open(licence: object, attribution: object) -> bool:
    """Whether anyone may pass the photo on. A licence that asks for credit needs someone to credit."""
    name = re.sub(r"[\W_]", "", licence.lower()) if isinstance(licence, str) else ""
    has_credit = isinstance(attribution, str) and bool(attribution.strip())
    needs_credit = NEEDS_CREDIT.fullmatch(name) and not RESTRICTING.search(name)
    return bool(PUBLIC_DOMAIN.fullmatch(name) or (needs_credit and has_credit))


def open_rows(photos: pd.DataFrame) -> pd.Series:
    return pd.Series(map(is_open, photos["license"], photos["attribution"]), photos.index, dtype=bool)


def require_publishable(release: Release, holds_rights: bool) -> None:
    for source in release.manifest["sources"]:
        if reason := NO_REDISTRIBUTION.get(source["source"]):
            raise UserError(
                f"the release holds data from {reason}. "
                "List that crawl under collect.exclude in params.yaml, and run `dvc repro`"
            )
    photos = release.photos
    local = ~open_rows(photos) & ~photos["source"].str.match(r"(?i)https?://", na=False)
    if local.any() and not holds_rights:
        raise UserError(
            f"{local.sum():,} photos, such as {photos['source'][local].iloc[0]}, have no open licence "
            f"and no URL to link to. If they are yours to share, say so with {RIGHTS_FLAG}"
        )
