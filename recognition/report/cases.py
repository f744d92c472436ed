"""Test photos ranked on their own menus: the cases worth a look, and each restaurant's confusions."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from recognition.data.dataset import Dataset
from recognition.data.menu_text import distinct_labels
from recognition.evaluation.ranking import TIE
from recognition.evaluation.scoring import own_menu_scores
from recognition.models.base import Model

MAX_RESTAURANTS = 12
MAX_PHOTOS = 1_000  # Of one restaurant.
MAX_ROWS, MAX_COLUMNS = 12, 16
CASES, GUESSES = 12, 5


@dataclass(frozen=True)
class RankedName:
    rank: int
    name: str
    probability: float
    is_right: bool


@dataclass(frozen=True)
class Case:
    photo_id: str
    dish_name: str
    restaurant_name: str
    guesses: list[RankedName]


@dataclass(frozen=True)
class Confusion:
    """`counts` has a row for each dish and a column for each answer. `others` counts the answers left out."""

    counts: pd.DataFrame
    others: pd.Series
    dishes: int


class ScoredMenu:
    def __init__(self, photos: pd.DataFrame, dishes: pd.DataFrame, logits: np.ndarray) -> None:
        self.restaurant_name = photos["restaurant_name"].astype("str").fillna("").iloc[0]
        self.photo_ids, self.names = photos["photo_id"].to_numpy(), distinct_labels(dishes).to_numpy()
        position_of = pd.Series(np.arange(len(dishes)), dishes["name_key"].to_numpy())
        self.right = position_of[~position_of.index.duplicated()][photos["name_key"]].to_numpy()
        self.logits = np.nan_to_num(np.array(logits, np.float32))
        # As in the metrics, a tie counts against the model.
        self.logits[np.arange(len(photos)), self.right] -= TIE
        self.answers = self.logits.argmax(axis=1)
        self.is_right = self.answers == self.right
        self.normalisers = np.logaddexp.reduce(self.logits, axis=1)

    def case(self, photo: int) -> Case:
        """The first few guesses, and the right dish wherever it falls."""
        right, order = self.right[photo], np.argsort(-self.logits[photo], kind="stable")
        last = max(GUESSES - 1, int(np.flatnonzero(order == right)[0]))
        probabilities = np.exp(self.logits[photo] - self.normalisers[photo])
        guesses = [
            RankedName(
                rank + 1, self.names[order[rank]], float(probabilities[order[rank]]), order[rank] == right
            )
            for rank in (*range(GUESSES - 1), last)
            if rank < len(order)
        ]
        return Case(self.photo_ids[photo], self.names[right], self.restaurant_name, guesses)

    def confusion(self) -> Confusion:
        """Of the dishes with the most mistakes. Their own columns come first, which makes a diagonal."""
        mistakes = pd.Series(~self.is_right).groupby(self.right).sum()
        rows = mistakes.nlargest(MAX_ROWS).index
        shown = np.isin(self.right, rows)
        answers = pd.Series(self.answers[shown]).value_counts().index
        columns = rows.append(answers.difference(rows, sort=False))[:MAX_COLUMNS]
        everything = pd.crosstab(self.right[shown], self.answers[shown]).loc[rows]
        counts = everything.reindex(columns=columns, fill_value=0)
        others = everything.sum(axis=1) - counts.sum(axis=1)
        return Confusion(
            pd.DataFrame(counts.to_numpy(), self.names[rows], self.names[columns]), others, len(mistakes)
        )


def scored_menus(model: Model, dataset: Dataset, rows: pd.DataFrame) -> list[ScoredMenu]:
    """Of the restaurants with the most photos. Web photos, which have none, are ranked on their names."""
    if rows.empty:
        return []
    if rows["restaurant_id"].isna().all():
        rows, names = rows.head(MAX_PHOTOS), dataset.names()
        names = names[names["name_key"].isin(rows["name_key"])]
        codes = model.encode_photos(dataset.photos(rows)), model.encode_items(dataset.items(names))
        menus = [ScoredMenu(rows.assign(restaurant_name="Web photos"), names, model.score(*codes))]
    else:
        choices = dataset.release.dishes.groupby("restaurant_id").size()
        rows = rows[rows["restaurant_id"].map(choices) > 1]
        largest = rows.groupby("restaurant_id").size().nlargest(MAX_RESTAURANTS).index
        # Rows are in the order of their hashes, so the first are a fair sample.
        rows = rows[rows["restaurant_id"].isin(largest)].groupby("restaurant_id").head(MAX_PHOTOS)
        menus = [ScoredMenu(*each) for each in own_menu_scores(model, dataset, rows.reset_index(drop=True))]
    return sorted((menu for menu in menus if len(menu.names) > 1), key=lambda menu: menu.is_right.mean())


def surest_cases(menus: list[ScoredMenu], right: bool) -> list[Case]:
    """The right or the wrong answers that the model was surest of, taking each dish in turn."""
    if not menus:
        return []
    photos = pd.concat(
        pd.DataFrame(
            {"menu": number, "dish": menu.right, "sure": menu.logits.max(axis=1) - menu.normalisers}
        )[menu.is_right == right]
        for number, menu in enumerate(menus)
    ).sort_values("sure", ascending=False, kind="stable")
    photos["turn"] = photos.groupby(["menu", "dish"]).cumcount().to_numpy()
    chosen = photos.sort_values("turn", kind="stable").head(CASES)
    return [menus[number].case(photo) for photo, number in zip(chosen.index, chosen["menu"], strict=True)]
