"""Small releases, with made-up embeddings or with pictures for the real encoder."""

import hashlib
import io
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image, ImageDraw

from curation.release.reader import Release, file_prefix
from curation.schemas import RELEASE_PHOTOS, RELEASE_TABLES
from menuset.tables import to_arrow, write_tables
from recognition.data import embeddings
from recognition.data.dataset import Dataset
from recognition.encoder.base import Encoder, unit_rows
from recognition.encoder.checkpoints import BASE
from tests.helpers import HERE


class MadeUpEncoder(Encoder):
    """Passes for the base encoder, with caches of its own."""

    precision, version, identity, dimensions = "made-up", "made-up", BASE.identity, 768

    def __init__(self, photos=None, names=None):
        self.photos, self.names = photos, names

    def embed_photos(self, contents):
        return np.array(self.photos(contents), np.float32)

    def embed_names(self, names):
        return np.array(self.names(names), np.float32)

    def load_for_photos(self):
        pass


def circle(colour):
    picture, file = Image.new("RGB", (300, 260), "white"), io.BytesIO()
    ImageDraw.Draw(picture).ellipse((50, 30, 250, 230), colour)
    picture.save(file, "PNG")
    return file.getvalue()


def write_release(menus, photos, links=(), chain=(), **manifest):
    """`menus` maps restaurants to names. A photo is (split, restaurant or None for the web, name, bytes).

    "few train" is few_photos' train split. The restaurants in `chain` share their dishes' pictures.
    """
    dishes = pd.DataFrame(
        {"dish_id": f"{place}/{name}", "restaurant_id": place, "name": name, "name_key": name.lower()}
        for place, names in menus.items()
        for name in names
    )
    dishes["chain_dish_id"] = dishes["name_key"].where(dishes["restaurant_id"].isin(chain))
    restaurants = pd.DataFrame({"restaurant_id": list(menus), "name": list(menus)})
    HERE.release.mkdir(parents=True)
    write_tables(
        {"restaurants": restaurants, "menus": dishes, "dishes": dishes}, RELEASE_TABLES, HERE.release
    )
    for split in {photo[0] for photo in photos}:
        rows = pd.DataFrame(
            {
                "image": None if content in links else {"bytes": content, "path": None},
                "photo_id": hashlib.sha256(content).hexdigest(),
                "origin": "restaurant" if place else "web",
                "restaurant_id": place,
                "dish_id": place and f"{place}/{name}",
                "dish_name": name,
                "name_key": name.lower(),
            }
            for in_split, place, name, content in photos
            if in_split == split
        )
        prefix = file_prefix(*split.replace("few", "reference").split())
        path = HERE.release / f"{prefix}00000.parquet"
        path.parent.mkdir(exist_ok=True)
        pq.write_table(to_arrow(rows, RELEASE_PHOTOS), path)
    manifest = {"format_version": 1, "demo": False, "split_by": "dish", "empty_splits": None} | manifest
    (HERE.release / "release.json").write_text(json.dumps(manifest))
    return Release(HERE.release)


def write_dataset(menus, name_vectors, photos, **manifest):
    """As `write_release`, but a photo ends in its vector, and embeddings are written too."""
    contents = [f"{number}".encode() for number in range(len(photos))]
    rows = [(*photo[:3], content) for photo, content in zip(photos, contents, strict=True)]
    release = write_release(menus, rows, **manifest)
    HERE.embeddings.mkdir()
    ids = [hashlib.sha256(content).hexdigest() for content in contents]
    for filename, column, keys, vectors in (
        (embeddings.PHOTOS, "photo_id", ids, [photo[3] for photo in photos]),
        (embeddings.NAMES, "name_key", list(name_vectors), list(name_vectors.values())),
    ):
        matrix = unit_rows(np.reshape(vectors, (-1, 768))).astype(np.float16)
        table = pa.table({"embedding": list(matrix)}, embeddings.vector_schema(768))
        table = table.add_column(0, column, pa.array(keys, pa.string()))
        pq.write_table(table, HERE.embeddings / filename, row_group_size=7)
    (HERE.embeddings / embeddings.MANIFEST).write_text(
        json.dumps({"release": embeddings.release_id(release), "encoder": BASE.identity})
    )
    return Dataset(HERE, release)
