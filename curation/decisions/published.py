"""`published.parquet`: every id, name and link that a published version showed."""

from collections.abc import Collection, Iterator, Sequence

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from curation.decisions.catalog import FILINGS, Filing, filings_of
from curation.release.reader import Release
from menuset.errors import UserError
from menuset.files.atomic import atomic_file
from menuset.spill import spill_in
from menuset.tables import TEXT, Tables, in_pieces, looked_up, read_pieces, to_arrow, to_frame
from menuset.workspace import Workspace

SCHEMA = pa.schema(dict.fromkeys((*Filing._fields, "phash"), TEXT), {"format_version": "1"})
HASHES = pa.schema({"photo_id": TEXT, "phash": TEXT})
FILED_BY = ["restaurant_id", "dish_id", "photo_id", "source"]


def published_pieces(workspace: Workspace, columns: Sequence[str] = SCHEMA.names) -> Iterator[pa.Table]:
    if not workspace.published.exists():
        return
    try:
        yield from read_pieces(workspace.published, pa.schema(map(SCHEMA.field, columns)))
    except pa.ArrowException as error:
        raise UserError(f"{workspace.published} is damaged; restore it from git or a backup") from error


def read_published(workspace: Workspace) -> pd.DataFrame:
    """The filings."""
    return to_frame(published_pieces(workspace, FILINGS.names), FILINGS)


def published_hashes(workspace: Workspace, photo_ids: Collection[str]) -> dict[str, str]:
    """The perceptual hash of each of these photos that has one."""
    rows = pa.concat_tables([HASHES.empty_table(), *published_pieces(workspace, HASHES.names)]).drop_null()
    rows = rows.filter(pc.is_in(rows["photo_id"], pa.array(list(photo_ids), TEXT)))
    return dict(zip(rows["photo_id"].to_pylist(), rows["phash"].to_pylist(), strict=True))


def tables_of(release: Release) -> Tables:
    """With as much of the photos as `filings_of` reads."""
    photos = release.rows_of([*release.photo_files(), *release.untagged_files()], FILED_BY)
    return {"restaurants": release.restaurants, "dishes": release.dishes, "photos": photos[FILED_BY]}


def record_published(workspace: Workspace, release: Release, copy: Release, hashes: pd.Series) -> None:
    """`copy` is the public one, whose links may differ. `hashes` has the perceptual hash of each photo id."""
    tables = {"restaurants": release.restaurants, "dishes": release.dishes}
    rows = filings_of(tables | {"photos": copy.rows_of(copy.photo_files(), FILED_BY)[FILED_BY]})
    rows["phash"] = looked_up(rows["photo_id"], hashes)
    with atomic_file(workspace.published) as scratch, spill_in(copy.folder) as spill:
        spill.store("shown", SCHEMA, (to_arrow(piece, SCHEMA) for piece in in_pieces(rows)))
        del rows
        spill.store("known", SCHEMA, published_pieces(workspace))
        # One step at a time, so that each has all the memory.
        filing = ", ".join(FILINGS.names)
        spill.db.execute(f"CREATE TABLE fresh AS FROM shown ANTI JOIN known USING ({filing})")
        spill.db.execute("DROP TABLE shown; INSERT INTO known SELECT DISTINCT * FROM fresh; DROP TABLE fresh")
        spill.write_sorted("known", SCHEMA, scratch)
