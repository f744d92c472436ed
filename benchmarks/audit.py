"""How many planted faults the audit finds, and how many other photos it flags.

Run it in an embedded workspace: python benchmarks/audit.py [FOLDER_OF_PHOTOS_THAT_ARE_NOT_FOOD]

With no folder it keeps the release's own splits, and reports each half of the restaurants, taken alternately
by name. That suits menus with a photo or so a dish.
"""

import hashlib
import sys
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import cast

import numpy as np
import pandas as pd
from random_splits import random_splits

from curation.release.reader import Release
from menuset.workspace import Workspace
from recognition.audit.finding import NOT_FOOD, WRONG_DISH, flag_photos
from recognition.data.dataset import Dataset
from recognition.data.embeddings import held_photos, photo_embeddings, to_matrix
from recognition.encoder import bulk_encoder

HERE = Workspace()
SEEDS, MENU_SEEDS = (0, 1, 2), range(5)
SWAPPED = 0.1
LABEL = ["dish_id", "dish_name", "name_key", "restaurant_id", "restaurant_name"]


@dataclass(frozen=True)
class FileShard:
    keys: list[str]
    files: dict[str, Path]

    def read(self) -> list[bytes]:
        return [self.files[photo_id].read_bytes() for photo_id in self.keys]


def embed_folder(folder: Path) -> np.ndarray:
    """Through the cache, by posing as a release."""
    files = {hashlib.sha256(p.read_bytes()).hexdigest(): p for p in folder.rglob("*") if p.is_file()}
    photos = pd.DataFrame({"photo_id": sorted(files), "is_link": False})
    release = SimpleNamespace(photos=photos, untagged=photos[:0], shards=lambda ids: [FileShard(ids, files)])
    return to_matrix(
        photo_embeddings(HERE, cast(Release, release), bulk_encoder(HERE))[0].sort_by("photo_id")
    )


def plant(rows: pd.DataFrame, not_food: int, seed: int) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    rows = rows.assign(fault="none", shows=rows["dish_name"])
    dishes = rows[LABEL].drop_duplicates()
    for row in rng.choice(len(rows), round(SWAPPED * len(rows)), replace=False):
        menu = dishes[dishes["restaurant_id"] == rows.at[row, "restaurant_id"]]
        other = menu[menu["dish_id"] != rows.at[row, "dish_id"]].sample(random_state=rng)
        rows.loc[row, [*LABEL, "fault"]] = [*other.iloc[0], WRONG_DISH]
    added = dishes.sample(not_food, replace=True, random_state=rng)
    added = added.assign(photo_id=[f"planted {n}" for n in range(not_food)], fault=NOT_FOOD)
    return pd.concat([rows, added], ignore_index=True)


def measure(
    dataset: Dataset, rows: pd.DataFrame, vectors: np.ndarray, by: str, seed: int
) -> dict[str, float]:
    if by == "dish":
        splits = random_splits(rows["dish_id"], seed)
    else:
        splits = rows.groupby("dish_id")["photo_id"].transform(random_splits, seed)
    finds = flag_photos(dataset, rows.assign(split=splits, few_photos_split=None), vectors).set_index(
        "photo_id"
    )
    finding, fault = rows["photo_id"].map(finds["finding"]), rows["fault"]
    named = rows["photo_id"].map(finds["probable_dish"]) == rows["shows"]
    return {
        "swaps found": (finding == WRONG_DISH)[fault == WRONG_DISH].mean(),
        "swaps named": named[fault == WRONG_DISH].mean(),
        "not food found": (finding == NOT_FOOD)[fault == NOT_FOOD].mean(),
        "rest flagged": finding.notna()[fault == "none"].mean(),
    }


def mislabel(rows: pd.DataFrame, dishes: pd.DataFrame, how: str, seed: int) -> pd.DataFrame:
    """Pairs of photos trade labels, or single photos move to a pictured dish or to any dish of the menu."""
    rng, planted = np.random.default_rng(seed), rows.copy()
    label = ["dish_id", "dish_name", "name_key"]
    for place, photos in rows.groupby("restaurant_id"):
        order = rng.permutation(photos.index)
        if how == "pairs":
            pairs = int(SWAPPED * len(photos) / 2 + rng.random())
            planted.loc[order[: 2 * pairs], label] = rows.loc[
                np.roll(order[: 2 * pairs], pairs), label
            ].values
            continue
        menu = dishes[dishes["restaurant_id"] == place].rename(columns={"name": "dish_name"})
        menu = menu if how == "to any dish" else menu[menu["dish_id"].isin(photos["dish_id"])]
        for row in order[: int(SWAPPED * len(photos) + rng.random()) * (len(menu) > 1)]:
            other = menu[menu["dish_id"] != rows.at[row, "dish_id"]].sample(random_state=rng)
            planted.loc[row, label] = other[label].iloc[0]
    return planted


def measure_menus(dataset: Dataset, rows: pd.DataFrame) -> pd.DataFrame:
    vectors = dataset.photos(rows).embeddings
    half = (rows["restaurant_name"].rank(method="dense") % 2).map({1: "first half", 0: "second half"})
    flagged = rows["photo_id"].isin(flag_photos(dataset, rows, vectors)["photo_id"])
    outcomes = [pd.DataFrame({"figure": "flagged, with nothing planted", "half": half, "share": flagged})]
    for how in ("pairs", "to a pictured dish", "to any dish"):
        for seed in MENU_SEEDS:
            planted = mislabel(rows, dataset.release.dishes, how, seed)
            flagged = rows["photo_id"].isin(flag_photos(dataset, planted, vectors)["photo_id"])
            figure = np.where(planted["dish_id"] != rows["dish_id"], f"found: {how}", "flagged, of the rest")
            outcomes.append(pd.DataFrame({"figure": figure, "half": half, "share": flagged}))
    return pd.concat(outcomes, ignore_index=True).pivot_table("share", "figure", "half", margins=True)


def main() -> None:
    dataset = Dataset(HERE, Release(HERE.release))
    rows = held_photos(dataset.release).sort_values("photo_id", ignore_index=True)
    if len(sys.argv) == 1:
        print(f"{len(rows):,} photos.", measure_menus(dataset, rows).round(3), sep="\n")
        return
    not_food = embed_folder(Path(sys.argv[1]))
    vectors = np.concatenate([dataset.photos(rows).embeddings, not_food])
    results = pd.DataFrame(
        {"by": by, "seed": seed} | measure(dataset, plant(rows, len(not_food), seed), vectors, by, seed)
        for by in ("dish", "photo")
        for seed in SEEDS
    ).set_index(["by", "seed"])
    print(f"{len(rows):,} photos, and {len(not_food)} that are not food.")
    print(results.round(3), results.groupby("by").mean().round(3), sep="\n")


if __name__ == "__main__":
    main()
