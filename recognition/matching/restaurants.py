"""Matching some restaurants' photos to their menus, a restaurant at a time."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from recognition.data.dataset import Items, Photos
from recognition.data.menu_text import distinct_labels, text_vectors
from recognition.food import not_food_probability
from recognition.matching.captions import similarity, telling_captions, word_overlap
from recognition.matching.weighing import SURE, Evidence, dish_probabilities
from recognition.models.base import Model

EmbedTexts = Callable[[list[str]], np.ndarray]


def match_photos(model: Model, photos: Photos, items: Items, embed_texts: EmbedTexts) -> pd.DataFrame:
    """The photos' rows, in order, each with its proposal. `items` has their restaurants' whole menus."""
    rows = photos.rows.reset_index(drop=True)
    rows["not_food"] = not_food_probability(photos.embeddings, photos.encoder)
    proposals = pd.concat(_proposals(model, replace(photos, rows=rows), items, embed_texts))
    rows = pd.concat([rows.drop(columns=proposals.columns, errors="ignore"), proposals], axis=1)
    return rows.assign(sure=rows["score"] >= SURE)


def _proposals(model: Model, photos: Photos, items: Items, embed_texts: EmbedTexts) -> Iterator[pd.DataFrame]:
    rows, menus = photos.rows, items.rows.groupby("restaurant_id").indices
    places = rows.groupby("restaurant_id").indices
    captions = pd.concat(telling_captions(rows.iloc[own]) for own in places.values()).sort_index()
    texts = pd.Index(captions[(captions != "") & rows["restaurant_id"].isin(list(menus))].unique())
    caption_vectors = embed_texts(texts.tolist()) if len(texts) else items.embeddings[:0]
    captioned = texts.get_indexer(captions)
    photo_codes = model.encode_photos(photos)
    item_codes = model.encode_items(items) if menus else np.empty(0)
    is_pictured = np.isin(np.arange(len(items.rows)), items.example_pairs(1).query("~is_web")["item"])

    for restaurant, own in places.items():
        here, menu = rows.iloc[own], menus.get(restaurant, np.empty(0, int))
        dishes, shares = items.rows.iloc[menu], np.ones((len(own), 1))
        if len(menu):
            said, has = word_overlap(here, dishes), captioned[own] >= 0
            alike = similarity(caption_vectors[captioned[own][has]], items.embeddings[menu])
            said[has] = np.maximum(said[has], alike)
            logits = model.score(photo_codes[own], item_codes[menu])
            evidence = Evidence(
                logits,
                model.off_menu_logit(photo_codes[own], logits),
                here["not_food"].to_numpy(),
                said,
                photos.embeddings[own],
                text_vectors(items, menu),
                is_pictured[menu],
            )
            shares = dish_probabilities(evidence)
        yield _described(shares, here["not_food"], dishes)


def _described(shares: np.ndarray, not_food: pd.Series, dishes: pd.DataFrame) -> pd.DataFrame:
    """The two likeliest dishes, and the probability of none as its two kinds."""
    ids, names = (np.append(each, [None, None]) for each in (dishes["dish_id"], distinct_labels(dishes)))
    padded = np.column_stack([shares[:, :-1], np.zeros((len(shares), 2))])
    order = np.argsort(-padded, axis=1, kind="stable")[:, :2]
    (first, second), scores = order.T, np.take_along_axis(padded, order, 1)
    return pd.DataFrame(
        {
            "dish_id": ids[first],
            "dish_name": names[first],
            "score": scores[:, 0],
            "runner_up_id": ids[second],
            "runner_up_name": names[second],
            "runner_up_score": scores[:, 1],
            "not_food": shares[:, -1] * not_food,
            "off_menu": shares[:, -1] * (1 - not_food),
        },
        not_food.index,
    ).round(6)
