"""Which columns are published: menuset's own, and those of the user's that `publish.columns` lists."""

from dataclasses import dataclass
from itertools import chain

import pyarrow.parquet as pq

from crawler.snapshot.filing.imports import ADDRESS_TITLES
from curation.release.reader import Release
from curation.schemas import RELEASE_PHOTOS, RELEASE_TABLES
from menuset.errors import UserError
from menuset.files.sheets import plain_title
from menuset.workspace import Workspace

PHOTOS = "photos"
PLACES = {table: f"{table}.parquet" for table in RELEASE_TABLES} | {PHOTOS: "data"}


@dataclass(frozen=True)
class ColumnChoice:
    """By table."""

    published: dict[str, list[str]]
    left_out: dict[str, list[str]]
    # A table's address is one of the user's own columns, which is also copied to its restaurant.
    shows_table_addresses: bool


def choose_columns(workspace: Workspace, release: Release, listed: list[str]) -> ColumnChoice:
    files = {name: release.folder / f"{name}.parquet" for name in RELEASE_TABLES}
    if shard := next(chain(release.photo_files(), release.untagged_files()), None):
        files[PHOTOS] = shard[1]
    present = {table: pq.read_schema(path).names for table, path in files.items()}
    ours = {
        table: {name for name in schema.names if release.has_own_column(PLACES[table], name)}
        for table, schema in (RELEASE_TABLES | {PHOTOS: RELEASE_PHOTOS}).items()
    }
    if unknown := set(listed).difference(*present.values()):
        extras = {name for table, names in present.items() for name in names if name not in ours[table]}
        raise UserError(
            f"{workspace.params_file}: publish.columns: the release has no column {min(unknown)!r}. "
            f"Your own are: {', '.join(sorted(extras)) or 'none'}"
        )
    published = {
        table: [name for name in names if name in ours[table] or name in listed]
        for table, names in present.items()
    }
    left_out = {table: [n for n in names if n not in published[table]] for table, names in present.items()}
    return ColumnChoice(published, left_out, any(plain_title(name) in ADDRESS_TITLES for name in listed))
