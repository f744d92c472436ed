"""A stage holds only the photos' columns that its rules read. The others join them on the way to its file."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from curation.schemas import STAGE_SCHEMAS
from curation.stages.batch import AccountingError
from menuset.spill import spill_in
from menuset.tables import PIECE_ROWS, read_columns, read_pieces, to_arrow

SCHEMA = STAGE_SCHEMAS["photos"]
ACCOUNT = ["photo_id", "decision"]  # What a reject needs, until `with_sources`.
FILING = [*ACCOUNT, "restaurant_id", "dish_id", "dish_name", "name_key"]
PICTURE = ["picture_id", "picture_group"]
READ_BY = {
    "text": [
        "photo_id",
        "source",
        "restaurant_id",
        "dish_id",
        "raw_name",
        "origin",
        "caption",
        "label_source",
    ],
    "images": [*ACCOUNT, "source"],
    "dedupe": [*FILING, "source", "license", "crawl", "given_split", "matched_dish_id"],
    "filter": [*FILING, *PICTURE, "origin", "width", "height", "split"],
    "split": [
        *FILING,
        *PICTURE,
        "origin",
        "given_split",
        "label_source",
        "matched_dish_id",
        "pool_id",
        "split",
    ],
}


def whole_rows(photos: pd.DataFrame, stage: str, before: Path) -> Iterator[pa.Table]:
    """The rows that a stage left, with all columns. Their index is their position in the file `before`."""
    photos, start = photos.sort_index(), 0
    held = pa.schema(column for column in SCHEMA if column.name in photos)
    for piece in read_pieces(before, SCHEMA):
        for name in set(held.names) - set(READ_BY[stage]):
            if piece[name].null_count < len(piece):
                raise AccountingError(f"{stage} wrote over the photos' {name} without reading it")
        rows = photos.loc[start : start + len(piece) - 1]
        kept, changed = piece.take(rows.index.to_numpy("int64") - start), to_arrow(rows, held)
        yield pa.table([(changed if name in held.names else kept)[name] for name in SCHEMA.names], SCHEMA)
        start += len(piece)


def with_sources(rejects: pd.DataFrame, stage: str, before: Path) -> pd.DataFrame:
    """A rejected photo's index is its position in the file `before`."""
    is_photo = (rejects["kind"] == "photo").to_numpy()
    if "source" in READ_BY[stage] or not is_photo.any():
        return rejects
    sources = read_columns(before, SCHEMA, ["source"])["source"].take(rejects.index[is_photo])
    return pd.concat([rejects[~is_photo], rejects[is_photo].assign(source=sources.array)])


def write_photos(pieces: Iterable[pa.Table], path: Path, is_by_id: bool) -> None:
    """In sorted order. No stage changes an id, so rows that come by id move only among those of one photo."""
    if not is_by_id:
        with spill_in(path.parent) as spill:
            spill.store("photos", SCHEMA, pieces)
            spill.write_sorted("photos", SCHEMA, path, PIECE_ROWS)
        return
    with pq.ParquetWriter(path, SCHEMA, compression="zstd") as writer:
        for rows in filter(len, _whole_photos(pieces)):
            writer.write_table(rows.sort_by([(name, "ascending") for name in SCHEMA.names]))


def _whole_photos(pieces: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Cut anew, so that one photo's rows are together."""
    waiting = SCHEMA.empty_table()
    for piece in filter(len, pieces):
        rows = pa.concat_tables([waiting, piece])
        last = pc.index(rows["photo_id"], rows["photo_id"][-1]).as_py()
        yield rows[:last]
        waiting = rows[last:]
    yield waiting
