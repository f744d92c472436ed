"""`published.parquet`: every id, name and link that a published version showed."""

import pandas as pd
import pyarrow as pa

from curation.decisions.catalog import Filing, filings_of
from curation.release.reader import Release
from menuset.errors import UserError
from menuset.files.atomic import atomic_file
from menuset.tables import TEXT, Tables, read_table, write_table
from menuset.workspace import Workspace

SCHEMA = pa.schema(dict.fromkeys((*Filing._fields, "phash"), TEXT), {"format_version": "1"})


def read_published(workspace: Workspace) -> pd.DataFrame:
    if not workspace.published.exists():
        return SCHEMA.empty_table().to_pandas()
    try:
        return read_table(workspace.published, SCHEMA)
    except pa.ArrowException as error:
        raise UserError(f"{workspace.published} is damaged; restore it from git or a backup") from error


def tables_of(release: Release) -> Tables:
    """With as much of the photos as `filings_of` reads."""
    columns = ["restaurant_id", "dish_id", "photo_id", "source"]
    photos = release.rows_of([*release.photo_files(), *release.untagged_files()], columns)
    return {"restaurants": release.restaurants, "dishes": release.dishes, "photos": photos[columns]}


def record_published(workspace: Workspace, release: Release, copy: Release, hashes: pd.Series) -> None:
    """`copy` is the public one, whose links may differ. `hashes` has the perceptual hash of each photo id."""
    rows = filings_of(tables_of(release) | {"photos": copy.photos})
    rows["phash"] = rows["photo_id"].map(hashes).astype("str")
    rows = pd.concat([read_published(workspace), rows]).drop_duplicates(list(Filing._fields))
    with atomic_file(workspace.published) as scratch:
        write_table(rows, SCHEMA, scratch)
