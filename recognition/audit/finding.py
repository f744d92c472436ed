"""The `audit` stage: photos that are not food, and photos filed under the wrong dish."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from curation.decisions.confirmed import confirmed_photos
from curation.release.reader import split_rows
from menuset.console import progress, say
from menuset.files.atomic import atomic_file
from menuset.files.sheets import escape_formula
from menuset.ids import make_id
from menuset.tables import to_arrow
from recognition.audit.sparse_menu import MAX_PHOTOS, SparseMenu
from recognition.audit.vectors_on_disk import Vectors, vectors_on_disk
from recognition.data.chains import first_branches
from recognition.data.dataset import Dataset, is_train
from recognition.data.embeddings import NAMES, PHOTOS, held_photos
from recognition.data.menu_text import distinct_labels
from recognition.encoder.base import LOGIT_SCALE, unit_rows
from recognition.evaluation.ranking import chunks
from recognition.food import CHUNK as FOOD_CHUNK
from recognition.food import not_food_probability

FINDINGS = NOT_FOOD, WRONG_DISH = "not_food", "wrong_dish"
SCHEMA = pa.schema(
    dict.fromkeys(["photo_id", "dish_id", "split", "few_photos_split", "finding"], pa.string())
    | dict.fromkeys(
        ["dish_name", "probable_dish", "probable_dish_id", "restaurant_name", "source"], pa.string()
    )
    | {"confidence": pa.float64()}
)
PHOTO_COLUMNS = [
    *("photo_id", "dish_id", "split", "few_photos_split", "dish_name", "restaurant_name", "source"),
    *("name_key", "restaurant_id"),
]

# A dish's score for a photo, in log odds, adds the cosine to its name and the cosine to its other photos.
NAME_WEIGHT = 0.6 * LOGIT_SCALE
PHOTO_WEIGHT = 20.0
# A cosine between centred embeddings that says nothing either way, as for a dish with no photos.
NEUTRAL = 0.3
# A rival counts in full only where the dish's other photos prefer their own dish by this much.
USUAL_LEAD = 2.0
# A cosine that a name reaches with photos of its dish, and that "house special" reaches with none.
DESCRIBES = 0.135
# A photo that fits no dish this well is likelier not to be food, by at most MAX_DOUBT.
FITS, MAX_DOUBT = 8.0, 5.0
# Web photos have no menu, so they meet this many names, which keeps the time linear.
WEB_MENU = 2_048
ROUNDING = 1e-6  # What is left of a vector less itself.
CHUNK = 1_024


def audit_dataset(dataset: Dataset, reports: Path) -> None:
    dataset.require_photos()
    rows = held_photos(dataset.release)[PHOTO_COLUMNS]
    rows = rows.sort_values(["photo_id", "name_key", "dish_id"], ignore_index=True)
    with vectors_on_disk(dataset, PHOTOS, "photo_id", rows["photo_id"]) as vectors:
        finds = flag_photos(dataset, rows, vectors)
    kept = list(confirmed_photos(dataset.workspace))
    finds = finds[~finds["photo_id"].isin(kept) & ~finds["source"].isin(kept)]
    with atomic_file(reports / "audit.parquet") as scratch:
        pq.write_table(to_arrow(finds, SCHEMA), scratch)
    with atomic_file(reports / "audit.csv") as scratch:
        # The mark makes a spreadsheet read the names as UTF-8.
        _as_overrides(finds).to_csv(scratch, index=False, lineterminator="\n", encoding="utf-8-sig")
    found = split_rows(finds.astype({"few_photos_split": "str"}))
    counts = {
        split: [len(photos), *((found.get(split, finds[:0])["finding"] == kind).sum() for kind in FINDINGS)]
        for split, photos in split_rows(rows[["split", "few_photos_split"]]).items()
    }
    if counts:
        print(pd.DataFrame.from_dict(counts, "index", columns=["photos", *FINDINGS]).to_string(), flush=True)
    say(
        f"Wrote the finds to {reports / 'audit.csv'}. Training leaves out those in a train split. "
        "Paste a line into overrides.csv to move or drop the photo, or with `keep` to clear the find."
    )


def flag_photos(dataset: Dataset, rows: pd.DataFrame, vectors: Vectors) -> pd.DataFrame:
    """The finds among these photos, surest first. Train photos are judged as if there were no others."""
    rows = dataset.with_chains(rows.reset_index(drop=True))
    parts = (vectors[chunk] for chunk in chunks(np.arange(len(rows)), FOOD_CHUNK))
    rows["not_food"] = np.concatenate([[], *(not_food_probability(part, dataset.encoder) for part in parts)])
    dishes = dataset.pictured_dishes.sort_values("dish_id")
    dishes, in_train = dishes.assign(name=distinct_labels(dishes)), is_train(rows)
    finds = [SCHEMA.empty_table().to_pandas()]
    with (
        vectors_on_disk(dataset, NAMES, "name_key", dataset.spellings.index) as names,
        progress("audit", len(rows)) as advance,
    ):
        for among_train in (True, False):
            known = rows[in_train].assign(judged=True) if among_train else rows.assign(judged=~in_train)
            centre = _centre(vectors, known.index.to_numpy())
            for photos, spellings in _menus(known, dishes):
                menu = AuditedMenu(
                    names[dataset.spellings.index.get_indexer(spellings.index)],
                    vectors[photos.index.to_numpy()],
                    spellings.index.get_indexer(photos["name_key"]),
                    centre,
                )
                for chunk in chunks(np.flatnonzero(photos["judged"]), CHUNK):
                    finds.append(_finds(photos.iloc[chunk], spellings, *menu.judge(chunk)))
                    advance(len(chunk))
    found = pd.concat(finds).sort_values(
        ["confidence", "photo_id", "dish_id"], ascending=[False, True, True], ignore_index=True
    )
    return found.assign(probable_dish_id=_probable_ids(found, dishes))


def _probable_ids(finds: pd.DataFrame, dishes: pd.DataFrame) -> pd.Series:
    """The id of each probable dish, on the menu that has the photo."""
    owners = finds["dish_id"].map(dishes.set_index("dish_id")["restaurant_id"])
    listed = dishes[dishes["restaurant_id"].isin(owners.dropna().tolist())][
        ["restaurant_id", "name", "dish_id"]
    ]
    ids = {(restaurant, name): dish_id for restaurant, name, dish_id in listed.to_numpy()}
    return pd.Series(map(ids.get, zip(owners, finds["probable_dish"], strict=True)), finds.index, dtype="str")


class AuditedMenu:
    """Some dishes and their photos. `filed` holds the position of each photo's dish."""

    def __init__(self, names: np.ndarray, vectors: np.ndarray, filed: np.ndarray, centre: np.ndarray) -> None:
        self.names, self.vectors, self.filed, self.centre = names.astype(np.float32), vectors, filed, centre
        self.counts = np.bincount(filed, minlength=len(names)).astype(np.float32)
        self.sums, self.centred_sums = np.zeros_like(self.names), np.zeros_like(self.names)
        for chunk in chunks(np.arange(len(filed)), CHUNK):
            plain, centred = self._views(chunk)
            dishes, positions = np.unique(filed[chunk], return_inverse=True)
            members = (positions == np.arange(len(dishes))[:, None]).astype(np.float32)
            self.sums[dishes] += members @ plain
            self.centred_sums[dishes] += members @ centred
        self.sparse = SparseMenu(self.names, self.sums, self.counts)
        self.prototypes = unit_rows(self.centred_sums, ROUNDING)
        self.own_scores = np.concatenate(
            [self._own_scores(each) for each in chunks(np.arange(len(filed)), CHUNK)]
        )
        self.own_totals = np.bincount(filed, self.own_scores, len(names))

    def judge(self, photos: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each photo: its best score, the log odds that it shows another dish, and the likeliest one."""
        plain, centred = self._views(photos)
        filed, own = self.filed[photos], self.own_scores[photos]
        leads = self._scores(plain, centred) - own[:, None]
        leads[np.arange(len(photos)), filed] = -np.inf
        best_lead = leads.max(axis=1)
        odds, rival = np.full(len(photos), -np.inf), np.zeros(len(photos), int)
        is_sparse = self.counts[filed] <= MAX_PHOTOS
        odds[is_sparse], rival[is_sparse] = self.sparse.judge(plain[is_sparse], filed[is_sparse])
        suspects = (best_lead > 0) & ~is_sparse
        if suspects.any():
            # What the dish's other photos share is no evidence against this one, whatever the name.
            dish, leads = filed[suspects], leads[suspects]
            others = self.counts[dish][:, None] - 1
            usual = self._scores(
                (self.sums[dish] - plain[suspects]) / others,
                (self.centred_sums[dish] - centred[suspects]) / others,
            )
            usual -= (self.own_totals[dish] - own[suspects])[:, None] / others
            leads -= np.maximum(usual + USUAL_LEAD, 0)
            odds[suspects] = np.logaddexp.reduce(leads, axis=1) - np.log(len(self.names) - 1)
            rival[suspects] = leads.argmax(axis=1)
        return own + np.maximum(best_lead, 0), odds, rival

    def _views(self, photos: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        plain = self.vectors[photos].astype(np.float32)
        return plain, unit_rows(plain - self.centre, ROUNDING)

    def _scores(self, plain: np.ndarray, centred: np.ndarray) -> np.ndarray:
        return _score(plain @ self.names.T, centred @ self.prototypes.T, self.counts)

    def _own_scores(self, photos: np.ndarray) -> np.ndarray:
        """Each photo's score for the dish that it is filed under, leaving the photo itself out."""
        (plain, centred), filed = self._views(photos), self.filed[photos]
        likeness = (centred * unit_rows(self.centred_sums[filed] - centred, ROUNDING)).sum(axis=1)
        to_name, others = (plain * self.names[filed]).sum(axis=1), self.counts[filed] - 1
        # A name that does not describe the dish's other photos does not count against this one.
        usual = ((self.sums[filed] * self.names[filed]).sum(axis=1) - to_name) / np.maximum(others, 1)
        allowance = np.maximum(DESCRIBES - usual, 0) * (others > 0)
        return _score(to_name + allowance, likeness, others)


def _score(to_name: np.ndarray, to_photos: np.ndarray, photo_count: np.ndarray) -> np.ndarray:
    return NAME_WEIGHT * to_name + PHOTO_WEIGHT * photo_count / (photo_count + 2) * (to_photos - NEUTRAL)


def _menus(photos: pd.DataFrame, dishes: pd.DataFrame) -> Iterator[tuple[pd.DataFrame, pd.Series]]:
    """Photos that are judged together, and the names that they may show, by `name_key`."""
    is_web = photos["restaurant_id"].isna()
    served = dishes[["restaurant_id", "name_key", "name"]]
    if is_web.any():
        web = photos[is_web].rename(columns={"dish_name": "name"})
        names = pd.concat([served, web[served.columns]]).drop_duplicates("name_key")
        shuffled = names["name_key"].map(make_id).rank().to_numpy(int)
        names["restaurant_id"] = [f"web {part}" for part in shuffled % -(-len(names) // WEB_MENU)]
        part_of = photos["name_key"].map(names.set_index("name_key")["restaurant_id"])
        photos = photos.assign(restaurant_id=photos["restaurant_id"].mask(is_web, part_of))
        served = pd.concat([served, names])
    served = served.drop_duplicates(["restaurant_id", "name_key"])
    spellings, dishes_of = served.set_index("name_key")["name"], served.groupby("restaurant_id").indices
    places = photos["restaurant_id"].map(first_branches(dishes)).astype("str").fillna(photos["restaurant_id"])
    chained = dishes.dropna(subset="chain_dish_id")
    chained_of, photos_of = chained.groupby("restaurant_id").indices, photos.groupby("chain_dish_id").indices
    for restaurant, own in photos.groupby(places):
        if not own["judged"].any():
            continue
        if restaurant in chained_of:
            own = _with_chain_photos(own, chained.iloc[chained_of[restaurant]], photos, photos_of)
        yield own, spellings.iloc[dishes_of[restaurant]]


def _with_chain_photos(
    own: pd.DataFrame, chained: pd.DataFrame, photos: pd.DataFrame, photos_of: Mapping[Any, Any]
) -> pd.DataFrame:
    """A branch's photos, and as witnesses those of its dishes that are stored under other branches."""
    name_keys = chained.groupby("chain_dish_id")["name_key"].first()
    shared = photos.iloc[[row for dish in name_keys.index for row in photos_of.get(dish, ())]]
    shared = shared[~shared.index.isin(own.index)]
    return pd.concat([own, shared.assign(name_key=shared["chain_dish_id"].map(name_keys), judged=False)])


def _finds(
    photos: pd.DataFrame, spellings: pd.Series, best: np.ndarray, wrong: np.ndarray, rival: np.ndarray
) -> pd.DataFrame | None:
    probability = photos["not_food"].to_numpy(float).clip(1e-6, 1 - 1e-6)
    not_food = np.log(probability / (1 - probability)) + (FITS - best).clip(-MAX_DOUBT, MAX_DOUBT)
    odds = np.where(not_food > 0, not_food, wrong)
    if not (found := odds > 0).any():
        return None
    return photos[found].assign(
        finding=np.where(not_food > 0, NOT_FOOD, WRONG_DISH)[found],
        probable_dish=spellings.iloc[rival[found]].mask(not_food[found] > 0).array,
        probable_dish_id=None,
        confidence=(1 / (1 + np.exp(-odds[found]))).round(6),
    )[SCHEMA.names]


def _as_overrides(finds: pd.DataFrame) -> pd.DataFrame:
    """The details share one cell, since `overrides.csv` refuses a line that is wider than its header."""
    notes = [
        f"{find.dish_name} ({find.restaurant_name or 'web'}, {find.split}): "
        f"probably {find.probable_dish or 'not food'}, {find.confidence:.0%}. {find.source}"
        for find in finds.fillna("").itertuples()
    ]
    targets = finds["probable_dish_id"].fillna("")
    actions = np.where(targets == "", "drop", "move")
    return pd.DataFrame(
        {
            "id": finds["photo_id"],
            "action": actions,
            "to": targets.map(escape_formula),
            "note": list(map(escape_formula, notes)),
        }
    )


def _centre(vectors: Vectors, photos: np.ndarray) -> np.ndarray:
    """What all photos share. It is shrunk, since the mean of a few photos is mostly those photos."""
    total = vectors[photos[:0]].sum(axis=0, dtype=np.float32)
    for chunk in chunks(photos, CHUNK):
        total += vectors[chunk].sum(axis=0, dtype=np.float32)
    return total / (len(photos) + 10)
