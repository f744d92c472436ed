"""The paper's Table 2: a forward search through its four choices, decided on validation."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from menuset.console import say
from menuset.errors import UserError
from menuset.files.atomic import atomic_file
from recognition.baselines.bolanos.inputs import Inputs
from recognition.baselines.bolanos.params import BolanosParams
from recognition.baselines.bolanos.training import VALIDATION_SEED, fit
from recognition.data.dataset import Dataset
from recognition.evaluation.ranking import Ranks, random_menus, rank_on_menus
from recognition.evaluation.scoring import EvaluateParams
from recognition.models.training import TrainParams

# The search starts from the first value of each, and settles them in this order.
CHOICES: dict[str, list[Any]] = {
    "similarity": ["euclidean", "pearson"],
    "loss": ["cross-entropy", "contrastive"],
    "features": ["semantic", "both", "inception"],
    "sample_weights": [False, True],
}
RUNS = 5
TABLE = "bolanos_grid.csv"
Scores = dict[str, Any]


def run_grid(dataset: Dataset, reports: Path) -> None:
    workspace = dataset.workspace
    params = workspace.params("bolanos", BolanosParams)
    first_seed = workspace.params("train", TrainParams).seed
    menu_seeds = {"validation": VALIDATION_SEED, "test": workspace.params("evaluate", EvaluateParams).seed}
    dataset.require_photos()
    if empty := [split for split in ("train", *menu_seeds) if dataset.rows(split).empty]:
        raise UserError(f"the search needs photos in every split, and {empty[0]} has none")
    inputs, seeds = Inputs(dataset, params.numberbatch), range(first_seed, first_seed + RUNS)

    @cache
    def measure(candidate: BolanosParams) -> Scores:
        say(f"Training {RUNS} times with {_described(candidate)}.")
        runs = sorted(
            ((fit(inputs, candidate, seed), seed) for seed in seeds), key=lambda r: r[0].validation_loss or 0
        )
        run, seed = runs[RUNS // 2]
        ranks = {split: run.ranks(inputs, split, menu_seed) for split, menu_seed in menu_seeds.items()}
        return (
            candidate.model_dump(include=set(CHOICES)) | {"seed": seed, "epoch": run.epoch} | _scores(ranks)
        )

    best, rows = params.model_copy(update={key: values[0] for key, values in CHOICES.items()}), []
    for key, values in CHOICES.items():
        candidates = [best.model_copy(update={key: value}) for value in values]
        best = min(candidates, key=lambda each: measure(each)["val_loss"])
        rows += [{"step": key} | measure(each) | {"chosen": "*" * (each == best)} for each in candidates]
    chance = [_scores({s: _guess(inputs, s, each, seed) for s, each in menu_seeds.items()}) for seed in seeds]
    rows.append({"step": "chance"} | pd.DataFrame(chance).median().to_dict())

    table = pd.DataFrame(rows).astype({"seed": "Int64", "epoch": "Int64"})
    with atomic_file(reports / TABLE) as scratch:
        words = params.numberbatch.name if params.numberbatch else "siglip2"
        table.assign(word_vectors=words).to_csv(scratch, index=False, lineterminator="\n")
    shown = table.astype(object).fillna("").map(lambda x: f"{x:.3f}" if isinstance(x, float) else x)
    print(shown.to_string(index=False))
    print(
        f"Each row is the median of {RUNS} runs on validation: ranking loss, and accuracy as top-1 distance."
    )
    print(f"Validation chose {_described(best)}.\n{inputs.sources}", flush=True)
    if dataset.release.is_demo:
        say("These scores mean nothing: the demo's pictures are drawings made by code.")
    say(f"Wrote {reports / TABLE}.")


def _described(params: BolanosParams) -> str:
    return ", ".join(f"{key}: {str(getattr(params, key)).lower()}" for key in CHOICES)


def _scores(ranks: dict[str, Ranks]) -> Scores:
    return {
        f"{prefix}_{column}": ranks[split].metrics()[metric]
        for split, prefix in (("validation", "val"), ("test", "test"))
        for metric, column in (("ranking_loss", "loss"), ("top1_distance", "acc"))
    }


def _guess(inputs: Inputs, split: str, menu_seed: int, seed: int) -> Ranks:
    """The same menus in a random order."""
    rng, right, names = np.random.default_rng([seed, 1]), inputs.right(split), np.arange(len(inputs.names))
    menus = random_menus(right, len(names), menu_seed)
    return rank_on_menus(
        lambda rows, columns: rng.random((len(rows), len(columns))), right, names, right, menus
    )
