"""The `release` stage."""

from typing import Any

import pandas as pd

from crawler.snapshot.manifest import read_manifest
from curation.params import FilterParams, ReleaseParams, SplitParams
from curation.release.checksums import write_manifest_and_sums
from curation.release.empty_splits import explain_empty_splits
from curation.release.extras import with_extra_columns
from curation.release.labels import number_classes
from curation.release.leaks import find_leaks
from curation.release.reader import BUILT_FROM, FORMAT_VERSION, split_rows
from curation.release.shards import write_photos
from curation.schemas import BY_MODEL, REFERENCE, REJECTS, RELEASE_PHOTOS, RELEASE_TABLES, SPLITS, UNTAGGED
from curation.splitting.shares import far_off_notes
from curation.stages.runner import all_rejects, funnel, stage_notes, stage_tables
from menuset.console import say
from menuset.errors import UserError
from menuset.files.atomic import atomic_file, atomic_folder
from menuset.tables import write_table, write_tables
from menuset.workspace import Workspace


def build_release(workspace: Workspace) -> None:
    version = workspace.params("release", ReleaseParams).version
    tables, snapshot = stage_tables(workspace, "split"), read_manifest(workspace)
    names = tables["restaurants"].set_index("restaurant_id")["name"]
    photos = tables["photos"].assign(restaurant_name=tables["photos"]["restaurant_id"].map(names))
    tables["dishes"]["split"] = tables["dishes"]["split"].mask(tables["dishes"]["split"] == REFERENCE)
    params, split = workspace.params("filter", FilterParams), workspace.params("split", SplitParams)
    tagged = photos[photos["split"] != UNTAGGED]
    divided = tagged[tagged["label_source"] != BY_MODEL]
    for leak in find_leaks(tagged, split.by):
        raise UserError(f"the splits leak, so no release was written: {leak}. `dvc repro` makes them anew")
    notes = stage_notes(workspace, "split")
    counts = {split: int((photos["split"] == split).sum()) for split in (*SPLITS, REFERENCE)}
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
        "kept_below_minimum": _kept_below_minimum(tables["dishes"], divided, params.min_photos),
        "pool_by_name": params.pool_by_name,
        "photos": counts,
        "few_photos": {split: int((photos["few_photos_split"] == split).sum()) for split in SPLITS},
        UNTAGGED: len(photos) - len(tagged),
        "few_photos_by": notes["few_photos_by"],
        "empty_splits": explain_empty_splits(divided, params, split.by),
        "funnel": funnel(workspace),
        BUILT_FROM: {key: notes[key] for key in ("snapshot", "overrides", "unapplied", "params")},
    }
    photos["label"] = number_classes(tagged)
    dish_extras = photos["dish_id"].map(tables["dishes"].set_index("dish_id")["extra"]).astype("str")
    photos, photo_schema = with_extra_columns(photos, RELEASE_PHOTOS, photos["extra"].fillna(dish_extras))
    dishes, dish_schema = with_extra_columns(
        tables["dishes"], RELEASE_TABLES["dishes"], tables["dishes"]["extra"]
    )
    with atomic_folder(workspace.release) as folder:
        write_tables(tables | {"dishes": dishes}, RELEASE_TABLES | {"dishes": dish_schema}, folder)
        write_photos(workspace, photos, photo_schema, folder)
        write_manifest_and_sums(folder, manifest)
    with atomic_file(workspace.reports / "rejects.parquet") as scratch:
        write_table(all_rejects(workspace), REJECTS, scratch)
    sizes = ", ".join(f"{len(rows):,} {name}" for name, rows in split_rows(photos).items())
    say(f"release: {sizes or 'no'} photos in {workspace.release}")
    for note in filter(None, [manifest["empty_splits"], *far_off_notes(divided, split.by)]):
        say(note)
    if manifest[UNTAGGED] and len(dishes):
        say("`recognize match` proposes dishes for the untagged photos.")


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
