"""How many sure matches are right, and how many of the dishes' photos they cover, on real photos.

Usage, in a workspace: python path/to/benchmarks/matching.py MENUS PHOTOS NOT_FOOD

MENUS is a table of restaurant, dish, description, section and photo, with one photo a dish at most.
PHOTOS has <restaurant>/<dish>/<photo>, and NOT_FOOD has <kind>/<photo>. Half of the strays come from there,
and half from the other restaurants. The weights were chosen on the restaurants marked "chosen on".
"""

import hashlib
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from crawler.names import name_key
from menuset.compute.cached_map import Computation, cached_map
from menuset.workspace import Workspace
from recognition.data.dataset import EXAMPLE_COLUMNS, Items, Photos
from recognition.data.embeddings import name_embeddings, to_matrix, vector_schema
from recognition.encoder import bulk_encoder
from recognition.matching.restaurants import match_photos
from recognition.models.default import Default

HERE = Workspace()
ENCODER = bulk_encoder(HERE)
CHOSEN_CUISINES = ("american", "indian", "thai")
SEEDS = 3


@dataclass(frozen=True)
class Case:
    strays: float = 0.2  # For each photo of a dish.
    photos: tuple[int, int] | None = None  # The fewest and most of a restaurant's that are used.
    unlisted: float = 0.0  # The share of the dishes that the menu lacks.
    tagged: float = 0.0  # The share of the photos that are examples.
    captioned: bool = False  # A dish's description is its photo's caption, and is not on the menu.


CASES = {
    "a fifth more strays": Case(),
    "half are strays": Case(strays=1),
    "5 to 15 photos": Case(photos=(5, 15)),
    "a fifth of the menu is missing": Case(unlisted=0.2),
    "half are tagged": Case(tagged=0.5),
    "descriptions as captions": Case(captioned=True),
}


@dataclass(frozen=True)
class Files:
    keys: list[str]
    paths: list[Path]

    def read(self) -> list[bytes]:
        return [path.read_bytes() for path in self.paths]


def embed_photos(paths: list[Path]) -> np.ndarray:
    ids = [hashlib.sha256(path.read_bytes()).hexdigest() for path in paths]
    by_id = dict(zip(ids, paths, strict=True))

    def shards(missing: list[str]) -> Iterator[Files]:
        for start in range(0, len(missing), 64):
            yield Files(keys := missing[start : start + 64], [by_id[key] for key in keys])

    def compute(contents: list[bytes]) -> list[dict[str, np.ndarray]]:
        return [{"embedding": vector} for vector in ENCODER.embed_photos(contents).astype(np.float16)]

    schema = vector_schema(ENCODER.dimensions)
    work = Computation(
        "embed-photos", ENCODER.version, schema, compute, single_process=True, by_version_only=True
    )
    table = cached_map(HERE.cache, work, ids, shards)
    return to_matrix(table)[pd.Index(table["photo_id"].to_pylist()).get_indexer(ids)]


def embed_texts(texts: list[str]) -> np.ndarray:
    return to_matrix(name_embeddings(HERE.cache, texts, ENCODER)[0])


def trial(table: pd.DataFrame, vectors: np.ndarray, case: Case, seed: int) -> pd.DataFrame:
    """`table` has a row for each photo, which `vector` points to, and for each dish without one."""
    rng = np.random.default_rng(seed)
    dishes = table.dropna(subset="dish_id").drop_duplicates("dish_id")
    dishes = dishes[rng.random(len(dishes)) >= case.unlisted]
    pictured = table.dropna(subset="vector").astype({"vector": int}).assign(origin="restaurant", source="")
    pictured["caption"] = pictured["description"] if case.captioned else None
    not_food, food = pictured[pictured["dish_id"].isna()], pictured.dropna(subset="dish_id")
    is_tagged = rng.random(len(food)) < case.tagged
    parts = []
    for restaurant, own in food[~is_tagged].groupby("restaurant_id"):
        if case.photos:
            own = own.sample(min(len(own), rng.integers(*case.photos, endpoint=True)), random_state=rng)
        count = round(case.strays * len(own))
        things = not_food.sample(min(count // 2, len(not_food)), random_state=rng)
        others = food[food["restaurant_id"] != restaurant].sample(count - len(things), random_state=rng)
        parts += [own, pd.concat([things, others]).assign(restaurant_id=restaurant, dish_id=None)]
    rows = pd.concat(parts, ignore_index=True)
    rows["right"] = rows["dish_id"].where(rows["dish_id"].isin(dishes["dish_id"].tolist()))
    photos = Photos(rows, vectors[rows["vector"]], lambda _: [], None, ENCODER)
    shown = food[is_tagged].reset_index(drop=True)
    examples = replace(
        photos, rows=shown.reindex(columns=EXAMPLE_COLUMNS), embeddings=vectors[shown["vector"]]
    )
    items = Items.of_texts(
        dishes.assign(description=None) if case.captioned else dishes, embed_texts, examples
    )
    return match_photos(Default(), photos, items, embed_texts)


def figures(matches: pd.DataFrame) -> dict[str, float]:
    is_right, is_sure = matches["dish_id"] == matches["right"], matches["sure"]
    gaps = (matches["score"] - is_right).groupby((matches["score"] * 10).astype(int)).sum()
    return {
        "sure: right": is_right[is_sure].mean(),
        "sure and right: cover": (is_right & is_sure).sum() / matches["right"].count(),
        "top-1": is_right.sum() / matches["right"].count(),
        "calibration error": gaps.abs().sum() / len(matches),
    }


def measure(table: pd.DataFrame, not_food: list[Path], chosen: list[str]) -> pd.DataFrame:
    table = table.assign(name_key=table["name"].map(name_key))
    table = pd.concat([table, pd.DataFrame({"path": not_food})], ignore_index=True)
    table = table.reindex(columns=table.columns.union(["description", "section"]))
    table = table.astype({"description": "str", "section": "str"})
    paths = table["path"].dropna()
    table["vector"], vectors = pd.Series(range(len(paths)), paths.index), embed_photos(paths.tolist())
    found = {}
    for name, case in CASES.items():
        if case.captioned and table["description"].isna().all():
            continue
        matches = pd.concat([trial(table, vectors, case, seed) for seed in range(SEEDS)], ignore_index=True)
        is_chosen = matches["restaurant_id"].isin(chosen)
        for part, rows in {"chosen on": is_chosen, "held out": ~is_chosen, "all": slice(None)}.items():
            found[name, part] = figures(matches[rows])
    return pd.DataFrame(found).T


def galleries(path: Path) -> pd.DataFrame:
    table = pd.read_csv(path).rename(columns={"restaurant": "restaurant_id", "dish": "name"})
    paths = table["photo"].map(path.parent.joinpath, na_action="ignore")
    return table.assign(dish_id=table.index.astype("str"), path=paths)


def diners(folder: Path) -> pd.DataFrame:
    return pd.DataFrame(
        {"restaurant_id": path.parts[-3], "name": path.parts[-2], "dish_id": str(path.parent), "path": path}
        for path in sorted(folder.glob("*/*/*"))
    )


if __name__ == "__main__":
    menus, photos, things = map(Path, sys.argv[1:])
    table, not_food = galleries(menus), sorted(things.glob("*/*"))
    pd.set_option("display.float_format", "{:.3f}".format)
    print(
        "Galleries\n",
        measure(table, not_food, sorted(set(table["restaurant_id"]))[::2]).to_string(),
        flush=True,
    )
    print("Diners\n", measure(diners(photos), not_food, list(CHOSEN_CUISINES)).to_string())
