"""The untrained default model on real menus, by language, and how often it wrongly refuses a photo.

Usage: python benchmarks/real_menus.py PICTURED [base|large]
PICTURED holds items.csv: restaurant, language, section, dish, description and photo. The restaurants at odd
places in sorted order are held out. Vectors are kept in MENUSET_CACHE, or under datasets/ here.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from crawler.names import name_key
from crawler.store.packs import photo_id_of
from menuset.compute.cached_map import Computation, cached_map
from menuset.workspace import Workspace
from recognition.data.dataset import Items, Photos
from recognition.data.embeddings import to_matrix, vector_schema
from recognition.encoder import chosen_encoder
from recognition.encoder.base import Encoder
from recognition.food import not_food_probability
from recognition.models.default import Default
from recognition.models.zero_shot import ZeroShot
from recognition.prediction.candidates import Candidates, HeldShard, Ranker
from recognition.prediction.texts import TextEmbedder

HERE = Workspace()
DRAWS = 6


def embedded(paths: list[Path], encoder: Encoder) -> np.ndarray:
    files = {photo_id_of(path.read_bytes()): path for path in paths}

    def compute(contents: list[bytes]) -> list[dict[str, np.ndarray]]:
        return [{"embedding": row} for row in encoder.embed_photos(contents).astype(np.float16)]

    schema = vector_schema(encoder.dimensions)
    work = Computation("embed-photos", encoder.version, schema, compute, True, by_version_only=True)
    table = cached_map(HERE.cache, work, files, lambda ids: [HeldShard([key], [files[key]]) for key in ids])
    order = pd.Index(table["photo_id"].to_pylist()).get_indexer([photo_id_of(p.read_bytes()) for p in paths])
    return to_matrix(table)[order]


def places(logits: np.ndarray, right: np.ndarray) -> np.ndarray:
    """From 1. Ties count against the right dish."""
    return (logits >= logits[np.arange(len(right)), right][:, None] - 1e-4).sum(axis=1)


def typed_menu(rows: pd.DataFrame, encoder: Encoder) -> tuple[pd.DataFrame, Items, np.ndarray]:
    """The rows that have a photo, the menu, and each photo's place on it."""
    rows = rows.assign(name=rows["dish"], name_key=rows["dish"].map(name_key), restaurant_id="one")
    rows["dish_id"] = rows["name_key"] + "/" + rows["section"].fillna("")
    dishes, shown = rows.drop_duplicates("dish_id"), rows.dropna(subset="photo").reset_index(drop=True)
    texts = TextEmbedder(encoder)
    items = Items.of_texts(dishes, lambda each: texts.cached(each, HERE.cache), encoder=encoder)
    return shown, items, pd.Index(dishes["dish_id"]).get_indexer(shown["dish_id"])


def measure_menu(rows: pd.DataFrame, folder: Path, encoder: Encoder) -> tuple[pd.DataFrame, pd.DataFrame]:
    shown, items, right = typed_menu(rows, encoder)
    dishes, model = items.rows, Default()
    vectors = embedded([folder / photo for photo in shown["photo"]], encoder)
    codes = model.encode_items(items)

    def answers(kept: np.ndarray, photos: np.ndarray) -> list[str]:
        ranker = Ranker(
            Candidates.of(model, dishes.assign(restaurant=None)[kept], items.take(np.flatnonzero(kept))),
            "menu",
        )
        return [ranker.rank(None, vector, 1).answer for vector in photos]

    everything, place = np.ones(len(dishes), bool), places(model.score(vectors, codes), right)
    other_section = dishes["section"].to_numpy() != shown["section"].to_numpy()[:, None]
    logits = model.score(vectors, codes)
    alone = shown[["restaurant", "language"]].assign(
        top1=place == 1,
        top5=place <= 5,
        names_alone=places(ZeroShot().score(vectors, items.embeddings), right) == 1,
        confidence=np.exp(logits.max(axis=1) - np.logaddexp.reduce(logits, axis=1)),
        refused=np.array(answers(everything, vectors)) != "dish",
        not_food=not_food_probability(vectors, encoder) > 0.5,
        refused_without_its_section=[
            answers(kept, vector[None]) != ["dish"] if kept.any() and pd.notna(section) else np.nan
            for kept, vector, section in zip(other_section, vectors, shown["section"], strict=True)
        ],
    )

    draws, rng = [], np.random.default_rng(0)
    for _ in range(DRAWS):
        is_known = (rng.random(len(dishes)) < 0.6)[right]
        known = shown[is_known].assign(origin="restaurant").reset_index(drop=True)
        examples = Photos(known, vectors[is_known], lambda _: [], encoder=encoder)
        with_examples = model.encode_items(replace(items, examples=examples))
        unpictured = np.where(np.isin(np.arange(len(dishes)), right[is_known]), -np.inf, 0)
        asked, answer = vectors[~is_known], right[~is_known]
        draws.append(
            shown.loc[~is_known, ["restaurant", "language"]].assign(
                whole_menu=places(model.score(asked, with_examples), answer) == 1,
                among_unpictured=places(model.score(asked, with_examples) + unpictured, answer) == 1,
                among_unpictured_by_text=places(model.score(asked, codes) + unpictured, answer) == 1,
            )
        )
    return alone, pd.concat(draws)


def main() -> None:
    folder, encoder = Path(sys.argv[1]), chosen_encoder(HERE, "".join(sys.argv[2:]) or "base")
    HERE.cache.mkdir(parents=True, exist_ok=True)
    items = pd.read_csv(folder / "items.csv", dtype="str")
    held_out = sorted(items["restaurant"].unique())[1::2]
    menus = [measure_menu(rows, folder, encoder) for _, rows in items.groupby("restaurant")]
    titles = "From the menu's text alone", "With photos of 60% of the other dishes"
    for title, parts in zip(titles, zip(*menus, strict=True), strict=True):
        rows = pd.concat(parts, ignore_index=True)
        half = np.where(rows["restaurant"].isin(held_out), "held out", "tuned")
        english = np.where(rows["language"] == "en", "English", "others")
        figures = rows.drop(columns=["restaurant", "language"]).astype(float)
        groups = [
            figures.groupby(key) for key in (np.full(len(rows), "all"), half, english, rows["language"])
        ]
        table = pd.concat([group.mean().assign(photos=group.size()) for group in groups])
        print(f"{title}\n{table.to_string(float_format='{:.3f}'.format)}\n")


if __name__ == "__main__":
    main()
