"""A classifier over some dish names: what it learns from, and its C and confidence from validation."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from recognition.baselines.mkl.kernels import gaussian_kernels, mean_distances
from recognition.baselines.mkl.svm import Svm, fit_svm
from recognition.data.chains import first_branches, pictured_ids
from recognition.data.dataset import Dataset

COSTS = (0.1, 1.0, 10.0, 100.0)
# What a classifier takes when it has no validation photo.
DEFAULT_COST, DEFAULT_SCALE = 10.0, 4.0
SCALE_RANGE = (0.1, 50.0)


@dataclass(frozen=True)
class Labels:
    """`photos` are positions among a split's distinct photos, and `shows` is those by dish names."""

    photos: np.ndarray
    shows: np.ndarray

    @classmethod
    def of(cls, rows: pd.DataFrame, names: list[str]) -> Self:
        rows = rows[rows["name_key"].isin(names)]
        photos, row_photos = np.unique(rows["position"].to_numpy(int), return_inverse=True)
        shows = np.zeros((len(photos), len(names)), bool)
        shows[row_photos, pd.Index(names).get_indexer(rows["name_key"])] = True
        return cls(photos, shows)


@dataclass(frozen=True)
class ClassifierTask:
    """With no `restaurant_id`, it is the one over all dishes."""

    restaurant_id: str | None
    names: list[str]
    train: Labels
    validation: Labels


@dataclass(frozen=True)
class Classifier:
    restaurant_id: str | None
    names: list[str]
    cost: float
    # Turns margins into logits.
    scale: float
    photos: np.ndarray
    mean_distances: np.ndarray
    svm: Svm

    def log_probabilities(self, distances: np.ndarray) -> np.ndarray:
        """Photos by `names`, from their distances to all the training photos."""
        kernels = gaussian_kernels(distances[:, :, self.photos], self.mean_distances)
        return log_softmax(self.scale * self.svm.margins(kernels), axis=1)


def distinct_photos(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.drop_duplicates("photo_id").sort_values("photo_id")


def train_rows(dataset: Dataset) -> pd.DataFrame:
    """Of one config: few_photos shares no dish with data/, and would only use up the limit on photos."""
    rows = dataset.example_rows()
    return rows[dataset.in_split(rows, "train")]


def later_branches(dataset: Dataset) -> dict[str, str]:
    """The branches that use an earlier branch's classifier, since they have its menu."""
    return {place: first for place, first in first_branches(dataset.release.dishes).items() if place != first}


def tasks(dataset: Dataset) -> Iterator[ClassifierTask]:
    """All dishes first. Then each restaurant, from its own photos and the web photos of its names."""
    train, validation = (
        rows.assign(position=pd.factorize(rows["photo_id"], sort=True)[0], pictured_id=pictured_ids(rows))
        for rows in (train_rows(dataset), dataset.rows("validation"))
    )

    def task(restaurant_id: str | None, train: pd.DataFrame, validation: pd.DataFrame) -> ClassifierTask:
        names = sorted(set(train["name_key"]))
        return ClassifierTask(restaurant_id, names, Labels.of(train, names), Labels.of(validation, names))

    yield task(None, train, validation)
    dishes = dataset.release.dishes
    dishes = dishes[dishes["name_key"].isin(train["name_key"])]
    for place, menu in dishes[~dishes["restaurant_id"].isin(list(later_branches(dataset)))].groupby(
        "restaurant_id"
    ):
        own_train, own_validation = (
            rows[
                rows["pictured_id"].isin(pictured_ids(menu))
                | (rows["origin"].eq("web") & rows["name_key"].isin(menu["name_key"]))
            ]
            for rows in (train, validation)
        )
        if len(own_train):
            yield task(place, own_train, own_validation)


def fit_classifier(
    task: ClassifierTask, distances: np.ndarray, validation_distances: np.ndarray
) -> Classifier:
    """Both are descriptors by a split's photos by the training photos."""
    photos, shows = task.train.photos, task.validation.shows
    kernels = np.ascontiguousarray(distances[:, photos[:, None], photos])
    means = mean_distances(kernels)
    kernels = gaussian_kernels(kernels, means)
    if not len(shows):
        svm = fit_svm(kernels, task.train.shows, DEFAULT_COST)
        return Classifier(task.restaurant_id, task.names, DEFAULT_COST, DEFAULT_SCALE, photos, means, svm)
    held_out = gaussian_kernels(validation_distances[:, task.validation.photos[:, None], photos], means)
    trials, start = [], None
    for cost in COSTS:
        svm = fit_svm(kernels, task.train.shows, cost, start)
        margins, start = svm.margins(held_out), svm.kernel_weights
        scale, loss = _calibrate(margins, shows)
        mistakes = (~shows[np.arange(len(shows)), margins.argmax(axis=1)]).sum()
        trials.append(
            (mistakes, loss, Classifier(task.restaurant_id, task.names, cost, scale, photos, means, svm))
        )
    return min(trials, key=lambda trial: trial[:2])[2]


def _calibrate(margins: np.ndarray, shows: np.ndarray) -> tuple[float, float]:
    """The scale with the least cross-entropy, and that loss."""
    # One photo's worth of doubt, so that a few right answers do not make the classifier certain.
    targets = shows / shows.sum(axis=1, keepdims=True) + 1 / shows.size
    best = minimize_scalar(
        lambda scale: -(targets * log_softmax(scale * margins.astype(float), axis=1)).sum(),
        bounds=SCALE_RANGE,
    )
    return float(best.x), float(best.fun)
