"""Copies of a release with other contents in their rows."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from curation.params import PublishParams
from curation.publishing.columns import PHOTOS, ColumnChoice
from curation.publishing.privacy import scrub_table, with_column
from curation.publishing.rights import STATED, Form
from curation.release.checksums import write_manifest_and_sums
from curation.release.reader import BUILT_FROM, HELD_BACK, Release
from curation.release.shards import photo_writer
from curation.schemas import FEW_PHOTOS, REFERENCE, RELEASE_TABLES, SPLITS, UNTAGGED
from menuset.console import progress
from menuset.tables import in_pieces

Change = Callable[[pa.Table], pa.Table]


def copy_photos(release: Release, folder: Path, change: Change) -> None:
    """A row group at a time, in the order of `release.photos`, so memory does not grow with the release."""
    with progress("copy", len(release.photos)) as advance:
        for _, path in release.photo_files():
            source, copy = pq.ParquetFile(path), folder / path.relative_to(release.folder)
            with ExitStack() as stack:
                writer = None  # Until there is a row, since loaders fail on an empty file.
                for group in map(source.read_row_group, range(source.num_row_groups)):
                    if len(rows := change(group)):
                        copy.parent.mkdir(exist_ok=True)
                        writer = writer or stack.enter_context(photo_writer(copy, rows.schema))
                        writer.write_table(rows)
                    advance(len(group))


def write_public_copy(
    release: Release, folder: Path, columns: ColumnChoice, forms: pd.DataFrame, params: PublishParams
) -> None:
    for name in RELEASE_TABLES:
        table = pq.read_table(release.folder / f"{name}.parquet").select(columns.published[name])
        if name == "restaurants" and not columns.shows_table_addresses:
            table = _without_table_addresses(table)
        pq.write_table(scrub_table(table), folder / f"{name}.parquet", compression="zstd")
    waiting = (form for piece in in_pieces(forms["form"]) for form in piece.tolist())

    def public_rows(rows: pa.Table) -> pa.Table:
        here = [next(waiting) for _ in range(len(rows))]
        if any(form != Form.BYTES for form in here):
            images = zip(rows["image"].to_pylist(), here, strict=True)
            rows = with_column(
                rows, "image", [image if form == Form.BYTES else None for image, form in images]
            )
        rows = rows.filter([form in (Form.BYTES, Form.LINK) for form in here])
        return scrub_table(rows.select(columns.published[PHOTOS]))

    copy_photos(release, folder, public_rows)
    manifest = {key: value for key, value in release.manifest.items() if key != BUILT_FROM}
    is_left_out = forms["form"] == Form.LEFT_OUT
    if manifest.pop(UNTAGGED, 0) or is_left_out.any():
        manifest["unreviewed_left_out"] = True
    is_stated = forms["reason"][~is_left_out] == STATED
    manifest["rights"] = "open-only" if not is_stated.any() else "held" if is_stated.all() else "partly-held"
    manifest |= params.model_dump(include={"creator", "url"}, exclude_none=True)
    write_manifest_and_sums(folder, manifest | _counts(release.photos, forms))


def _counts(photos: pd.DataFrame, forms: pd.DataFrame) -> dict[str, Any]:
    """The entries of the manifest that change when photos are held back or left out."""
    is_held = forms["form"] == Form.HELD_BACK
    kept = photos[["split", "few_photos_split"]][forms["form"].isin([Form.BYTES, Form.LINK])]
    if len(kept) == len(photos):
        return {}
    counts: dict[str, Any] = {
        "photos": {split: int((kept["split"] == split).sum()) for split in (*SPLITS, REFERENCE)},
        FEW_PHOTOS: {split: int((kept["few_photos_split"] == split).sum()) for split in SPLITS},
    }
    if is_held.any():
        counts[HELD_BACK] = {
            "reasons": forms[is_held].groupby("reason").size().to_dict(),
            "pools": photos[is_held & (photos["split"] != REFERENCE)].groupby("pool_id").size().to_dict(),
        }
    return counts


def _without_table_addresses(restaurants: pa.Table) -> pa.Table:
    rows = zip(restaurants["address"].to_pylist(), restaurants["found_by"].to_pylist(), strict=True)
    addresses = [None if "table" in (found_by or "").split() else address for address, found_by in rows]
    return with_column(restaurants, "address", addresses)
