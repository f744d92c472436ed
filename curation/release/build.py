"""The `release` stage."""

import json
from pathlib import Path

from crawler import paths
from crawler.atomic import atomic_file, atomic_folder
from crawler.collect import read_manifest
from crawler.console import say
from crawler.errors import UserError
from crawler.params import load_params
from crawler.tables import write_table, write_tables
from curation.params import FilterParams, SplitParams
from curation.release.extras import with_extra_columns
from curation.release.leaks import find_leaks
from curation.release.shards import write_photos
from curation.release.shortfall import explain_empty_splits
from curation.release_reader import FORMAT_VERSION, MANIFEST
from curation.runner import all_rejects, funnel, stage_tables
from curation.schemas import REFERENCE, REJECTS, RELEASE_PHOTOS, RELEASE_TABLES, SPLITS


def build_release() -> None:
    tables = stage_tables("split")
    names = tables["restaurants"].set_index("restaurant_id")["name"]
    photos = tables["photos"].assign(restaurant_name=tables["photos"]["restaurant_id"].map(names))
    tables["dishes"]["split"] = tables["dishes"]["split"].mask(tables["dishes"]["split"] == REFERENCE)
    params, split = load_params("filter", FilterParams), load_params("split", SplitParams)
    for leak in find_leaks(photos, split.by):
        raise UserError(f"the splits leak, so no release was written: {leak}. `dvc repro` makes them anew")
    counts = {split: int((photos["split"] == split).sum()) for split in (*SPLITS, REFERENCE)}
    manifest = {
        "format_version": FORMAT_VERSION,
        "demo": read_manifest()["demo"],
        "split_by": split.by,
        "split_seed": split.seed,
        "min_photos": params.min_photos,
        "pool_by_name": params.pool_by_name,
        "photos": counts,
        "empty_splits": explain_empty_splits(photos, params, split.by),
        "funnel": funnel(),
    }
    dish_extras = photos["dish_id"].map(tables["dishes"].set_index("dish_id")["extra"])
    photos, photo_schema = with_extra_columns(photos, RELEASE_PHOTOS, photos["extra"].fillna(dish_extras))
    dishes, dish_schema = with_extra_columns(
        tables["dishes"], RELEASE_TABLES["dishes"], tables["dishes"]["extra"]
    )
    with atomic_folder(paths.RELEASE) as folder:
        write_tables(tables | {"dishes": dishes}, RELEASE_TABLES | {"dishes": dish_schema}, folder)
        write_photos(photos, photo_schema, folder)
        _write_card(folder, [split for split in SPLITS if counts[split]])
        (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n")
    with atomic_file(paths.REPORTS / "rejects.parquet") as scratch:
        write_table(all_rejects(), REJECTS, scratch)
    say(f"release: {', '.join(f'{n:,} {split}' for split, n in counts.items())} photos in {paths.RELEASE}")
    if manifest["empty_splits"]:
        say(manifest["empty_splits"])


def _write_card(folder: Path, splits: list[str]) -> None:
    files = "".join(f"  - split: {split}\n    path: data/{split}-*.parquet\n" for split in splits)
    (folder / "README.md").write_text(f"---\nconfigs:\n- config_name: default\n  data_files:\n{files}---\n")
