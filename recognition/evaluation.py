"""The `evaluate` stage: a model's scores on the test split, under three kinds of menu."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import NonNegativeInt

from crawler.atomic import atomic_file
from crawler.console import progress, say
from crawler.params import Section
from recognition.dataset import Dataset, Names
from recognition.models.base import Model
from recognition.ranking import METRICS, PHOTO_CHUNK, Menu, Ranks, random_menus, rank_on_menus

MENU_KINDS = ("random_menu", "own_menu", "all_dishes")
MAX_K = 10


class EvaluateParams(Section):
    seed: NonNegativeInt


def evaluate_model(model: Model, dataset: Dataset, params: EvaluateParams, reports: Path) -> None:
    rows = dataset.scored_rows("test")
    ranks = rank_photos(model, dataset, rows, params.seed)
    metrics = {kind: ranks[kind].metrics() for kind in MENU_KINDS}
    note = " ".join(_notes(dataset, rows, ranks))
    with atomic_file(reports / "metrics.json") as scratch:
        scratch.write_text(json.dumps(metrics | ({"note": note} if note else {}), indent=2) + "\n")
    top_k = [{"k": k} | {kind: ranks[kind].top(k) for kind in MENU_KINDS} for k in range(1, MAX_K + 1)]
    with atomic_file(reports / "plots" / "top_k.csv") as scratch:
        pd.DataFrame(top_k).to_csv(scratch, index=False, lineterminator="\n")
    if len(rows):
        print(f"Test photos: {len(rows):,}. Their dish names: {rows['name_key'].nunique():,}.")
        table = pd.DataFrame.from_dict(metrics, "index", float, list(METRICS))
        print(table.to_string(float_format="{:.4f}".format, na_rep="-"), flush=True)
    if note:
        say(note)


def rank_photos(model: Model, dataset: Dataset, rows: pd.DataFrame, seed: int) -> dict[str, Ranks]:
    if rows.empty:
        return dict.fromkeys(MENU_KINDS, Ranks(np.zeros(0, int), np.zeros(0, int)))
    names = dataset.names()
    photo_codes, name_codes = model.encode_photos(dataset.photos(rows)), model.encode_names(names)
    right, everything = names.positions(rows["name_key"]), np.arange(len(name_codes))
    batches = np.array_split(np.arange(len(rows)), -(-len(rows) // PHOTO_CHUNK))
    menus = {
        "random_menu": random_menus(right, len(everything), seed),
        "own_menu": _own_menus(rows, dataset.release.dishes, names),
        "all_dishes": ((batch, everything) for batch in batches),
    }
    return {
        kind: rank_on_menus(
            model.score, photo_codes, name_codes, right, _with_progress(each, kind, len(rows))
        )
        for kind, each in menus.items()
    }


def _own_menus(rows: pd.DataFrame, dishes: pd.DataFrame, names: Names) -> Iterator[Menu]:
    """All that each restaurant serves, with photos or not. A web photo has no restaurant, and so no menu."""
    dish_names, dishes_of = names.positions(dishes["name_key"]), dishes.groupby("restaurant_id").indices
    right = names.positions(rows["name_key"])
    for restaurant, photos in rows.groupby("restaurant_id").indices.items():
        yield photos, np.union1d(dish_names[dishes_of[restaurant]], right[photos])


def _with_progress(menus: Iterable[Menu], description: str, total: int) -> Iterator[Menu]:
    with progress(description, total) as advance:
        for photos, menu in menus:
            yield photos, menu
            advance(len(photos))


def _notes(dataset: Dataset, rows: pd.DataFrame, ranks: dict[str, Ranks]) -> Iterator[str]:
    if dataset.release.is_demo:
        yield "These scores mean nothing: the demo's pictures are drawings made by code."
    if links := (dataset.release.photos["is_link"] & (dataset.release.photos["split"] == "test")).sum():
        yield f"Test photos that are links, and so not scored: {links:,}."
    if rows.empty:
        yield f"There is nothing to score. {dataset.empty_splits or 'The test split is empty.'}"
    elif (rows["origin"] == "web").all():
        yield "These scores describe web photos: the test split has none of the restaurants' own."
    for kind in MENU_KINDS:
        if left_out := (ranks[kind].wrong == 0).sum():
            yield f"{kind} leaves out {left_out:,} of {len(rows):,} photos with no menu to choose from."
