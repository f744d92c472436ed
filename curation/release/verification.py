"""`curate verify`: whether a release is whole, and keeps the rules that it states."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from curation.release.checksums import CARD, CROISSANT, summed_files
from curation.release.leaks import find_leaks
from curation.release.reader import HELD_BACK, MANIFEST, Release, photo_folder
from curation.schemas import (
    BY_MODEL,
    FEW_PHOTOS,
    REFERENCE,
    RELEASE_PHOTOS,
    RELEASE_TABLES,
    SEVERAL_SPLITS,
    SPLITS,
    UNTAGGED,
)
from curation.splitting.matches import are_held_out
from menuset.errors import UserError
from menuset.files.checksums import CHECKSUMS, read_checksums, sha256_of
from menuset.tables import are_among, looked_up, map_distinct
from menuset.workspace import Workspace

REQUIRED = (MANIFEST, CARD, CROISSANT, *(f"{table}.parquet" for table in RELEASE_TABLES))
KEYS = {"restaurants": "restaurant_id", "dishes": "dish_id"}
CHECKED = [
    *("photo_id", "restaurant_id", "dish_id", "pool_id", "picture_group"),
    *("origin", "given_split", "label_source"),
]
# What reading a damaged Parquet file or manifest raises.
DAMAGE = (OSError, pa.ArrowException, ValueError, LookupError, TypeError, RecursionError, UserError)


def find_faults(folder: Path) -> list[str]:
    """A sentence for each fault; none for a sound release."""
    if not (folder / MANIFEST).is_file() and not (folder / CHECKSUMS).is_file():
        return [f"{folder} holds no release: it has neither {MANIFEST} nor {CHECKSUMS}"]
    faults: list[str] = []
    try:
        faults.extend(_file_faults(folder))
        faults.extend(_content_faults(folder))
    except DAMAGE as error:
        faults.append(f"the checks could not go on: {error!r}")
    # Names come from the release, and must not drive the terminal.
    return ["".join(c if c.isprintable() else " " for c in fault) for fault in faults]


def _file_faults(folder: Path) -> Iterator[str]:
    if not (folder / CHECKSUMS).is_file():
        yield f"{CHECKSUMS} is missing"
        return
    sums, bad_lines = read_checksums((folder / CHECKSUMS).read_bytes())
    yield from (f"{CHECKSUMS}, line {number}, is not a checksum and a path" for number in bad_lines)
    present = set(summed_files(folder))
    for name in sorted({*sums, *present, *REQUIRED}):
        if _leads_outside(folder, name):
            yield f"{name} leads outside the release"
        elif name not in present:
            yield f"{name} is missing"
        elif name not in sums:
            yield f"{name} is not listed in {CHECKSUMS}"
        elif sha256_of(folder / name) != sums[name]:
            yield f"{name} has changed"


def _leads_outside(folder: Path, name: str) -> bool:
    if Path(name).is_absolute() or ".." in Path(name).parts:
        return True
    owner = Workspace(folder.absolute().parent.parent)
    folder, path = folder.resolve(), folder / name
    # In the Hub's cache, every file of a download is a link to a blob elsewhere in that cache.
    in_hub_cache = folder.parent.name == "snapshots" and folder.parents[1].name.startswith("datasets--")
    homes = [folder.parents[2] if in_hub_cache else folder]
    if folder == owner.release.resolve():
        homes.append((owner.root / ".dvc").resolve())  # DVC can be set to link its outputs into its cache.
    return path.exists() and not any(map(path.resolve().is_relative_to, homes))


def _content_faults(folder: Path) -> Iterator[str]:
    try:
        release = Release(folder, CHECKED)
    except DAMAGE as error:
        yield f"{MANIFEST} cannot be read: {error}"
        return
    if wrong_schemas := list(_schema_faults(release)):
        yield from wrong_schemas
        return
    yield from _count_faults(release)
    yield from _reference_faults(release)
    yield from _label_faults(release)
    yield from _minimum_faults(release)
    yield from _untagged_faults(release)
    yield from _match_faults(release)
    yield from (f"leak: {leak}" for leak in find_leaks(release.photos, release.manifest["split_by"]))


def _schema_faults(release: Release) -> Iterator[str]:
    expected = {release.folder / f"{table}.parquet": schema for table, schema in RELEASE_TABLES.items()}
    expected |= {path: RELEASE_PHOTOS for _, path in (*release.photo_files(), *release.untagged_files())}
    for path, schema in expected.items():
        name = path.relative_to(release.folder).as_posix()
        try:
            types = {column.name: column.type for column in pq.read_schema(path)}
        except DAMAGE:
            yield f"{name} cannot be read as Parquet"
            continue
        for column in schema:
            if not release.has_own_column(name.partition("/")[0], column.name):
                continue
            if column.name not in types:
                yield f"{name} lacks the column {column.name}"
            elif types[column.name] != column.type:
                yield f"{name} has {column.name} as {types[column.name]}, not {column.type}"


def _count_faults(release: Release) -> Iterator[str]:
    for split in (*SPLITS, REFERENCE):
        found, stated = (release.photos["split"] == split).sum(), release.manifest["photos"][split]
        if found != stated:
            yield f"{split} has {found:,} photos, but {MANIFEST} says {stated}"
    for split, stated in release.manifest.get(FEW_PHOTOS, {}).items():
        if (found := (release.photos["few_photos_split"] == split).sum()) != stated:
            yield f"{FEW_PHOTOS} {split} has {found:,} photos, but {MANIFEST} says {stated}"


def _reference_faults(release: Release) -> Iterator[str]:
    photos = release.photos
    tables = {table: getattr(release, table) for table in RELEASE_TABLES}
    # A web photo belongs to a name only.
    tables["photos"] = photos[list(KEYS.values())][photos["origin"] != "web"]
    for owner, key in KEYS.items():
        ids = tables[owner][key]
        if len(repeated := ids[ids.duplicated()]):
            yield f"{owner} repeats {key} {repeated.iloc[0]} ({len(repeated):,} such in all)"
        for table, rows in tables.items():
            if key in rows and len(lost := rows[key][~are_among(rows[key], ids)].unique()):
                yield f"{table} names {key} {lost[0]}, which is not in {owner} ({len(lost):,} such in all)"
    for column in ("photo_id", "pool_id", "picture_group"):
        if blank := photos[column].isna().sum():
            yield f"photos without a {column}: {blank:,}"
    stated = looked_up(photos["dish_id"], release.dishes.set_index("dish_id")["split"])
    if len(astray := photos[stated.notna() & (stated != SEVERAL_SPLITS) & (stated != photos["split"])]):
        yield f"dish {astray['dish_id'].iloc[0]} has photos outside its split ({len(astray):,} such photos)"


def _untagged_faults(release: Release) -> Iterator[str]:
    rows = release.untagged
    if len(rows) != (stated := release.manifest.get(UNTAGGED, 0)):
        yield f"{UNTAGGED} has {len(rows):,} photos, but {MANIFEST} says {stated}"
    if lost := (~are_among(rows["restaurant_id"], release.restaurants["restaurant_id"])).sum():
        yield f"{UNTAGGED} photos whose restaurant is not in restaurants: {lost:,}"
    if filed := rows[["dish_id", "label_source"]].notna().any(axis=1).sum():
        yield f"{UNTAGGED} photos that have a dish_id or a label_source: {filed:,}"


def _match_faults(release: Release) -> Iterator[str]:
    photos, manifest = release.photos, release.manifest
    if not (is_matched := photos["label_source"] == BY_MODEL).any():
        return
    rows, others = photos[is_matched], photos.drop(columns=["photo_id", "picture_group"])[~is_matched]
    faults = {
        "is not in train": rows["few_photos_split"].fillna(rows["split"]) != "train",
        "is of a dish or restaurant that is held out": are_held_out(
            rows, others, release.dishes, manifest["split_by"], manifest["few_photos_by"]
        ),
    }
    for fault, found in faults.items():
        if len(ids := rows["photo_id"][found]):
            yield f"the model-labelled photo {ids.iloc[0]} {fault} ({len(ids):,} such in all)"


def _label_faults(release: Release) -> Iterator[str]:
    photos = release.photos[["split", "pool_id"]].assign(label=release.labels)
    held_back = sum(release.manifest.get(HELD_BACK, {}).get("reasons", {}).values())
    for folder, rows in photos.groupby(map_distinct(photos["split"], photo_folder)):
        classes = rows[["pool_id", "label"]].drop_duplicates()
        if len(mixed := classes[classes.duplicated("pool_id") | classes.duplicated("label")]):
            yield f"{folder}/ does not give pool {mixed['pool_id'].iloc[0]} one label of its own"
        elif not classes["label"].between(0, len(classes) + held_back - 1).all():
            yield f"the labels of {folder}/ do not count its {len(classes):,} pools from 0"


def _minimum_faults(release: Release) -> Iterator[str]:
    minimum = release.manifest["min_photos"]
    in_data = release.photos[["pool_id", "label_source"]][release.photos["split"] != REFERENCE]
    sizes = (in_data["label_source"] != BY_MODEL).groupby(in_data["pool_id"]).sum()
    held_back = release.manifest.get(HELD_BACK, {}).get("pools", {})
    sizes += [held_back.get(pool, 0) for pool in sizes.index]
    small = sizes[(sizes < minimum) & ~sizes.index.isin(release.manifest["kept_below_minimum"])]
    if len(small):
        yield (
            f"pool {small.index[0]} is in a split with {small.iloc[0]} of the {minimum} photos needed "
            f"({len(small):,} such in all)"
        )
