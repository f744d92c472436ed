"""`recognize compare`: several models on the same test photos and menus."""

import json
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from curation.schemas import FEW_PHOTOS
from menuset.console import say
from menuset.errors import UserError
from menuset.files.atomic import atomic_file
from menuset.user_code import NAME
from recognition.data.dataset import Dataset
from recognition.evaluation.ranking import Ranks
from recognition.evaluation.scoring import MENU_KINDS, SCORES, notes_on, rank_test_splits, tested_counts
from recognition.models import MODELS, model_class
from recognition.models.storage import MANIFEST, load_model, trained_on
from recognition.models.zero_shot import ZeroShot

CHANCE = "chance"
RESAMPLES = 2_000
SHOWN = (
    ("random_menu", "ranking_loss"),
    ("random_menu", "top1"),
    ("own_menu", "top1"),
    ("all_dishes", "top1"),
    (FEW_PHOTOS, "top1"),
)


def compare_models(
    names: list[str], dataset: Dataset, train_seed: int, menu_seed: int, reports: Path
) -> None:
    """A name is a model to train, or the folder of a saved one."""
    names = [name for name in dict.fromkeys(names or MODELS) if name != CHANCE]
    for name in names:
        _check(name, dataset)
    dataset.require_photos()
    rows = dataset.scored_rows("test")
    tested = dict.fromkeys(MENU_KINDS, rows["name_key"])
    tested[FEW_PHOTOS] = dataset.scored_rows("test", FEW_PHOTOS)["name_key"]
    if all(each.empty for each in tested.values()):
        raise UserError(f"there is nothing to score. {dataset.empty_splits or 'The test split is empty.'}")

    # Any model's ranks give the menus' sizes, and chance follows from those.
    menus = rank_test_splits(ZeroShot(), dataset, menu_seed)
    results: dict[str, Any] = {
        CHANCE: {
            kind: with_intervals(_by_photo(menus[kind], by_chance=True), tested[kind]) for kind in SCORES
        }
    }
    for name in names:
        try:
            results[name] = _result(name, dataset, tested, train_seed, menu_seed)
        except UserError as error:
            results[name] = {"skipped": str(error)}
        # After each model, since the next may take an hour.
        with atomic_file(reports / "compare.json") as scratch:
            scratch.write_text(json.dumps(results, indent=2) + "\n")
    print(f"{tested_counts(dataset)} 95% intervals are in brackets.")
    print(_table(results), flush=True)
    for name, result in results.items():
        if remark := result.get("skipped") or result.get("summary"):
            say(f"{name}: {remark}")
    for note in notes_on(dataset, rows, menus):
        say(note)
    if names and all("skipped" in results[name] for name in names):
        raise UserError("none of these models can be run on this release")


def _is_to_train(name: str) -> bool:
    return name in MODELS or bool(NAME.fullmatch(name) and not Path(name).is_dir())


def _check(name: str, dataset: Dataset) -> None:
    if _is_to_train(name):
        return
    if not (Path(name) / MANIFEST).is_file():
        raise UserError(f"{name!r} is neither a saved model's folder nor one of {', '.join(MODELS)}")
    if trained_on(Path(name)) != dataset.release_id:
        raise UserError(f"{name} was trained on another release, and may have seen these test photos")


def _result(
    name: str, dataset: Dataset, tested: dict[str, pd.Series], train_seed: int, menu_seed: int
) -> dict[str, Any]:
    start = time.perf_counter()
    model = (
        model_class(dataset.workspace, name).train(dataset, train_seed)
        if _is_to_train(name)
        else load_model(dataset.workspace, Path(name))
    )
    trained = time.perf_counter()
    ranks = rank_test_splits(model, dataset, menu_seed)
    seconds = {
        "train": round(trained - start, 1) if _is_to_train(name) else None,
        "evaluate": round(time.perf_counter() - trained, 1),
    }
    scores = {kind: with_intervals(_by_photo(ranks[kind]), tested[kind]) for kind in SCORES}
    return scores | {"seconds": seconds, "summary": model.details.get("summary")}


def _by_photo(ranks: Ranks, by_chance: bool = False) -> pd.DataFrame:
    return pd.DataFrame(ranks.by_photo(by_chance), dtype=float)[ranks.wrong > 0]


def with_intervals(scores: pd.DataFrame, dishes: pd.Series) -> dict[str, Any]:
    """Each column's mean. The bootstrap draws whole dishes, whose photos succeed or fail together."""
    if scores.empty:
        return dict.fromkeys([*scores, "intervals"])
    by_dish = scores.groupby(dishes)
    sums, counts = by_dish.sum().to_numpy(), by_dish.size().to_numpy()
    rng = np.random.default_rng(0)
    draws = (rng.integers(len(counts), size=len(counts)) for _ in range(RESAMPLES))
    bounds = np.percentile(
        [sums[draw].sum(axis=0) / counts[draw].sum() for draw in draws], [2.5, 97.5], axis=0
    )
    intervals = dict(zip(scores, bounds.T.round(6).tolist(), strict=True))
    return scores.mean().round(6).to_dict() | {"intervals": intervals}


def _table(results: dict[str, Any]) -> str:
    rows = {}
    for name, result in results.items():
        cells = {(kind, metric): _cell(result.get(kind), metric) for kind, metric in SHOWN}
        seconds = result.get("seconds", {})
        rows[name] = cells | {("seconds", step): seconds.get(step) for step in ("train", "evaluate")}
    return pd.DataFrame.from_dict(rows, "index", object).fillna("-").to_string()


def _cell(scores: dict[str, Any] | None, metric: str) -> str | None:
    if not scores or scores[metric] is None:
        return None
    low, high = scores["intervals"][metric]
    return f"{scores[metric]:.3f} [{low:.3f}, {high:.3f}]"
