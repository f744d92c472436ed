"""`evaluate` and `predict` over many one-photo dishes, with random embeddings.

Usage: python benchmarks/million.py DISHES WORKSPACE PHOTO [TEST_PHOTOS]
"""

import contextlib
import io
import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from harness import timed
from PIL import Image

from curation.release.reader import FORMAT_VERSION, MANIFEST, Release
from curation.schemas import IMAGE, RELEASE_PHOTOS, RELEASE_TABLES
from menuset.tables import to_arrow, write_tables
from menuset.workspace import Workspace
from recognition.data import embeddings
from recognition.encoder import cpu_encoder
from recognition.encoder.base import unit_rows
from recognition.models.default import Default
from recognition.models.storage import save_model

HERE = Workspace()
MENU_SIZE = 50


def write_release(count: int, tested: int) -> pd.DataFrame:
    numbers = pd.Series(range(count))
    keys = numbers.map("dish{:07}".format)
    places = (numbers // MENU_SIZE).map("place{:06}".format)
    rows = pd.DataFrame(dict.fromkeys(["dish_id", "name", "dish_name", "name_key", "pool_id"], keys))
    rows = rows.assign(photo_id=numbers.map("{:064x}".format), restaurant_id=places, origin="restaurant")
    rows = rows.assign(restaurant_name=places, split=np.where(numbers % (count // tested), "train", "test"))
    restaurants = pd.DataFrame({"restaurant_id": places.unique(), "name": places.unique()})
    (HERE.release / "data").mkdir(parents=True)
    write_tables({"restaurants": restaurants, "menus": rows, "dishes": rows}, RELEASE_TABLES, HERE.release)
    Image.new("RGB", (8, 8)).save(file := io.BytesIO(), "PNG")
    image = pa.scalar({"bytes": file.getvalue(), "path": "photo.png"}, IMAGE)
    for split, part in rows.groupby("split"):
        table = to_arrow(part, RELEASE_PHOTOS).set_column(0, "image", pa.repeat(image, len(part)))
        pq.write_table(table, HERE.release / "data" / f"{split}-00000.parquet", row_group_size=10_000)
    manifest = {"format_version": FORMAT_VERSION, "demo": True, "split_by": "dish", "empty_splits": None}
    (HERE.release / MANIFEST).write_text(json.dumps(manifest))
    return rows


def write_embeddings(rows: pd.DataFrame, release_id: str) -> None:
    HERE.embeddings.mkdir()
    size = embeddings.ROWS_PER_GROUP
    vectors = unit_rows(np.random.default_rng(0).standard_normal((size, 768))).astype(np.float16)
    block = pa.FixedSizeListArray.from_arrays(vectors.ravel(), 768)
    for filename, column in ((embeddings.PHOTOS, "photo_id"), (embeddings.NAMES, "name_key")):
        schema = embeddings.vector_schema(768).insert(0, pa.field(column, pa.string()))
        with pq.ParquetWriter(HERE.embeddings / filename, schema, use_dictionary=False) as writer:
            for start in range(0, len(rows), size):
                keys = pa.array(rows[column][start : start + size], pa.string())
                writer.write_table(pa.table([keys, block[: len(keys)]], schema=schema))
    (HERE.embeddings / embeddings.MANIFEST).write_text(
        json.dumps({"release": release_id, "encoder": cpu_encoder().identity})
    )


def main() -> None:
    count, workspace, photo = int(sys.argv[1]), Path(sys.argv[2]).resolve(), Path(sys.argv[3]).resolve()
    tested = int(sys.argv[4]) if len(sys.argv) > 4 else count * 12 // 100
    workspace.mkdir()
    with contextlib.chdir(workspace):
        rows = write_release(count, tested)
        release_id = embeddings.release_id(Release(HERE.release))
        write_embeddings(rows, release_id)
        save_model("default", Default(), release_id, cpu_encoder(), HERE.model)
    print("predict:", timed("recognize", "predict", photo, cwd=workspace), flush=True)
    print("evaluate:", timed("recognize", "evaluate", cwd=workspace))


if __name__ == "__main__":
    main()
