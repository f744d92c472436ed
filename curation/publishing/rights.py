"""What may be published, and as what."""

import re
from collections.abc import Collection
from enum import StrEnum

import pandas as pd

from crawler.licenses import CC0, PUBLIC_DOMAIN, open_license
from crawler.snapshot.access import Access
from crawler.snapshot.manifest import read_manifest
from crawler.snapshot.schemas import PHOTOS
from curation.publishing.links import Loss, public_url
from curation.publishing.privacy import WEB_URL
from curation.release.reader import Release
from curation.schemas import BY_MODEL
from menuset.errors import UserError
from menuset.tables import read_table
from menuset.workspace import Workspace

RIGHTS_FLAG = "--i-hold-the-rights"
NO_REDISTRIBUTION = {"yelp-dataset": "the Yelp Open Dataset, whose terms forbid redistribution"}


# True for every crawl, or the names of some.
Rights = bool | Collection[str]


class Form(StrEnum):
    BYTES = "as bytes"
    LINK = "as links"
    HELD_BACK = "held back"
    LEFT_OUT = "left out"
    REFUSED = "refused"


STATED, OPEN, CLOSED = "you hold the rights", "open licence", "no open licence"
UNSEEN = "accepted matches, which may show people and which nobody has looked at"
UNTRUSTED = {
    Access.OUTSIDE: "a table's licence does not cover a file outside its folder",
    Access.PRIVATE: "a table's licence does not cover a private address",
}


def is_open(licence: object, attribution: object) -> bool:
    """Whether anyone may pass the photo on. A licence that asks for credit needs someone to credit."""
    name = open_license(licence) if isinstance(licence, str) else None
    has_credit = isinstance(attribution, str) and bool(attribution.strip())
    return name in (CC0, PUBLIC_DOMAIN) or (name is not None and has_credit)


def open_rows(photos: pd.DataFrame) -> pd.Series:
    return pd.Series(map(is_open, photos["license"], photos["attribution"]), photos.index, dtype=bool)


def photo_forms(workspace: Workspace, release: Release, rights: Rights) -> pd.DataFrame:
    """For each of the release's photos, its `crawl`, the `form` that it is published in, and the `reason`."""
    _require_redistributable(release)
    stated = _stated_crawls(workspace, rights)
    # A release names no crawl. `require_current` has shown that it was made from this snapshot.
    found = read_table(workspace.snapshot / "photos.parquet", PHOTOS).fillna({"access_notes": ""})
    owners = dict(found.loc[found["crawl"].isin(stated), ["photo_id", "crawl"]].to_numpy())
    is_trusted = ~found["access_notes"].str.contains("|".join(UNTRUSTED))
    licensed = set(found["photo_id"][is_trusted & open_rows(found)])
    keys = ["photo_id", "source"]
    origins = found.sort_values("access_notes").drop_duplicates(keys, keep="last")
    rows = release.photos[keys].merge(origins[[*keys, "crawl", "access_notes"]], "left", on=keys).fillna("")
    forms = []
    for (photo_id, source, crawl, notes), claims_open in zip(
        rows.to_numpy(), open_rows(release.photos), strict=True
    ):
        if photo_id in owners:
            forms.append((owners[photo_id], Form.BYTES, STATED))
        elif claims_open and photo_id in licensed:
            forms.append((crawl, Form.BYTES, OPEN))
        else:
            forms.append((crawl, *_without_bytes(source, notes.split(), claims_open)))
    table = pd.DataFrame(forms, columns=["crawl", "form", "reason"], dtype="str")
    table.loc[(release.photos["label_source"] == BY_MODEL).to_numpy(), ["form", "reason"]] = (
        Form.LEFT_OUT.value,
        UNSEEN,
    )
    return table


def _without_bytes(source: str, notes: list[str], claims_open: bool) -> tuple[Form, str]:
    reason = next((text for access, text in UNTRUSTED.items() if claims_open and access in notes), CLOSED)
    if not re.match(WEB_URL, source):
        return Form.REFUSED, reason
    loss = Loss.LOGIN if Access.LOGIN in notes else public_url(source).loss
    return (Form.HELD_BACK, loss) if loss else (Form.LINK, reason)


def _stated_crawls(workspace: Workspace, rights: Rights) -> set[str]:
    crawls = {crawl["name"] for crawl in read_manifest(workspace)["crawls"]}
    if isinstance(rights, bool):
        return crawls if rights else set()
    if unknown := set(rights) - crawls:
        raise UserError(
            f"{RIGHTS_FLAG}: the release has no crawl {min(unknown)!r}. It has: {', '.join(sorted(crawls))}"
        )
    return set(rights)


def _require_redistributable(release: Release) -> None:
    for source in release.manifest["sources"]:
        if reason := NO_REDISTRIBUTION.get(source["source"]):
            raise UserError(
                f"the release holds data from {reason}. "
                "List that crawl under collect.exclude in params.yaml, and run `dvc repro`"
            )


def require_publishable(release: Release, forms: pd.DataFrame) -> None:
    if len(refused := forms[forms["form"] == Form.REFUSED]):
        example, reason = release.photos["source"][refused.index[0]], refused["reason"].iloc[0]
        raise UserError(
            f"{len(refused):,} photos, such as {example} ({reason}), "
            "can go neither as bytes nor as links. If they are yours to share, say so with "
            f"{RIGHTS_FLAG}={','.join(sorted(set(refused['crawl'])))}"
        )
