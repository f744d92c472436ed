"""The `release` stage."""

from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from crawler.snapshot.manifest import read_manifest
from curation.params import FilterParams, ReleaseParams, SplitParams
from curation.release.checksums import write_manifest_and_sums
from curation.release.empty_splits import explain_empty_splits
from curation.release.extras import extra_columns, extra_keys, with_extra_columns
from curation.release.labels import LABEL_COLUMNS, number_classes
from curation.release.leaks import find_leaks
from curation.release.photo_rows import PhotoRows
from curation.release.reader import BUILT_FROM, FORMAT_VERSION, split_rows
from curation.release.shards import ORDER, positions, write_photos
from curation.schemas import BY_MODEL, REFERENCE, REJECTS, RELEASE_TABLES, SPLITS, UNTAGGED
from curation.splitting.shares import far_off_notes
from curation.stages.runner import funnel, photos_file, reject_files, stage_notes, stage_photos, stage_tables
from menuset.console import say
from menuset.errors import UserError
from menuset.files.atomic import atomic_file, atomic_folder
from menuset.spill import spill_in
from menuset.tables import TEXT, Tables, moved_rows, read_pieces, write_tables
from menuset.workspace import Workspace

# What the manifest and the checks read.
DESCRIBED_BY = [
    *("photo_id", "restaurant_id", "dish_id", "name_key", "origin", "label_source"),
    *("picture_group", "pool_id", "given_split", "split", "few_photos_split"),
]


def build_release(workspace: Workspace) -> None:
    version = workspace.params("release", ReleaseParams).version
    tables = stage_tables(workspace, "split", DESCRIBED_BY)
    tables["dishes"]["split"] = tables["dishes"]["split"].mask(tables["dishes"]["split"] == REFERENCE)
    parts = split_rows(tables["photos"][["split", "few_photos_split"]])
    sizes = ", ".join(f"{len(rows):,} {name}" for name, rows in parts.items())
    del parts
    manifest, notes = _described(workspace, tables.pop("photos"), tables["dishes"], version)
    tables["photos"] = _placed_photos(workspace)
    with atomic_folder(workspace.release) as folder:
        _write_tables(workspace, tables, folder)
        tables.clear()
        write_manifest_and_sums(folder, manifest)
    with atomic_file(workspace.reports / "rejects.parquet") as scratch, spill_in(scratch.parent) as spill:
        pieces = (piece for file in reject_files(workspace) for piece in read_pieces(file, REJECTS))
        spill.store("rejects", REJECTS, pieces)
        spill.write_sorted("rejects", REJECTS, scratch)
    say(f"release: {sizes or 'no'} photos in {workspace.release}")
    for note in filter(None, notes):
        say(note)


def _placed_photos(workspace: Workspace) -> pd.DataFrame:
    """With each one's `label` and `position`."""
    photos = stage_photos(workspace, "split", LABEL_COLUMNS)
    labels = number_classes(moved_rows(photos, photos["split"] != UNTAGGED))
    photos = stage_photos(workspace, "split", [*ORDER, "file_size"])
    return photos.assign(label=labels, position=positions(photos))


def _write_tables(workspace: Workspace, tables: Tables, folder: Path) -> None:
    dishes, schema = tables["dishes"], RELEASE_TABLES["dishes"]
    extras = extra_columns(extra_keys(dishes["extra"]), [*dishes.columns, *schema.names])
    write_tables(
        tables | {"dishes": with_extra_columns(dishes, extras, dishes["extra"])},
        RELEASE_TABLES | {"dishes": pa.schema([*schema, *dict.fromkeys(extras, TEXT).items()])},
        folder,
    )
    with spill_in(folder) as spill:
        rows = PhotoRows(spill, tables, photos_file(workspace, "split"))
        write_photos(workspace, tables["photos"], rows, folder)


def _described(
    workspace: Workspace, photos: pd.DataFrame, dishes: pd.DataFrame, version: str
) -> tuple[dict[str, Any], list[str | None]]:
    """The manifest, and what to tell the user. It empties `photos`."""
    snapshot = read_manifest(workspace)
    params, split = workspace.params("filter", FilterParams), workspace.params("split", SplitParams)
    is_tagged = photos["split"] != UNTAGGED
    photos = moved_rows(photos, is_tagged)
    for leak in find_leaks(photos, split.by):
        raise UserError(f"the splits leak, so no release was written: {leak}. `dvc repro` makes them anew")
    counts = {split: int((photos["split"] == split).sum()) for split in (*SPLITS, REFERENCE)}
    few_counts = {split: int((photos["few_photos_split"] == split).sum()) for split in SPLITS}
    divided = moved_rows(photos, photos["label_source"] != BY_MODEL)
    notes = stage_notes(workspace, "split")
    manifest = {
        "format_version": FORMAT_VERSION,
        "version": version,
        "rights": "unchecked",
        "demo": snapshot["demo"],
        "sources": _sources(snapshot["crawls"]),
        "split_by": split.by,
        "split_seed": split.seed,
        "given_splits": int(divided["given_split"].notna().sum()),
        "min_photos": params.min_photos,
        "kept_below_minimum": _kept_below_minimum(dishes, divided, params.min_photos),
        "pool_by_name": params.pool_by_name,
        "photos": counts,
        "few_photos": few_counts,
        UNTAGGED: int((~is_tagged).sum()),
        "few_photos_by": notes["few_photos_by"],
        "empty_splits": explain_empty_splits(divided, params, split.by),
        "funnel": funnel(workspace),
        BUILT_FROM: {key: notes[key] for key in ("snapshot", "overrides", "unapplied", "params")},
    }
    remarks = [manifest["empty_splits"], *far_off_notes(divided, split.by)]
    if manifest[UNTAGGED] and len(dishes):
        remarks.append("`recognize match` proposes dishes for the untagged photos.")
    return manifest, remarks


def _sources(crawls: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A crawl's name is left out, since it can be a local folder's."""
    sources = [
        {
            "source": crawl["source"],
            "dates": crawl["dates"],
            "ignore_robots": bool(crawl.get("ignore_robots")),
        }
        for crawl in crawls
    ]
    return sorted(sources, key=str)


def _kept_below_minimum(dishes: pd.DataFrame, photos: pd.DataFrame, min_photos: int) -> list[str]:
    """The pools that are in a split only because overrides.csv keeps one of their dishes."""
    sizes = photos["pool_id"][photos["split"] != REFERENCE].value_counts()
    return sorted(set(dishes["pool_id"][dishes["decision"] == "keep"]) & set(sizes.index[sizes < min_photos]))
