"""Naming the dish in new photos."""

import hashlib
import json
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from crawler import paths
from crawler.console import printable, progress, say
from crawler.errors import UserError
from curation.decoding import UnreadablePhotoError
from curation.photo_work import cache_root, worker_count
from curation.release_reader import MANIFEST, Release
from recognition.dataset import Dataset, Names, Photos
from recognition.embeddings import NAMES_PER_SHARD, name_embeddings, to_matrix
from recognition.encoder.base import Encoder
from recognition.encoder.cpu import CpuEncoder
from recognition.menu_file import read_menu
from recognition.models.base import Model
from recognition.models.storage import load_model, trained_on
from recognition.models.zero_shot import ZeroShot
from recognition.ranking import NAME_CHUNK

TOP_WITHOUT_MENU = 10
MAX_PHOTO_BYTES = 200_000_000


@dataclass(frozen=True)
class Answer:
    restaurant: str | None
    dish: str
    score: float


@dataclass(frozen=True)
class Candidates:
    """`dishes` has `restaurant`, `name` and `name_key`. Several of them can share one of the `names`."""

    dishes: pd.DataFrame
    names: Names

    @classmethod
    def of_menu(cls, menu: dict[str, str], encoder: Encoder) -> Self:
        spellings = list(menu.values())
        dishes = pd.DataFrame({"restaurant": None, "name": spellings, "name_key": list(menu)})
        return cls(dishes, Names(pd.Series(menu), _embed_menu(spellings, encoder)))

    @classmethod
    def of_dataset(cls, dataset: Dataset, encoder: Encoder) -> Self:
        dishes, restaurants = dataset.release.dishes, dataset.release.restaurants.set_index("restaurant_id")
        if dishes.empty:
            raise UserError("the release has no dishes; give a list of dish names with --menu")
        if dataset.is_embedded:
            names = dataset.names()
        else:
            names = Names(dataset.spellings, _embed_menu(dataset.spellings.tolist(), encoder))
        # A published release may withhold a restaurant's name.
        places = dishes["restaurant_id"].map(restaurants["name"]).fillna(dishes["restaurant_id"])
        return cls(dishes.assign(restaurant=places), names)


@dataclass(frozen=True)
class HeldShard:
    photo_ids: list[str]
    contents: list[bytes]

    def read(self) -> list[bytes]:
        return self.contents


class Predictor:
    def __init__(self, model: Model, encoder: Encoder, candidates: Candidates) -> None:
        self.model = model
        self.encoder = encoder
        self.dishes = candidates.dishes
        self.name_codes = model.encode_names(candidates.names)
        self.name_of_dish = candidates.names.positions(self.dishes["name_key"])

    def rank(self, content: bytes, top: int | None) -> list[Answer]:
        """The likeliest dishes first. Scores sum to one over all the candidates."""
        shard = HeldShard([hashlib.sha256(content).hexdigest()], [content])
        rows = pd.DataFrame({"photo_id": shard.photo_ids})
        code = self.model.encode_photos(Photos(rows, self.encoder.embed_photos([content]), lambda _: [shard]))
        chunks = np.array_split(self.name_codes, -(-len(self.name_codes) // NAME_CHUNK))
        logits = np.concatenate([self.model.score(code, chunk)[0] for chunk in chunks])[self.name_of_dish]
        shares = np.exp(logits - np.logaddexp.reduce(logits.astype(float)))
        order = np.argsort(-logits, kind="stable")[:top]
        best = self.dishes.iloc[order]
        return [
            Answer(None if pd.isna(restaurant) else restaurant, name, float(f"{share:.6g}"))
            for restaurant, name, share in zip(best["restaurant"], best["name"], shares[order], strict=True)
        ]


def predict_photos(
    photos: Sequence[Path], menu: Path | None, release: Path | None, top: int | None, as_json: bool
) -> bool:
    """Print an answer for each photo, and return whether all could be read."""
    # Even beside a GPU: loading PyTorch takes longer than a few photos do.
    encoder = CpuEncoder()
    if not release and not menu and (paths.RELEASE / MANIFEST).exists():
        release = paths.RELEASE
    dataset = Dataset(Release(release), paths.EMBEDDINGS) if release else None
    if menu:
        candidates = Candidates.of_menu(read_menu(menu), encoder)
    elif dataset:
        candidates = Candidates.of_dataset(dataset, encoder)
        top = top or TOP_WITHOUT_MENU
    else:
        raise UserError("there is no release here to take dishes from; give --menu FILE or --release PATH")
    predictor = Predictor(_model(dataset), encoder, candidates)
    # Loaded here, so that threads do not each load it, and a failure is not blamed on a photo.
    _ = encoder.photo_tower
    all_read = True
    for photo, outcome in zip(photos, _rank_files(predictor, photos, top), strict=True):
        if isinstance(outcome, str):
            say(f"error: {photo}: {outcome}")
            all_read = False
        elif as_json:
            print(json.dumps({"photo": str(photo), "ranking": list(map(asdict, outcome))}), flush=True)
        else:
            print(_as_text(photo, outcome), flush=True)
    return all_read


def _model(dataset: Dataset | None) -> Model:
    if not paths.MODEL.exists():
        say(f"There is no model in {paths.MODEL}, so this uses the encoder untrained.")
        return ZeroShot()
    model = load_model(paths.MODEL)
    if dataset and trained_on(paths.MODEL) != dataset.release_id:
        say(f"{paths.MODEL} was trained on another release; {dataset.command('train')} fits it to this one.")
    return model


def _rank_files(
    predictor: Predictor, photos: Sequence[Path], top: int | None
) -> Iterator[list[Answer] | str]:
    """Each file's ranking, or why it has none."""

    def rank_file(photo: Path) -> list[Answer] | str:
        try:
            if photo.stat().st_size > MAX_PHOTO_BYTES:
                return f"over {MAX_PHOTO_BYTES // 10**6} MB, which is too large for a photo"
            return predictor.rank(photo.read_bytes(), top)
        except OSError as error:
            return error.strerror or str(error)
        except UnreadablePhotoError:
            return "not a photo, or a damaged one"

    with ThreadPoolExecutor(worker_count()) as pool:
        yield from pool.map(rank_file, photos)


def _embed_menu(names: list[str], encoder: Encoder) -> np.ndarray:
    # Outside a workspace there is no cache, and a prediction should leave no folder behind.
    if cache_root().is_dir():
        return to_matrix(name_embeddings(names, encoder)[0])
    parts = []
    with progress("embed-names", len(names)) as advance:
        for start in range(0, len(names), NAMES_PER_SHARD):
            parts.append(encoder.embed_names(names[start : start + NAMES_PER_SHARD]))
            advance(len(parts[-1]))
    return np.concatenate(parts).astype(np.float16)


def _as_text(photo: Path, ranking: list[Answer]) -> str:
    lines = [f"  {a.score:6.1%}  {a.dish}" + (f"  ({a.restaurant})" if a.restaurant else "") for a in ranking]
    text = printable("\n".join([str(photo), *lines]))
    # The terminal's encoding may lack a menu's script, and a file's name may not be valid Unicode.
    return text.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding)
