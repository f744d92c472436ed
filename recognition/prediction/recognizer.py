"""The Python API."""

import hashlib
from functools import cached_property
from os import PathLike
from pathlib import Path
from threading import Condition, Lock

import numpy as np
import pandas as pd
from cachetools import LRUCache, cached

from crawler.regions.geo import Point
from curation.release.reader import MANIFEST, Release
from menuset.errors import UserError
from menuset.workspace import Workspace
from recognition.data.dataset import Dataset, Items
from recognition.data.pictured import default_restaurants
from recognition.encoder import chosen_encoder
from recognition.food import PROMPTS, prompt_vectors
from recognition.general import GENERAL_NAMES
from recognition.models.default import Default
from recognition.models.storage import load_model, trained_on
from recognition.prediction.answers import Plate, Prediction
from recognition.prediction.candidates import AnyRanker, Ranker
from recognition.prediction.menu_file import dishes_in
from recognition.prediction.metadata import PhotoMetadata, photo_metadata
from recognition.prediction.photo_input import PhotoInput, read_photo
from recognition.prediction.plates import find_plates
from recognition.prediction.rankers import NoPlaces, PlaceRankers, place_rankers, typed_ranker, typed_rows
from recognition.prediction.texts import TextEmbedder
from recognition.prediction.typed_menu import Dish, Menu, dishes_of

DEFAULT_TOP = 10
MENUS_KEPT = 16


class Recognizer:
    """Names dishes with a workspace's model and release. One can serve several threads."""

    def __init__(
        self,
        workspace: str | PathLike[str] = ".",
        release: str | PathLike[str] | None = None,
        encoder: str | None = None,
    ) -> None:
        self.workspace = Workspace(workspace)
        if not self.workspace.root.is_dir():
            raise UserError(f"{self.workspace.root} is not a folder")
        if release is None and (self.workspace.release / MANIFEST).exists():
            release = self.workspace.release
        self.encoder = chosen_encoder(self.workspace, encoder)
        self.dataset: Dataset | None = None
        if release is not None:
            self.dataset = Dataset(self.workspace, Release(Path(release)), self.encoder)
        self.model_folder = self.workspace.model
        self.model = (
            load_model(self.workspace, self.model_folder, self.encoder)
            if self.model_folder.exists()
            else Default()
        )
        self.texts = TextEmbedder(self.encoder)
        self._disk_cache_lock, self._encoder_lock = Lock(), Lock()
        self._typed = cached(LRUCache(MENUS_KEPT), condition=Condition())(self._typed_ranker)

    @cached_property
    def version(self) -> str:
        """Changes with the encoder, the model or the release."""
        digest = hashlib.sha256(f"{self.encoder.version} {PROMPTS} {GENERAL_NAMES}".encode())
        files = sorted(self.model_folder.glob("*.*"))
        if self.dataset:
            digest.update(f"{self.dataset.release_id} {self.dataset.is_embedded}".encode())
            files += [self.dataset.release.folder / f"{name}.parquet" for name in ("restaurants", "dishes")]
        for path in files:
            digest.update(path.read_bytes())
        return digest.hexdigest()[:16]

    @property
    def caveat(self) -> str | None:
        """Why the answers may be worse than they could be, if so."""
        if not self.model_folder.exists():
            return f"There is no model in {self.model_folder}, so this uses the encoder untrained."
        if self.dataset and trained_on(self.model_folder) != self.dataset.release_id:
            command = self.dataset.command("train")
            return f"{self.model_folder} was trained on another release; {command} fits it to this one."
        return None

    def predict(
        self,
        photo: PhotoInput,
        *,
        menu: Menu | None = None,
        restaurant: str | None = None,
        at: Point | None = None,
        top: int | None = DEFAULT_TOP,
    ) -> Prediction:
        """Rank a menu, a restaurant's dishes, or those near `at` or the photo's GPS. `top=None` gives all."""
        content = read_photo(photo)
        embedding = self.embed(content)
        return self.predict_embedded(content, embedding, menu=menu, restaurant=restaurant, at=at, top=top)

    def embed(self, content: PhotoInput) -> np.ndarray:
        """A vector to keep for `predict_embedded`. Half precision, as in a release's embeddings."""
        content = read_photo(content)
        with self._encoder_lock:
            self.encoder.load_for_photos()
            prompt_vectors(self.encoder)
        return self.encoder.embed_photos([content])[0].astype(np.float16)

    def predict_embedded(
        self,
        content: bytes | Path | None,
        embedding: np.ndarray,
        *,
        menu: Menu | None = None,
        restaurant: str | None = None,
        at: Point | None = None,
        accuracy_m: float | None = None,
        top: int | None = DEFAULT_TOP,
    ) -> Prediction:
        """As `predict`, without the encoder. GPS is read only from bytes.

        A path is opened only by a model that needs pixels.
        """
        ranker = self.ranker(whereabouts(content, at, accuracy_m), menu, restaurant)
        return ranker.predict(content, np.asarray(embedding), _checked(top))

    def plates(
        self,
        photo: PhotoInput,
        *,
        menu: Menu | None = None,
        restaurant: str | None = None,
        at: Point | None = None,
        top: int | None = DEFAULT_TOP,
    ) -> list[Plate]:
        """As `predict`, for each plate on a table."""
        content = read_photo(photo)
        ranker = self.ranker(whereabouts(content, at), menu, restaurant)
        return find_plates(content, self.embed, ranker, _checked(top))

    def prepare(self, menu: Menu | None = None) -> None:
        """Before long work: read and embed a menu now, or refuse it."""
        if menu is not None:
            self.ranker(PhotoMetadata(), menu, None)

    def ranker(self, where: PhotoMetadata, menu: Menu | None, restaurant: str | None) -> AnyRanker:
        """What a photo from this place is ranked against."""
        if menu is not None and restaurant is not None:
            raise UserError("give a menu or a restaurant, not both")
        if menu is not None:
            dishes = dishes_in(Path(menu)) if isinstance(menu, PathLike) else dishes_of(menu)
            return self._typed(dishes)
        return self._places.ranker(where, restaurant)

    def items(self, restaurant_ids: frozenset[str] | None = None) -> Items:
        """The release's dishes as the model takes them, of all restaurants unless some are given."""
        assert self.dataset
        dishes = self.dataset.release.dishes
        if restaurant_ids is not None:
            dishes = dishes[dishes["restaurant_id"].isin(restaurant_ids)].reset_index(drop=True)
        if not self.dataset.is_embedded:
            return self._items_of_texts(dishes)
        with self._disk_cache_lock:
            return self.dataset.items(dishes, for_prediction=True)

    @cached_property
    def _places(self) -> PlaceRankers | NoPlaces:
        if not self.dataset:
            return NoPlaces(self.encoder, "no release")
        release = self.dataset.release
        tables = release.restaurants, release.dishes
        return place_rankers(self.model, self.encoder, *tables, self.items, default_restaurants(release))

    def _items_of_texts(self, dishes: pd.DataFrame) -> Items:
        cache = self.workspace.cache
        with self._disk_cache_lock:
            return Items.of_texts(
                dishes, lambda texts: self.texts.cached(texts, cache), None, cache, self.encoder
            )

    def _typed_ranker(self, menu: tuple[Dish, ...]) -> Ranker:
        return typed_ranker(self.model, menu, self._items_of_texts(typed_rows(menu)))


def whereabouts(
    content: bytes | Path | None, at: Point | None, accuracy_m: float | None = None
) -> PhotoMetadata:
    if at is None:
        return photo_metadata(content) if isinstance(content, bytes) else PhotoMetadata()
    if not (abs(at[0]) <= 90 and abs(at[1]) <= 180):
        raise UserError(f"{at} is not a point; give latitude and longitude in degrees, in that order")
    return PhotoMetadata(at, accuracy_m)


def _checked(top: int | None) -> int | None:
    if top is not None and top < 1:
        raise UserError(f"top must be at least 1, not {top}")
    return top
