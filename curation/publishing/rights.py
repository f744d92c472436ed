"""What may be published, and as what."""

import re
from collections.abc import Collection, Iterable
from enum import StrEnum
from itertools import starmap
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from crawler.licenses import CC0, PUBLIC_DOMAIN, open_license
from crawler.snapshot.access import Access
from crawler.snapshot.manifest import read_manifest
from crawler.snapshot.schemas import PHOTOS
from curation.publishing.links import Loss, public_url
from curation.publishing.privacy import WEB_URL
from curation.release.reader import Release
from curation.schemas import BY_MODEL
from menuset.errors import UserError
from menuset.tables import are_among, in_pieces, looked_up, numbered, read_columns, read_pieces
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


FORMS, LICENCE = ["crawl", "form", "reason"], ["license", "attribution"]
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


def _are_open(pieces: Iterable[pd.DataFrame]) -> np.ndarray:
    rows = (row for piece in pieces for row in piece[LICENCE].to_numpy(object))
    return np.fromiter(starmap(is_open, rows), bool)


def photo_forms(workspace: Workspace, release: Release, rights: Rights) -> pd.DataFrame:
    """For each of the release's photos, its `crawl`, the `form` that it is published in, and the `reason`."""
    _require_redistributable(release)
    stated = _stated_crawls(workspace, rights)
    rows = _in_snapshot(workspace, release, stated)
    forms = [
        pd.DataFrame(map(_form, piece.astype(object).itertuples()), columns=FORMS, dtype="str")
        for piece in in_pieces(rows)
    ]
    table = pd.concat([pd.DataFrame(columns=FORMS, dtype="str"), *forms], ignore_index=True)
    table.loc[(release.photos["label_source"] == BY_MODEL).to_numpy(), ["form", "reason"]] = (
        Form.LEFT_OUT.value,
        UNSEEN,
    )
    return table


def _in_snapshot(workspace: Workspace, release: Release, stated: set[str]) -> pd.DataFrame:
    """A release names no crawl. `require_current` has shown that it was made from this snapshot."""
    path, ids = workspace.snapshot / "photos.parquet", release.photos["photo_id"]
    rows = release.rows_of(release.photo_files(), ["source", *LICENCE])
    rows = rows[["source"]].assign(claims_open=_are_open(in_pieces(rows)))
    found = read_columns(path, PHOTOS, ["photo_id", "crawl", "access_notes"]).fillna({"access_notes": ""})
    owners = found[["photo_id", "crawl"]][found["crawl"].isin(stated)].drop_duplicates(
        "photo_id", keep="last"
    )
    rows["owner"] = looked_up(ids, owners.set_index("photo_id")["crawl"])
    del owners
    licences = (piece.to_pandas() for piece in read_pieces(path, pa.schema(map(PHOTOS.field, LICENCE))))
    is_trusted = ~found["access_notes"].str.contains("|".join(UNTRUSTED))
    rows["is_licensed"] = are_among(ids, found["photo_id"][is_trusted & _are_open(licences)])
    # As numbers, since a join on the texts takes several times their memory.
    found["photo"], rows["photo"] = _numbered(found.pop("photo_id"), ids)
    found["link"], rows["link"] = _numbered(read_columns(path, PHOTOS, ["source"])["source"], rows["source"])
    origins = found.sort_values("access_notes").drop_duplicates(["photo", "link"], keep="last")
    rows = rows.merge(origins, "left", on=["photo", "link"])
    return rows.fillna(dict.fromkeys(("source", "owner", "crawl", "access_notes"), ""))


def _numbered(known: pd.Series, others: pd.Series) -> list[np.ndarray]:
    return np.split(numbered(pd.concat([known, others])).to_numpy(), [len(known)])


def _form(row: Any) -> tuple[str, Form, str]:
    if row.owner:
        return row.owner, Form.BYTES, STATED
    if row.claims_open and row.is_licensed:
        return row.crawl, Form.BYTES, OPEN
    return row.crawl, *_without_bytes(row.source, row.access_notes.split(), row.claims_open)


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
        sources = release.rows_of(release.photo_files(), ["source"])["source"]
        example, reason = sources[refused.index[0]], refused["reason"].iloc[0]
        raise UserError(
            f"{len(refused):,} photos, such as {example} ({reason}), "
            "can go neither as bytes nor as links. If they are yours to share, say so with "
            f"{RIGHTS_FLAG}={','.join(sorted(set(refused['crawl'])))}"
        )
