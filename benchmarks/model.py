"""The default model beside zero-shot and a logistic regression, on several splits of one release.

Usage, in an embedded workspace: python path/to/benchmarks/model.py [SEED...]

Splits are drawn in memory, by the split stage's own rule. The release should have no web photos.
"""

import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from random_splits import random_splits
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from curation.release.reader import Release
from menuset.workspace import Workspace
from recognition.data.dataset import Dataset
from recognition.evaluation.ranking import log_sum_exp, own_menus
from recognition.evaluation.scoring import own_menu_scores, rank_photos
from recognition.models.base import Model
from recognition.models.default import Default
from recognition.models.zero_shot import ZeroShot

HERE = Workspace()


def split(by: str, seed: int) -> Dataset:
    release = Release(HERE.release)
    photos = release.photos = release.photos[release.photos["split"] != "reference"].copy()
    unit, strata = ("pool_id", [photos]) if by == "dish" else ("picture_group", _dishes(photos))
    for rows in strata:
        photos.loc[rows.index, "split"] = random_splits(rows[unit], seed)
    dataset = Dataset(HERE, release)
    dataset.audit = Path("no audit")
    return dataset


def _dishes(photos: pd.DataFrame) -> list[pd.DataFrame]:
    return [rows for _, rows in photos.groupby("pool_id")]


def with_train(dataset: Dataset, kept: pd.DataFrame) -> Dataset:
    release, photos = Release(HERE.release), dataset.release.photos
    release.photos = pd.concat([photos[photos["split"] != "train"], kept])
    smaller = Dataset(HERE, release)
    smaller.audit = dataset.audit
    return smaller


def top1(model: Model, dataset: Dataset, rows: pd.DataFrame) -> float:
    hits = [
        dishes["dish_id"].to_numpy()[logits.argmax(axis=1)] == photos["dish_id"].to_numpy()
        for photos, dishes, logits in own_menu_scores(model, dataset, rows)
    ]
    return np.concatenate(hits).mean()


def logistic_regression(dataset: Dataset) -> float:
    """Its log probabilities plus the name's score, with the penalty and the weight chosen on validation."""
    train, dishes = dataset.photos(dataset.rows("train")), dataset.release.dishes.sort_values("dish_id")
    names = dataset.items(dishes).embeddings

    def accuracy(classifier: LogisticRegression, weight: float, split: str) -> float:
        photos = dataset.photos(dataset.rows(split))
        logits = weight * ZeroShot().score(photos.embeddings, names)
        logits[:, dishes["dish_id"].isin(classifier.classes_)] += classifier.decision_function(
            photos.embeddings
        )
        own = photos.rows["restaurant_id"].to_numpy()[:, None] == dishes["restaurant_id"].to_numpy()
        answers = dishes["dish_id"].to_numpy()[np.where(own, logits, -np.inf).argmax(axis=1)]
        return (answers == photos.rows["dish_id"].to_numpy()).mean()

    vectors, labels = train.embeddings.astype(np.float32), train.rows["dish_id"]
    fitted = [LogisticRegression(C=c, max_iter=300).fit(vectors, labels) for c in (10, 100)]
    choices = [(classifier, weight) for classifier in fitted for weight in (0.25, 0.5, 1)]
    return accuracy(*max(choices, key=lambda choice: accuracy(*choice, "validation")), "test")


def off_menu(model: Model, dataset: Dataset, rows: pd.DataFrame, seed: int) -> dict[str, float]:
    """Each photo against its own menu with a fifth of the dishes gone, which may be its own dish or not."""
    dishes, right, menus = own_menus(dataset.release.dishes, rows)
    items, codes = dataset.items(dishes), model.encode_photos(dataset.photos(rows))
    fifth = np.random.default_rng(seed).permutation(len(dishes)) % 5
    results = []
    for gone in range(5):
        kept = fifth != gone
        item_codes = model.encode_items(
            replace(items, rows=items.rows[kept], embeddings=items.embeddings[kept])
        )
        for photos, menu in menus:
            logits = model.score(codes[photos], item_codes[np.isin(np.flatnonzero(kept), menu)])
            off = model.off_menu_logit(codes[photos], logits)
            results.append([~kept[right[photos]], off - log_sum_exp(logits), off > logits.max(axis=1)])
    is_off, odds, said = (np.concatenate(column) for column in zip(*results, strict=True))
    return {
        "off-menu AUROC": roc_auc_score(is_off, odds),
        "off-menu found": said[is_off].mean(),
        "off-menu false alarms": said[~is_off].mean(),
    }


def measure(seed: int) -> dict[tuple[str, str], float]:
    figures = {}
    for by in ("dish", "photo"):
        dataset, started = split(by, seed), time.perf_counter()
        models = {"default": Default.train(dataset, 0), "untrained": Default(), "zero-shot": ZeroShot()}
        figures[f"by {by}: seconds to train", "default"] = time.perf_counter() - started
        print(f"Seed {seed}, by {by}. {models['default'].details['summary']}", file=sys.stderr)
        test = dataset.scored_rows("test")
        for name, model in models.items():
            ranks = rank_photos(model, dataset, test, 0)
            found = {f"{kind} top-1": ranks[kind].metrics()["top1"] for kind in ranks}
            found["own_menu calibration error"] = ranks["own_menu"].calibration_error()
            found |= off_menu(model, dataset, test, seed)
            figures |= {(f"by {by}: {figure}", name): value for figure, value in found.items()}
    figures["by photo: own_menu top-1", "regression"] = logistic_regression(dataset)

    train = dataset.release.photos.query("split == 'train'")
    shuffled = dataset.release.dishes.sample(frac=1, random_state=seed)
    shown = shuffled["dish_id"][shuffled.groupby("restaurant_id").cumcount() % 2 == 0].tolist()
    half = with_train(dataset, train[train["dish_id"].isin(shown)])
    single = with_train(dataset, train.groupby("dish_id").sample(1, random_state=seed))
    for name, model in models.items():
        figures["one example a dish: top-1", name] = top1(model, single, test)
    for name, model in (models | {"default": Default.train(half, 0)}).items():
        for label, rows in test.groupby(np.where(test["dish_id"].isin(shown), "with", "without")):
            figures[f"half of each menu: top-1 {label} photos", name] = top1(model, half, rows)
    return figures


def as_shipped(seed: int) -> dict[tuple[str, str], float]:
    """Split by dish, with a quarter of each train dish's photos kept out as users' new photos."""
    whole = split("dish", seed)
    train = whole.release.photos.query("split == 'train'").sample(frac=1, random_state=seed)
    is_new = train.groupby("dish_id").cumcount() % 4 == 3
    dataset = with_train(whole, train[~is_new])
    tested = {"seen": train[is_new].reset_index(drop=True), "unseen": dataset.scored_rows("test")}
    return {
        (f"by dish: top-1 of {kind} dishes", name): top1(model, dataset, rows)
        for name, model in {"default": Default.train(dataset, 0), "zero-shot": ZeroShot()}.items()
        for kind, rows in tested.items()
    }


if __name__ == "__main__":
    table = pd.DataFrame({seed: measure(int(seed)) | as_shipped(int(seed)) for seed in sys.argv[1:] or "012"})
    print(table.xs("by photo: own_menu top-1").to_string(float_format="{:.4f}".format))
    print(table.mean(axis=1).unstack().to_string(float_format="{:.4f}".format, na_rep="-"))
