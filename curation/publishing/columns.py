"""Which columns are published: menuset's own, and those of the user's that `publish.columns` lists."""

from dataclasses import dataclass

import pyarrow.parquet as pq

from crawler.snapshot.filing.imports import ADDRESS_TITLES
from curation.release.reader import Release
from curation.schemas import RELEASE_PHOTOS, RELEASE_TABLES
from menuset.errors import UserError
from menuset.files.sheets import plain_title
from menuset.workspace import Workspace

PHOTOS = "photos"


@dataclass(frozen=True)
class ColumnChoice:
    """By table."""

    published: dict[str, list[str]]
    left_out: dict[str, list[str]]
    # A table's address is one of the user's own columns, which is also copied to its restaurant.
    shows_table_addresses: bool


def choose_columns(workspace: Workspace, release: Release, listed: list[str]) -> ColumnChoice:
    files = {name: release.folder / f"{name}.parquet" for name in RELEASE_TABLES}
    if shard := next(release.photo_files(), None):
        files[PHOTOS] = shard[1]
    present = {table: pq.read_schema(path).names for table, path in files.items()}
    ours = RELEASE_TABLES | {PHOTOS: RELEASE_PHOTOS}
    if unknown := set(listed).difference(*present.values()):
        extras = {name for table, names in present.items() for name in names if name not in ours[table].names}
        raise UserError(
            f"{workspace.params_file}: publish.columns: the release has no column {min(unknown)!r}. "
            f"Your own are: {', '.join(sorted(extras)) or 'none'}"
        )
    published = {
        table: [name for name in names if name in ours[table].names or name in listed]
        for table, names in present.items()
    }
    left_out = {table: [n for n in names if n not in published[table]] for table, names in present.items()}
    return ColumnChoice(published, left_out, any(plain_title(name) in ADDRESS_TITLES for name in listed))
