"""The `info.json` beside each restaurant in the dataset of Bolaños, Valdivia and Radeva."""

from dataclasses import dataclass

from pydantic import BaseModel, ValidationError

from crawler.records import Dish, Restaurant
from crawler.sources.yelp.common import yelp_photo_id
from menuset.errors import UserError
from menuset.files.s3 import Location, folder_name, reading

INFO = "info.json"


class Coordinates(BaseModel):
    latitude: float | None = None
    longitude: float | None = None


class Info(BaseModel):
    location: Coordinates | None = None
    # Menus -> sections -> dishes -> photo URLs.
    menus: list[dict[str, list[dict[str, dict[str, list[str]]]]]]


@dataclass(frozen=True)
class PaperRestaurant:
    restaurant: Restaurant
    dishes: list[Dish]
    photo_urls: dict[str | None, str]  # By Yelp's photo id, which is also the file's name.


def read_paper_restaurant(folder: Location) -> PaperRestaurant | None:
    """Nothing for a folder without an `info.json` of the paper's kind."""
    path = folder / INFO
    with reading(path):
        if not path.is_file() or b'"menus"' not in (content := path.read_bytes()):
            return None
    try:
        info = Info.model_validate_json(content)
    except ValidationError as error:
        raise UserError(f"{path} is damaged: {error.errors()[0]['msg']}") from error
    alias = folder_name(folder)
    restaurant = Restaurant(f"yelp:{alias}", alias, **dict(info.location or {}))
    entries = [
        (Dish(restaurant.key, dish, menu, section), urls)
        for menus in info.menus
        for menu, sections in menus.items()
        for by_section in sections
        for section, dishes in by_section.items()
        for dish, urls in dishes.items()
    ]
    photo_urls = {yelp_photo_id(url): url for _, urls in entries for url in urls}
    return PaperRestaurant(restaurant, [dish for dish, _ in entries], photo_urls)
