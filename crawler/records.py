"""What parsers return and sources store."""

from dataclasses import dataclass, field
from typing import Literal
from unicodedata import normalize

DATES = ["first_seen", "last_seen"]  # What the store adds to each record.
LabelSource = Literal["menu", "caption", "search", "user"]


@dataclass(frozen=True)
class MenuItem:
    """One entry of a menu as a page shows it. Curation mends the text; parsers only trim it."""

    name: str
    menu: str | None = None
    section: str | None = None
    description: str | None = None
    price: float | None = None
    currency: str | None = None
    photo_urls: tuple[str, ...] = ()


@dataclass(frozen=True)
class Restaurant:
    """`key` names the restaurant in every crawl (`yelp:<alias>`), and never holds a base URL."""

    key: str
    name: str | None = None
    latitude: float | None = None
    longitude: float | None = None
    address: str | None = None
    website: str | None = None
    yelp_id: str | None = None
    osm_id: str | None = None
    own_id: str | None = None  # The user's id, which the release keeps.
    site: str | None = None  # The key of the site that has its menu. A chain's branches share one.
    restricted: bool = False  # The source's terms forbid publishing these fields, except `yelp_id`.
    tenant: str | None = None  # The part of `site` that its listing points to, as /menu/roma.
    former_key: str | None = None  # The key that it shared with another restaurant.
    is_whole_import: bool = False  # Named after its folder or file, so another of that name is another.

    @classmethod
    def named(cls, name: str) -> "Restaurant":
        """A restaurant that is known only by its name."""
        return cls("name:" + " ".join(normalize("NFKC", name).casefold().split()), name)


@dataclass(frozen=True)
class Dish:
    """A dish's place on one menu of the restaurant with the key `restaurant`."""

    restaurant: str
    name: str
    menu: str | None = None
    section: str | None = None
    description: str | None = None
    price: float | None = None
    currency: str | None = None
    own_id: str | None = None
    extra: dict[str, str] = field(default_factory=dict)
    document: str | None = None  # The URL or path of the page, PDF or picture that lists it.
    read_by: str | None = None  # How that was read, as in `Page.read_by`.

    @classmethod
    def from_item(cls, restaurant: str, item: MenuItem) -> "Dish":
        return cls(
            restaurant, item.name, item.menu, item.section, item.description, item.price, item.currency
        )

    @property
    def listing(self) -> str:
        """Tells this entry from the restaurant's others of the same name."""
        return listing_key(self.menu, self.section, self.own_id)


def listing_key(menu: str | None, section: str | None, own_id: str | None) -> str:
    return "\t".join((menu or "", section or "", own_id or ""))


@dataclass(frozen=True)
class Photo:
    """A photo of the dish named `dish`. Its bytes come from the task with the key `task`.

    A web photo belongs to the name alone, and has no restaurant. A restaurant's photo with no `dish` is
    untagged, and `collect` files it if its caption, alt text or file name names a dish.
    """

    restaurant: str | None
    dish: str | None
    task: str
    source: str
    origin: Literal["restaurant", "web"] = "restaurant"
    license: str | None = None
    attribution: str | None = None
    caption: str | None = None  # What is shown beside it, or else its alt text or title.
    extra: dict[str, str] = field(default_factory=dict)
    listing: str | None = None  # The `Dish.listing` that shows it, since one name can be several dishes.
    is_outside: bool = False  # A table named this file, which is not in the table's folder.
    split: str | None = None  # The one that the user gave it, as `crawler.splits.read_split` names it.
    alt_text: str | None = None  # Where it has a caption too.
    label_source: LabelSource | None = None  # How it got its `dish`.


Record = Restaurant | Dish | Photo
