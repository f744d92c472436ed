"""The photos nearest to a vector, from one pass over the embeddings."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from menuset.errors import UserError
from recognition.data import embeddings
from recognition.data.dataset import Dataset
from recognition.prediction.places import RestaurantFinder

COLUMNS = [
    "photo_id",
    "restaurant_id",
    "restaurant_name",
    "dish_id",
    "dish_name",
    "split",
    "caption",
    "source",
]
BATCH = 4_096


def search_photos(
    dataset: Dataset,
    words: str | None = None,
    *,
    like: str | None = None,
    top: int = 10,
    restaurant: str | None = None,
) -> pd.DataFrame:
    """`score`, a cosine, and `COLUMNS` of the best photos, tagged or not. Each comes once, the best first.

    `like` is a photo's id or its start, in place of words. That photo is left out.
    """
    if bool(words and words.strip()) == bool(like):
        raise UserError("give words to search for, or --like and a photo's id, but not both")
    if top < 1:
        raise UserError(f"top must be at least 1, not {top}")
    release = dataset.release
    rows = release.all_photos.loc[~release.all_photos["is_link"], COLUMNS]
    if rows.empty:
        raise UserError(embeddings.links_note(release) or "the release has no photos")
    if not dataset.is_embedded:
        dataset.require_photos()
    example = _whole_id(rows["photo_id"], like) if like else None
    if restaurant is not None:
        known = pd.concat([table[["restaurant_id"]] for table in (release.dishes, rows)])
        chosen = RestaurantFinder(release.restaurants, known).named(restaurant, None, None)
        rows = rows[rows["restaurant_id"].isin(chosen.index)]
    rows = rows[rows["photo_id"] != example].drop_duplicates("photo_id").set_index("photo_id")
    if example:
        query = dataset.vectors(embeddings.PHOTOS, "photo_id", pd.Series([example]))[0]
    else:
        # Bare, "a can of soda" finds Mexican street food.
        query = dataset.encoder.embed_names([f"a photo of {words}."])[0]
    path = dataset.embeddings_folder / embeddings.PHOTOS
    scores, seen = _nearest(path, query.astype(np.float32), rows.index, top)
    if seen < len(rows):
        raise UserError(f"{path} lacks part of this release; run {dataset.command('embed')}")
    found = rows.loc[scores.index].rename_axis("photo_id").reset_index()
    return found.assign(score=scores.to_numpy(float).round(4))[["score", *COLUMNS]]


def _whole_id(ids: pd.Series, start: str) -> str:
    found = ids[ids.str.startswith(start.lower())].unique()
    if not len(found):
        raise UserError(f"the release holds no photo with the id {start!r}")
    if len(found) > 1:
        raise UserError(f"{len(found):,} photos' ids start with {start!r}; give more of it")
    return str(found[0])


def _nearest(path: Path, query: np.ndarray, wanted: pd.Index, top: int) -> tuple[pd.Series, int]:
    """Cosines by photo id, and how many of the wanted photos the file has."""
    best, seen = pd.Series([], pd.Index([], dtype="str"), np.float32), 0
    file = pq.ParquetFile(path, pre_buffer=False)
    for group in range(file.num_row_groups):
        for batch in file.iter_batches(BATCH, [group], ["photo_id", "embedding"]):
            ids = pd.Index(batch["photo_id"].to_pandas())
            here = wanted.get_indexer(ids) >= 0
            cosines = embeddings.to_matrix(pa.table(batch))[here].astype(np.float32) @ query
            best = pd.concat([best, pd.Series(cosines, ids[here])]).nlargest(top)
            seen += int(here.sum())
    return best, seen
