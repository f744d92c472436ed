"""Copies of a release with other contents in their rows."""

from collections.abc import Callable
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from crawler.console import progress
from curation.publishing.privacy import scrub_table
from curation.publishing.rights import is_open
from curation.release.sealing import seal
from curation.release.shards import photo_writer
from curation.release_reader import BUILT_FROM, Release
from curation.schemas import RELEASE_TABLES

Change = Callable[[pa.Table], pa.Table]


def copy_photos(release: Release, folder: Path, change: Change) -> None:
    """A row group at a time, so memory does not grow with the release."""
    with progress("copy", len(release.photos)) as advance:
        for _, path in release.photo_files():
            source, copy = pq.ParquetFile(path), folder / path.relative_to(release.folder)
            copy.parent.mkdir(exist_ok=True)
            with photo_writer(copy, source.schema_arrow) as writer:
                for group in range(source.num_row_groups):
                    rows = change(source.read_row_group(group))
                    writer.write_table(rows)
                    advance(len(rows))


def write_public_copy(release: Release, folder: Path, holds_rights: bool) -> None:
    tables = {name: pq.read_table(release.folder / f"{name}.parquet") for name in RELEASE_TABLES}
    restaurants = tables["restaurants"] = _without_withheld(tables["restaurants"])
    names = dict(zip(restaurants["restaurant_id"].to_pylist(), restaurants["name"].to_pylist(), strict=True))
    for name, table in tables.items():
        pq.write_table(scrub_table(table), folder / f"{name}.parquet", compression="zstd")

    def public_rows(rows: pa.Table) -> pa.Table:
        rows = with_column(
            rows, "restaurant_name", [names.get(key) for key in rows["restaurant_id"].to_pylist()]
        )
        if not holds_rights:
            shown = map(is_open, rows["license"].to_pylist(), rows["attribution"].to_pylist())
            images = zip(rows["image"].to_pylist(), shown, strict=True)
            rows = with_column(rows, "image", [image if is_shown else None for image, is_shown in images])
        return scrub_table(rows)

    copy_photos(release, folder, public_rows)
    manifest = {key: value for key, value in release.manifest.items() if key != BUILT_FROM}
    seal(folder, manifest | {"rights": "held" if holds_rights else "open-only"})


def with_column(table: pa.Table, name: str, values: list) -> pa.Table:
    field = table.schema.field(name)
    return table.set_column(table.schema.get_field_index(name), field, pa.array(values, field.type))


def _without_withheld(restaurants: pa.Table) -> pa.Table:
    rows = [row | dict.fromkeys((row["withheld"] or "").split()) for row in restaurants.to_pylist()]
    return pa.Table.from_pylist(rows, restaurants.schema)
