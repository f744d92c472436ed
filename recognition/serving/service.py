"""Answering forms. Each kind of work has threads of its own, so that none can starve another."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import numpy as np
from cachetools import LRUCache
from more_itertools import chunked
from starlette.requests import ClientDisconnect

from crawler.regions.geo import parse_point
from curation.decoding import MAX_PIXELS, decode, open_photo
from menuset.compute.cached_map import worker_count
from recognition.data.dataset import Items
from recognition.data.item_texts import menu_texts
from recognition.food import prompt_vectors
from recognition.general import general_vectors
from recognition.prediction.batch import json_answer
from recognition.prediction.candidates import AnyRanker, Ranker
from recognition.prediction.metadata import PhotoMetadata
from recognition.prediction.plates import find_plates
from recognition.prediction.rankers import typed_ranker, typed_rows
from recognition.prediction.recognizer import DEFAULT_TOP, whereabouts
from recognition.prediction.texts import TextEmbedder
from recognition.prediction.typed_menu import Dish
from recognition.serving import limits
from recognition.serving.form import Form
from recognition.serving.menu_reading import MenuFile, ReaderProcesses
from recognition.serving.parts import Parts

T = TypeVar("T")
IsGone = Callable[[], Awaitable[bool]]

MENUS_KEPT_BYTES = 32 << 20
READERS = 2
# New menus take turns at the encoder, this many texts at a time.
TEXTS_A_TURN = 16


class Lane(ThreadPoolExecutor):
    async def run(self, work: Callable[..., T], *arguments: Any) -> T:
        return await asyncio.wrap_future(self.submit(work, *arguments))


class Service:
    """Loads everything now. Its coroutines belong to one event loop."""

    def __init__(self, parts: Parts) -> None:
        self.parts, self.encoder = parts, parts.encoder
        self.encoder.load_for_photos()
        self.encoder.embed_names(["soup"])
        prompt_vectors(self.encoder)
        general_vectors(self.encoder)
        self.places = parts.places()
        self.places.ranker(PhotoMetadata(), None)
        self.texts = TextEmbedder(self.encoder)

        self.requests = limits.Allowance(limits.MAX_REQUESTS, "photos")
        self.new_menus = limits.Allowance(limits.MAX_NEW_MENUS, "menus")
        self.memory = limits.Allowance(limits.MAX_HELD_BYTES, "uploads")
        self._checks, self._photos = Lane(worker_count() + 2), Lane(worker_count())
        # The encoder spreads one call's texts over the cores by itself.
        self._documents, self._lists, self._texts = Lane(READERS), Lane(2), Lane(1)
        self._readers, self._free_readers = ReaderProcesses(READERS), asyncio.Semaphore(READERS)
        self._menus: LRUCache[bytes, Ranker] = LRUCache(MENUS_KEPT_BYTES, lambda each: each.candidates.size)
        self._being_read: WeakValueDictionary[bytes, asyncio.Lock] = WeakValueDictionary()

    def close(self) -> None:
        for lane in (self._checks, self._photos, self._documents, self._lists, self._texts):
            lane.shutdown(wait=False, cancel_futures=True)
        self._readers.close()

    async def answer(self, form: Form, is_gone: IsGone) -> str:
        """The line that `predict --json` prints."""
        with self.requests.one():
            await self._checks.run(_check_header, form.photo.content)
            ranker: AnyRanker
            if form.menu:
                menu = MenuFile.of(form.menu.name, form.menu.content)
                ranker = await self._menu_ranker(menu, form.photo.content, is_gone)
            else:
                ranker = await self._place_ranker(form, is_gone)
            return await self._photos.run(self._rank, form, ranker)

    async def _place_ranker(self, form: Form, is_gone: IsGone) -> AnyRanker:
        at, catalog = parse_point(form.at) if form.at else None, self.parts.catalog
        where = await self._checks.run(whereabouts, form.photo.content, at)
        located = await self._checks.run(self.places.located, where, form.restaurant)
        if catalog and (texts := await self._checks.run(catalog.unembedded, located)):
            with self.new_menus.one():
                await self._lists.run(decode, form.photo.content, 1)
                for turn in chunked(texts, TEXTS_A_TURN):
                    if await is_gone():
                        raise ClientDisconnect
                    await self._texts.run(catalog.embed, turn)
        return await self._checks.run(self.places.ranker, where, form.restaurant)

    def _rank(self, form: Form, ranker: AnyRanker) -> str:
        content, top = form.photo.content, form.top or (None if form.menu else DEFAULT_TOP)
        prediction = ranker.predict(content, self._embed(content), top)
        plates = find_plates(content, self._embed, ranker, top) if form.multi else None
        return json_answer(form.photo.name, prediction, plates)

    def _embed(self, content: bytes) -> np.ndarray:
        return self.encoder.embed_photos([content])[0].astype(np.float16)

    async def _menu_ranker(self, menu: MenuFile, photo: bytes, is_gone: IsGone) -> Ranker:
        key = await self._checks.run(_digest, menu)
        if ranker := self._menus.get(key):
            return ranker
        with self.new_menus.one():
            # Only requests with the very same menu wait, for the one that is reading it.
            async with self._being_read.setdefault(key, asyncio.Lock()):
                if ranker := self._menus.get(key):
                    return ranker
                await self._lists.run(decode, photo, 1)  # A damaged photo is told before the long work.
                ranker = await self._embedded(await self._read(menu, is_gone), is_gone)
                with suppress(ValueError):  # It is larger than the whole cache.
                    self._menus[key] = ranker
                return ranker

    async def _read(self, menu: MenuFile, is_gone: IsGone) -> tuple[Dish, ...]:
        if await self._lists.run(lambda: menu.is_short_text):
            return await self._lists.run(menu.dishes)
        async with self._free_readers:
            if await is_gone():
                raise ClientDisconnect
            return await self._documents.run(self._readers.dishes, menu, limits.READING_SECONDS)

    async def _embedded(self, dishes: tuple[Dish, ...], is_gone: IsGone) -> Ranker:
        rows = await self._lists.run(typed_rows, dishes)
        texts = await self._lists.run(lambda: dict.fromkeys([*rows["name"], *menu_texts(rows)]))
        vectors = await self._lists.run(self.texts.known, texts)
        for turn in chunked([text for text in texts if text not in vectors], TEXTS_A_TURN):
            if await is_gone():
                raise ClientDisconnect
            vectors |= await self._texts.run(self.texts.embed, turn)

        def ranker() -> Ranker:
            items = Items.of_texts(
                rows, lambda wanted: np.array([vectors[text] for text in wanted]), encoder=self.encoder
            )
            return typed_ranker(self.parts.model, dishes, items)

        return await self._lists.run(ranker)


def _check_header(photo: bytes) -> None:
    """Refuse what is no photo, or too large a one, before it waits for the encoder."""
    # Pillow raises nearly every kind of exception on damaged files.
    with suppress(Exception):
        width, height = open_photo(photo).size
        if width * height <= MAX_PIXELS:
            return
    decode(photo, 1)  # It says why.


def _digest(menu: MenuFile) -> bytes:
    return hashlib.sha256(menu.content).digest() + menu.suffix.encode()
