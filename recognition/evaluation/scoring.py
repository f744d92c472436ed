"""The `evaluate` stage: a model's scores on the test split, under three kinds of menu."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import NonNegativeInt

from curation.schemas import FEW_PHOTOS
from menuset.console import progress, say
from menuset.files.atomic import atomic_file
from menuset.params import Section
from recognition.data.dataset import Dataset
from recognition.evaluation.ranking import (
    METRICS,
    PHOTO_CHUNK,
    Ranks,
    SharedMenu,
    own_menus,
    random_menus,
    rank_on_menus,
)
from recognition.models.base import Model

MENU_KINDS = ("random_menu", "own_menu", "all_dishes")
SCORES = (*MENU_KINDS, FEW_PHOTOS)
MAX_K = 10
# `all_dishes` scores a sample of the photos where all of them would take more comparisons than this.
MAX_COMPARISONS, SMALLEST_SAMPLE = 4 * 10**9, 2_000


class EvaluateParams(Section):
    seed: NonNegativeInt


def evaluate_model(model: Model, dataset: Dataset, params: EvaluateParams, reports: Path) -> None:
    rows = dataset.scored_rows("test")
    ranks = rank_test_splits(model, dataset, params.seed)
    metrics = {kind: ranks[kind].metrics() for kind in SCORES}
    note = " ".join(notes_on(dataset, rows, ranks))
    with atomic_file(reports / "metrics.json") as scratch:
        scratch.write_text(json.dumps(metrics | ({"note": note} if note else {}), indent=2) + "\n")
    top_k = [{"k": k} | {kind: ranks[kind].top(k) for kind in MENU_KINDS} for k in range(1, MAX_K + 1)]
    with atomic_file(reports / "plots" / "top_k.csv") as scratch:
        pd.DataFrame(top_k).to_csv(scratch, index=False, lineterminator="\n")
    if counts := tested_counts(dataset):
        print(counts)
        table = pd.DataFrame.from_dict(metrics, "index", float, list(METRICS))
        print(table.to_string(float_format="{:.4f}".format, na_rep="-"), flush=True)
    if note:
        say(note)


def tested_counts(dataset: Dataset) -> str:
    tested = {config: dataset.scored_rows("test", config) for config in (dataset.main_config, FEW_PHOTOS)}
    return " ".join(
        f"Test photos{' in few_photos' if config == FEW_PHOTOS else ''}: {len(rows):,}. "
        f"Their dish names: {rows['name_key'].nunique():,}."
        for config, rows in tested.items()
        if len(rows)
    )


def rank_test_splits(model: Model, dataset: Dataset, seed: int) -> dict[str, Ranks]:
    """By each of `SCORES`."""
    ranks = rank_photos(model, dataset, dataset.scored_rows("test"), seed)
    if dataset.main_config == FEW_PHOTOS:
        return ranks | {FEW_PHOTOS: ranks["own_menu"]}
    rows = dataset.scored_rows("test", FEW_PHOTOS)
    dishes, right, menus = own_menus(dataset.release.dishes, rows)
    if not menus:
        return ranks | {FEW_PHOTOS: Ranks.empty(len(rows))}
    codes = model.encode_photos(dataset.photos(rows)), model.encode_menus(dataset.items(dishes))
    progressing = _with_progress(menus, FEW_PHOTOS, len(rows))
    return ranks | {FEW_PHOTOS: rank_on_menus(model.score, *codes, right, progressing)}


def rank_photos(model: Model, dataset: Dataset, rows: pd.DataFrame, seed: int) -> dict[str, Ranks]:
    if rows.empty:
        return dict.fromkeys(MENU_KINDS, Ranks.empty(0))
    photo_codes = model.encode_photos(dataset.photos(rows))

    def rank(
        kind: str,
        item_codes: np.ndarray,
        right: np.ndarray,
        menus: Iterable[SharedMenu],
        total: int = len(rows),
    ) -> Ranks:
        menus = _with_progress(menus, kind, total)
        return rank_on_menus(model.score, photo_codes, item_codes, right, menus)

    dishes, right, menus = own_menus(dataset.release.dishes, rows)
    own = rank("own_menu", model.encode_menus(dataset.items(dishes)), right, menus)
    # The names of the menus with photos. Each pools the examples of all the restaurants that serve it.
    names = dataset.names()
    codes = model.encode_items(dataset.items(names))
    right, everything = pd.Index(names["name_key"]).get_indexer(rows["name_key"]), np.arange(len(names))
    sample = np.random.default_rng(seed).permutation(len(rows))[: _sample_size(len(names))]
    batches = np.array_split(np.sort(sample), -(-len(sample) // PHOTO_CHUNK))
    return {
        "random_menu": rank("random_menu", codes, right, random_menus(right, len(names), seed)),
        "own_menu": own,
        "all_dishes": rank(
            "all_dishes", codes, right, ((batch, everything) for batch in batches), len(sample)
        ),
    }


def _sample_size(names: int) -> int:
    return max(MAX_COMPARISONS // names, SMALLEST_SAMPLE)


def own_menu_scores(
    model: Model, dataset: Dataset, rows: pd.DataFrame
) -> Iterator[tuple[pd.DataFrame, pd.DataFrame, np.ndarray]]:
    """For each restaurant: its photos among `rows`, its dishes, and logits with a row for each photo."""
    dishes, _, menus = own_menus(dataset.release.dishes, rows)
    if not menus:
        return
    photo_codes = model.encode_photos(dataset.photos(rows))
    item_codes = model.encode_menus(dataset.items(dishes))
    for photos, menu in menus:
        yield rows.iloc[photos], dishes.iloc[menu], model.score(photo_codes[photos], item_codes[menu])


def _with_progress(menus: Iterable[SharedMenu], description: str, total: int) -> Iterator[SharedMenu]:
    with progress(description, total) as advance:
        for photos, menu in menus:
            yield photos, menu
            advance(len(photos))


def notes_on(dataset: Dataset, rows: pd.DataFrame, ranks: dict[str, Ranks]) -> Iterator[str]:
    if dataset.release.is_demo:
        yield "These scores mean nothing: the demo's pictures are drawings made by code."
    if dataset.main_config == FEW_PHOTOS:
        yield (
            "No dish has enough photos for data/, so the model was trained on few_photos, "
            "and every score describes that config's test split."
        )
    photos = dataset.release.photos
    is_test = dataset.in_split(photos, "test") | dataset.in_split(photos, "test", FEW_PHOTOS)
    if links := (photos["is_link"] & is_test).sum():
        yield f"Test photos that are links, and so not scored: {links:,}."
    if rows.empty and len(ranks[FEW_PHOTOS].wrong):
        yield "The test split of data/ is empty, so only few_photos is scored."
    elif rows.empty:
        yield f"There is nothing to score. {dataset.empty_splits or 'The test split is empty.'}"
    elif (rows["origin"] == "web").all():
        yield "These scores describe web photos: the test split has none of the restaurants' own."
    for kind in SCORES:
        left_out, total = (ranks[kind].wrong == 0).sum(), len(ranks[kind].wrong)
        if kind == "all_dishes" and 0 < left_out < len(rows):
            yield f"{kind} scores a random {len(rows) - left_out:,} of {len(rows):,} photos, to save hours."
        elif left_out:
            yield f"{kind} leaves out {left_out:,} of {total:,} photos with no menu to choose from."
