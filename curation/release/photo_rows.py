"""The rows of a release's photos, with all their columns and without their bytes, a few at a time."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from curation.release.extras import extra_columns, extra_keys, with_extra_columns
from curation.schemas import RELEASE_PHOTOS, STAGE_SCHEMAS
from menuset.spill import Spill
from menuset.tables import COUNT, TEXT, Tables, looked_up, read_pieces, to_arrow

ADDED = pa.schema({"restaurant_name": TEXT, "label": COUNT, "dish_extra": TEXT, "position": COUNT})
STORED = pa.schema(c for c in STAGE_SCHEMAS["photos"] if c.name in (*RELEASE_PHOTOS.names, "extra"))


class PhotoRows:
    """`tables` has the photos of the file `path`, in its order, each with its `label` and `position`."""

    def __init__(self, spill: Spill, tables: Tables, path: Path) -> None:
        self.spill = spill
        self._keys: set[str] = set()
        spill.store("photos", pa.schema([*STORED, *ADDED]), self._joined(tables, path))
        self.extras = extra_columns(self._keys, [*STAGE_SCHEMAS["photos"].names, *RELEASE_PHOTOS.names])
        self.schema = pa.schema([*RELEASE_PHOTOS, *dict.fromkeys(self.extras, TEXT).items()])

    def _joined(self, tables: Tables, path: Path) -> Iterator[pa.Table]:
        photos, start = tables["photos"], 0
        names = tables["restaurants"].set_index("restaurant_id")["name"]
        added = photos[["label", "position"]].assign(
            restaurant_name=looked_up(photos["restaurant_id"], names),
            dish_extra=looked_up(photos["dish_id"], tables["dishes"].set_index("dish_id")["extra"]),
        )
        for piece in read_pieces(path, STORED):
            own = to_arrow(added.iloc[start : start + len(piece)], ADDED)
            joined = pa.table([*piece.columns, *own.columns], pa.schema([*STORED, *ADDED]))
            self._keys |= extra_keys(_extras(joined))
            yield joined
            start += len(piece)

    def __iter__(self) -> Iterator[pa.Table]:
        """By position."""
        for piece in self.spill.pieces("FROM photos ORDER BY position"):
            rows = piece.select(RELEASE_PHOTOS.names[1:]).to_pandas()
            yield to_arrow(with_extra_columns(rows, self.extras, _extras(piece)), self.schema)


def _extras(rows: pa.Table) -> pd.Series:
    """A photo's own, or else its dish's."""
    return pc.coalesce(rows["extra"], rows["dish_extra"]).to_pandas()
