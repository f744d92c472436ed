"""--lookup: candidates for a place that no release knows. It is the only code that sends a position."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from crawler.fetching.options import DEFAULT_DELAY, FetchOptions
from crawler.sources.osm import Circle
from crawler.sources.web_photos.openverse import DELAY
from crawler.sources.web_photos.spider import APIS, Services, WebPhotoSpider
from crawler.store.crawl import Crawl
from crawler.store.writer import open_crawl
from crawler.tasks import TaskReason
from crawler.urls import host_of
from curation.decoding import UnreadablePhotoError
from menuset.console import say
from recognition.data.dataset import Items, Photos
from recognition.food import not_food_probability
from recognition.prediction import lookup_crawl
from recognition.prediction.batch import NoAnswerError
from recognition.prediction.candidates import Candidates, HeldShard, Ranker
from recognition.prediction.lookup_crawl import PHOTOS_PER_DISH, MenusSpider, OwnPhotosSpider
from recognition.prediction.lookup_map import Overpass
from recognition.prediction.metadata import PhotoMetadata
from recognition.prediction.places import RestaurantFinder, reach_m
from recognition.prediction.recognizer import Recognizer

PLAUSIBLE_DISHES = 6


class Lookup:
    def __init__(
        self,
        recognizer: Recognizer,
        base_url: str | None,
        contact: str | None,
        delay: float | None,
        allowed_hosts: list[str] | None,
    ) -> None:
        self.recognizer, self.base_url = recognizer, base_url
        self.services = Services(base_url, base_url, contact, DELAY if delay is None else delay)
        self.options = FetchOptions(DEFAULT_DELAY if delay is None else delay, allowed_hosts=allowed_hosts)
        self.overpass = Overpass(base_url, self.options)

    def ranker(self, where: PhotoMetadata, content: bytes, embedding: np.ndarray) -> Ranker:
        if where.point is None:
            raise NoAnswerError("it has no GPS position to look up; give one with --at LAT,LON")
        area = Circle(*where.point, reach_m(where.accuracy_m))
        say(
            f"Sending the position {area.latitude:.5f},{area.longitude:.5f} to "
            f"{self.overpass.host}, then reading the nearest restaurants' own sites."
        )
        if not (listed := self.overpass.restaurants(area)):
            raise NoAnswerError(f"OpenStreetMap lists no restaurant within {area.radius_m:g} m")
        # Outside the workspace and deleted at the end, because the crawl says where the user was.
        with (
            TemporaryDirectory(prefix="menuset-") as scratch,
            open_crawl(self.recognizer.workspace, "menus", "osm", Path(scratch)) as menus,
            open_crawl(self.recognizer.workspace, "web-photos", "web-photos", Path(scratch)) as web,
        ):
            MenusSpider(menus, self.options, self.base_url).read_menus(listed)
            restaurants, dishes = lookup_crawl.found_menus(menus)
            places = RestaurantFinder(restaurants, dishes)
            if (weights := places.near(where.point, where.accuracy_m)).empty:
                raise NoAnswerError(_why_no_menus(menus, area))
            dishes = dishes[dishes["restaurant_id"].isin(weights.index)]
            dishes = dishes.assign(restaurant=dishes["restaurant_id"].map(places.table["name"]))
            note = f"Looked up online. Menus read: {', '.join(places.table['name'][weights.index])}."

            by_text = Ranker(self._candidates(dishes, None), "nearby", weights, note)
            first = by_text.rank(content, embedding, PLAUSIBLE_DISHES)
            if first.answer == "not_food":
                return by_text
            plausible = dishes[dishes["dish_id"].isin([guess.dish_id for guess in first.ranking])]
            own = OwnPhotosSpider(menus, self.options, self.base_url)
            own.want(set(plausible["raw_name"]))
            own.run()
            names = plausible.drop_duplicates("name_key")["name"].tolist()
            hosts = " and ".join(sorted({host_of(self.services.endpoint(kind)) for kind in APIS}))
            say(f"Sending {len(names)} dish names to {hosts}, for photos. Your photo is sent nowhere.")
            WebPhotoSpider(web, self.options, names, self.services, PHOTOS_PER_DISH).run()
            examples = self._examples(*lookup_crawl.found_photos([menus, web]))
        note += f" Example photos: {len(examples.rows)}."
        return Ranker(self._candidates(dishes, examples), "nearby", weights, note)

    def _candidates(self, dishes: pd.DataFrame, examples: Photos | None) -> Candidates:
        items = Items.of_texts(
            dishes, self.recognizer.texts.in_memory, examples, encoder=self.recognizer.encoder
        )
        return Candidates.of(self.recognizer.model, dishes, items)

    def _examples(self, rows: pd.DataFrame, contents: dict[str, bytes]) -> Photos:
        """Nothing has curated these, so what is damaged or not food is left out here."""
        vectors, encoder = {}, self.recognizer.encoder
        for photo_id in rows["photo_id"].unique():
            with suppress(UnreadablePhotoError):
                vector = self.recognizer.embed(contents[photo_id])
                if not_food_probability(vector[None], encoder)[0] < 0.5:
                    vectors[photo_id] = vector
        rows = rows[rows["photo_id"].isin(list(vectors))].reset_index(drop=True)
        matrix = np.array([vectors[key] for key in rows["photo_id"]], np.float16)
        return Photos(
            rows,
            matrix.reshape(-1, encoder.dimensions),
            lambda ids: [HeldShard(ids, [contents[key] for key in ids])],
            encoder=encoder,
        )


def _why_no_menus(crawl: Crawl, area: Circle) -> str:
    reasons = {reason for _, _, reason, _ in crawl.outcomes()} - {None, TaskReason.POSTPONED}
    why = ", ".join(sorted(str(reason).replace("_", " ") for reason in reasons))
    return f"no restaurant within {area.radius_m:g} m has a menu that could be read ({why or 'no website'})"
