"""Bags of visual words under a multiple-kernel SVM, with a classifier for each restaurant."""

from functools import cached_property
from itertools import islice
from typing import Self

import numpy as np
from scipy.special import logsumexp

from menuset.console import progress
from menuset.errors import UserError
from recognition.baselines.mkl.classifiers import (
    Classifier,
    distinct_photos,
    fit_classifier,
    later_branches,
    tasks,
    train_rows,
)
from recognition.baselines.mkl.descriptors import SIZES
from recognition.baselines.mkl.kernels import chi_squared
from recognition.baselines.mkl.svm import Svm
from recognition.baselines.mkl.words import Codebooks, learn_codebooks, word_counts
from recognition.data.dataset import DATA, Dataset, Items, Photos
from recognition.models.base import Model

# Six kernels over this many photos take 600 MB, and training holds three such arrays.
MAX_TRAIN_PHOTOS = 5_000
# Web photos serve every restaurant with their dish, so the limit on photos does not bound these.
MAX_RESTAURANTS = 500
ADVICE = "use a smaller release, or `train.model: default`"
PHOTO_CHUNK = 512
UNKNOWN_LOGIT = -10_000.0


class Mkl(Model):
    """A photo's code has a logit for each name of each classifier, and an item's code is its column there."""

    @classmethod
    def train(cls, dataset: Dataset, seed: int) -> Self:
        rows = distinct_photos(train_rows(dataset))
        _require_suitable(dataset, len(rows))
        all_tasks = list(islice(tasks(dataset), MAX_RESTAURANTS + 2))
        if len(all_tasks) - 1 > MAX_RESTAURANTS:
            raise UserError(
                f"mkl trains a classifier a restaurant, and takes at most {MAX_RESTAURANTS:,}; {ADVICE}"
            )
        photos = dataset.photos(rows)
        codebooks = learn_codebooks(photos, seed)
        counts = word_counts(photos, codebooks, segmented=False)
        validation = dataset.photos(distinct_photos(dataset.rows("validation")))
        # Validation stands in for the test photos, so it is segmented as they are.
        validation_distances = chi_squared(word_counts(validation, codebooks, segmented=True), counts)
        distances = chi_squared(counts, counts)
        summary = (
            f"It knows {len(all_tasks[0].names):,} dish names from {len(rows):,} photos; others rank last. "
            f"Restaurants with a classifier of their own: {len(all_tasks) - 1:,}."
        )
        weights = {"counts": counts} | {f"codebook.{name}": words for name, words in codebooks.items()}
        model = cls(weights, {"summary": summary, "classifiers": [], "branches": later_branches(dataset)})
        with progress("mkl-classifiers", len(all_tasks)) as advance:
            for task in all_tasks:
                model._add(fit_classifier(task, distances, validation_distances))
                advance(1)
        return model

    @property
    def codebooks(self) -> Codebooks:
        return {name: self.weights[f"codebook.{name}"] for name in SIZES}

    @cached_property
    def classifiers(self) -> list[Classifier]:
        """The one over all dishes comes first."""
        return [
            Classifier(
                **settings,
                photos=self.weights[f"{number}.photos"],
                mean_distances=self.weights[f"{number}.mean_distances"],
                svm=Svm(**{name: self.weights[f"{number}.{name}"] for name in Svm.__annotations__}),
            )
            for number, settings in enumerate(self.details["classifiers"])
        ]

    def encode_photos(self, photos: Photos) -> np.ndarray:
        counts = word_counts(photos, self.codebooks, segmented=True)
        codes = np.full((counts.shape[1], len(self._columns) + 1), UNKNOWN_LOGIT, np.float32)
        for start in range(0, len(codes), PHOTO_CHUNK):
            chunk = slice(start, start + PHOTO_CHUNK)
            codes[chunk, :-1] = self._logits(chi_squared(counts[:, chunk], self.weights["counts"]))
        return codes

    def encode_items(self, items: Items) -> np.ndarray:
        columns, unknown = self._columns, len(self._columns)
        branches = self.details.get("branches", {})
        places = (branches.get(place, place) for place in items.rows["restaurant_id"])
        keys = zip(places, items.rows["name_key"], strict=True)
        codes = np.array([columns.get(key, columns.get((None, key[1]), unknown)) for key in keys], int)
        return codes[:, None]

    def refusal(self, item_codes: np.ndarray) -> str | None:
        if len(item_codes) and (item_codes == len(self._columns)).all():
            return (
                "the mkl model knows only the dishes it was trained on, and this menu has none of them; "
                "`train.model: default` ranks any name"
            )
        return None

    def score(self, photo_codes: np.ndarray, item_codes: np.ndarray) -> np.ndarray:
        return photo_codes[:, item_codes[:, 0]]

    @cached_property
    def _columns(self) -> dict[tuple[str | None, str], int]:
        keys = ((each.restaurant_id, name) for each in self.classifiers for name in each.names)
        return {key: column for column, key in enumerate(keys)}

    def _logits(self, distances: np.ndarray) -> np.ndarray:
        everything, *restaurants = self.classifiers
        parts = [everything.log_probabilities(distances)]
        for restaurant in restaurants:
            # The same for a whole menu, so it matters only when several restaurants are ranked together.
            menu = parts[0][:, [self._columns[None, name] for name in restaurant.names]]
            parts.append(restaurant.log_probabilities(distances) + logsumexp(menu, axis=1, keepdims=True))
        return np.hstack(parts)

    def _add(self, classifier: Classifier) -> None:
        settings = vars(classifier) | vars(classifier.svm)
        del settings["svm"]
        number = len(self.details["classifiers"])
        for name in ("photos", "mean_distances", *vars(classifier.svm)):
            self.weights[f"{number}.{name}"] = settings.pop(name)
        self.details["classifiers"].append(settings)


def _require_suitable(dataset: Dataset, train_photos: int) -> None:
    unit = dataset.release.manifest["split_by"]
    if dataset.main_config == DATA and unit not in ("photo", "origin"):
        raise UserError(
            f"mkl needs training photos of each dish it names, which a split by {unit} holds back; "
            "set `split.by: photo` or `origin` in params.yaml"
        )
    if not train_photos:
        raise UserError("mkl has no photo to learn from: the audit flagged all of the train split")
    if train_photos > MAX_TRAIN_PHOTOS:
        raise UserError(
            f"mkl compares every pair of training photos, so it takes at most {MAX_TRAIN_PHOTOS:,}, "
            f"not {train_photos:,}; {ADVICE}"
        )
