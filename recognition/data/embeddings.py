"""The `embed` stage: a vector for each photo, and for the texts of the menus that have photos."""

import hashlib
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from more_itertools import chunked

from curation.photos.mapping import run_shards
from curation.release.reader import Release
from menuset.compute.cache_files import KEY
from menuset.compute.cached_map import Computation, Shard, cached_map, cached_parts, run_here
from menuset.compute.cluster import connected_ray
from menuset.compute.keys import sorted_keys
from menuset.console import say
from menuset.files.atomic import atomic_folder
from menuset.ids import make_id
from menuset.workspace import Workspace
from recognition.data.item_texts import menu_texts
from recognition.data.pictured import among, pictured_dishes, pictured_names
from recognition.data.vector_files import ROWS_PER_GROUP, write_vectors
from recognition.encoder.base import Encoder, Siglip
from recognition.encoder.checkpoints import Checkpoint
from recognition.encoder.cluster import uses_gpus, worker_encoder, worker_precision

PHOTOS = "photos.parquet"
# Parquet readers skip names that start with an underscore, so the folder reads as the photos alone.
NAMES = "_names.parquet"
TEXTS = "_texts.parquet"
TEXT_COLUMNS = ["description", "section"]
MANIFEST = "_manifest.json"
NAMES_PER_SHARD = 256
TEXTS_AT_ONCE = 131_072


@dataclass(frozen=True)
class NameShard:
    """Keyed by a hash of each name's text."""

    keys: list[str]
    names: list[str]

    def read(self) -> list[str]:
        return self.names


def vector_schema(dimensions: int) -> pa.Schema:
    # Half precision halves the memory, and rounds far less than the encoder's own arithmetic does.
    return pa.schema({"embedding": pa.list_(pa.float16(), dimensions)})


def embed_release(workspace: Workspace, release: Release, encoder: Encoder) -> None:
    dishes = pictured_dishes(release)
    spellings = name_spellings(release, pictured_names(release, dishes))
    if note := links_note(release):
        say(note)
    with atomic_folder(workspace.embeddings) as scratch:
        photos, computed = write_photos(workspace, release, encoder, scratch / PHOTOS)
        say(f"Photos: {computed:,} embedded, {photos - computed:,} from the cache.")
        names, computed = name_embeddings(workspace.cache, spellings.tolist(), encoder)
        say(f"Dish names: {computed:,} embedded, {len(names) - computed:,} from the cache.")
        _write(names.add_column(0, "name_key", pa.array(spellings.index, pa.string())), scratch / NAMES)
        del names
        texts = menu_texts(dishes)
        vectors, computed = name_embeddings(workspace.cache, texts.tolist(), encoder)
        if len(texts):
            say(f"Other texts of the menus: {computed:,} embedded, {len(texts) - computed:,} from the cache.")
        _write(vectors.add_column(0, "text", pa.array(texts, pa.string())), scratch / TEXTS)
        ray = connected_ray(workspace) if isinstance(encoder, Siglip) else None
        precision = worker_precision(uses_gpus(workspace, ray)) if ray else encoder.precision
        manifest = {"encoder": encoder.identity, "precision": precision, "release": release_id(release)}
        (scratch / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n")
    if others := release.dishes["restaurant_id"].nunique() - dishes["restaurant_id"].nunique():
        say(f"Menus without photos: {others:,}. Each is embedded when a prediction first needs it.")


def cache_all_texts(workspace: Workspace, release: Release, encoder: Encoder) -> None:
    """So that no prediction waits for a menu."""
    texts = [*name_spellings(release, release.dishes["name_key"]), *menu_texts(release.dishes)]
    computed = sum(
        name_embeddings(workspace.cache, part, encoder)[1] for part in chunked(texts, TEXTS_AT_ONCE)
    )
    say(f"Texts of the other menus: {computed:,} embedded, and kept in {workspace.cache}.")


def release_id(release: Release) -> str:
    """A hash of the photos, names and splits. A published copy has the same, with links or without."""
    digest = hashlib.sha256()
    for table in (
        release.photos[["photo_id", "name_key", "dish_name", "split"]],
        release.dishes[["name_key", "name"]],
        # Both are empty in a release of format 1, which so keeps the id that its model records.
        release.photos[["photo_id", "few_photos_split"]].dropna(),
        release.dishes[["dish_id", "chain_dish_id"]].dropna(),
    ):
        digest.update(np.sort(pd.util.hash_pandas_object(table, index=False)).tobytes())
    return digest.hexdigest()[:16]


def held_photos(release: Release) -> pd.DataFrame:
    return release.photos[~release.photos["is_link"]]


def links_note(release: Release) -> str | None:
    if not (links := release.photos["is_link"].sum()):
        return None
    share = "All" if links == len(release.photos) else f"{links:,} of"
    return (
        f"{share} {len(release.photos):,} photos are links, and are left out. "
        f"Run `curate rebuild {release.folder}` to fetch them."
    )


def name_spellings(release: Release, keys: pd.Series) -> pd.Series:
    """These names' commonest spellings, by `name_key`. Web photos may bring names of their own."""
    dishes = release.dishes[["name_key", "name"]]
    photos = release.photos[["name_key", "dish_name"]].rename(columns={"dish_name": "name"})
    dishes, photos = (rows[among(rows["name_key"], keys)] for rows in (dishes, photos))
    names = pd.concat([dishes, photos[~among(photos["name_key"], dishes["name_key"])]])
    counts = names.groupby(["name_key", "name"]).size().sort_values(ascending=False, kind="stable")
    return counts.reset_index().drop_duplicates("name_key").set_index("name_key")["name"].sort_index()


def photo_embeddings(workspace: Workspace, release: Release, encoder: Encoder) -> tuple[pa.Table, int]:
    """`photo_id` and `embedding` in memory, and how many of them were not in the cache."""
    with TemporaryDirectory() as scratch:
        _, computed = write_photos(workspace, release, encoder, path := Path(scratch, PHOTOS))
        return pq.read_table(path), computed


def write_photos(workspace: Workspace, release: Release, encoder: Encoder, path: Path) -> tuple[int, int]:
    """Returns how many there are, and how many of them were not in the cache."""
    computed = 0

    def shards(missing: list[str]) -> Iterable[Shard]:
        nonlocal computed
        computed = len(missing)
        return release.shards(missing)

    ids = sorted_keys(chain(held_photos(release)["photo_id"], release.untagged["photo_id"]))
    work = _embedding("embed-photos", encoder, partial(_embed_photos, encoder))
    # A cluster does not have the user's code.
    is_ours = isinstance(encoder, Siglip)
    if isinstance(encoder, Siglip) and (ray := connected_ray(workspace)):
        gpu = uses_gpus(workspace, ray)
        version = encoder.checkpoint.version(worker_precision(gpu))
        work = replace(
            work, version=version, compute=partial(_embed_on_worker, encoder.checkpoint, gpu), gpu=gpu
        )
    parts = cached_parts(
        workspace.cache, work, ids, shards, partial(run_shards, workspace) if is_ours else run_here
    )
    write_vectors(path, ids, encoder.dimensions, ((at, to_matrix(table)) for at, table in parts))
    return len(ids), computed


def _embed_photos(encoder: Encoder, contents: list[bytes]) -> list[dict[str, np.ndarray]]:
    return _as_rows(encoder.embed_photos(contents))


def _embed_on_worker(checkpoint: Checkpoint, gpu: bool, contents: list[bytes]) -> list[dict[str, np.ndarray]]:
    return _embed_photos(worker_encoder(checkpoint, gpu), contents)


def name_embeddings(cache: Path, names: list[str], encoder: Encoder) -> tuple[pa.Table, int]:
    """An `embedding` for each name in order, and how many of them were not in the cache."""
    ids = [text_key(name) for name in names]
    by_id = dict(zip(ids, names, strict=True))
    computed = 0

    def shards(missing: list[str]) -> Iterable[NameShard]:
        for start in range(0, len(missing), NAMES_PER_SHARD):
            chunk = missing[start : start + NAMES_PER_SHARD]
            yield NameShard(chunk, [by_id[name_id] for name_id in chunk])

    def compute(texts: list[str]) -> list[dict[str, np.ndarray]]:
        nonlocal computed
        computed += len(texts)
        return _as_rows(encoder.embed_names(texts))

    work = _embedding("embed-names", encoder, compute)
    table = cached_map(cache, work, ids, shards)
    return table.select(["embedding"]).take(pd.Index(table[KEY].to_pylist()).get_indexer(ids)), computed


def text_key(text: str) -> str:
    return make_id(text.lower())


def names_folder(cache: Path, encoder: Encoder) -> Path:
    """Where `name_embeddings` keeps its vectors."""
    return cache / _embedding("embed-names", encoder, encoder.embed_names).folder_name


def to_matrix(table: pa.Table) -> np.ndarray:
    column = table["embedding"]
    return column.combine_chunks().flatten().to_numpy().reshape(-1, column.type.list_size)


def _as_rows(vectors: np.ndarray) -> list[dict[str, np.ndarray]]:
    return [{"embedding": vector} for vector in vectors.astype(np.float16)]


def _embedding(name: str, encoder: Encoder, compute: Callable[..., Any]) -> Computation:
    schema = vector_schema(encoder.dimensions)
    return Computation(name, encoder.version, schema, compute, single_process=True, by_version_only=True)


def _write(table: pa.Table, path: Path) -> None:
    pq.write_table(table, path, row_group_size=ROWS_PER_GROUP, use_dictionary=False)
