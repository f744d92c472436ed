"""Whether a restaurant's entries of one name are one dish, as at lunch and dinner, or several."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from crawler.names import name_key, plain_text
from crawler.names.captions import FOODS, words_of
from crawler.names.serving_words import Serving, serving_of

# Headings that say when, how or how often a dish is ordered, and not what it is.
OCCASIONS = re.compile(
    r"\b(breakfast|brunch|lunch\w*|dinner|supper|all day|late night|to go|take[- ]?(out|away)|delivery|dine"
    r"|popular\w*|most|featured|favou?rit\w+|best ?sell\w+|recomm?end\w+|signatures?|specials?|highlights?"
    r"|new|top|picked|deals?|offers?|déjeuner|dîner|midi|soir|populaires?|nouveautés|suggestions?|almuerzos?"
    r"|cenas?|desayunos?|destacados|más (vendid|pedid)\w+|mais (vendid|pedid)\w+|destaques|almoço|jantar"
    r"|pranzo|colazione|consigliat\w|mittag\w*|abend\w*|frühstück\w*|beliebt\w*|empfehlung\w*|diner|ontbijt"
    r"|populair\w*|middag|frokost|lounas|obiad\w*|polecane|kahvaltı|popüler|завтрак\w*|обед\w*|ланч\w*|ужин\w*"
    r"|популярн\w+|новинки|хиты?|trưa|tối|bán chạy)\b"
    r"|ランチ|ディナー|モーニング|人気|おすすめ|テイクアウト|早餐|午餐|午市|晚餐|晚市|推荐|推薦|招牌|热销|熱銷"
    r"|점심|저녁|런치|디너|인기|추천|แนะนำ|غداء|عشاء|فطور"
)
# Past this many places for one name, only equal sections and ids join them, which keeps the time linear.
MOST_COMPARED = 200


@dataclass(frozen=True)
class Listing:
    """One name at one place on a menu. What is missing is empty."""

    name: str
    crawl: str
    menu: str
    section: str
    own_id: str
    descriptions: frozenset[str]
    prices: frozenset[float]
    photos: frozenset[str]

    @property
    def heading(self) -> str:
        """The nearest one that may say what kind of dish it is."""
        return next((text for text in (self.section, self.menu) if text and not _is_occasion(text)), "")

    @property
    def kinds(self) -> frozenset[str]:
        return _foods_in(self.heading)


def distinctions(listings: Sequence[Listing]) -> list[str]:
    """For each listing, what tells its dish from the others of that name. All are empty for a single dish."""
    dishes = _dishes(list(dict.fromkeys(listings)))
    if len(dishes) == 1:
        return [""] * len(listings)
    headings = [min(filter(None, (_key(each.heading) for each in dish)), default="") for dish in dishes]
    uses = Counter(headings)
    found: dict[Listing, str] = {}
    for dish, heading in zip(dishes, headings, strict=True):
        own_id = max(each.own_id for each in dish)
        found |= dict.fromkeys(dish, heading if heading and uses[heading] == 1 else f"{heading}#{own_id}")
    return [found[listing] for listing in listings]


def _dishes(listings: list[Listing]) -> list[list[Listing]]:
    # What says most comes first, so that a "Popular" entry can choose among the dishes.
    listings.sort(
        key=lambda e: (not e.own_id, not e.kinds, not e.heading, e.heading, e.own_id, e.menu, e.name)
    )
    known: dict[tuple[str, str], list[Listing]] = {}
    dishes: list[list[Listing]] = []
    for listing in listings:
        key = (listing.own_id, "" if listing.own_id else _key(listing.heading))
        dish = known.get(key) if any(key) else None
        if dish is None and len(listings) <= MOST_COMPARED:
            fitting = [dish for dish in dishes if not any(_differ(listing, other) for other in dish)]
            dish = max(fitting, key=lambda dish: max(_likeness(listing, e) for e in dish), default=None)
        elif dish is None and not any(key):
            dish = next(iter(dishes), None)
        if dish is None:
            dishes.append(dish := [])
        dish.append(listing)
        known[key] = dish
    return dishes


def _differ(one: Listing, other: Listing) -> bool:
    if one.own_id and other.own_id:
        return one.own_id != other.own_id
    if not one.heading or not other.heading or _key(one.heading) == _key(other.heading):
        return False
    # "Chicken" needs its heading to say what it is, and "Chicken Taco" does not.
    name_says_kind = _foods_in(one.name) & (one.kinds | other.kinds)
    if one.kinds and other.kinds and not one.kinds & other.kinds and not name_says_kind:
        return True
    on_one_menu = (one.crawl, one.menu) == (other.crawl, other.menu)
    if not on_one_menu or one.photos & other.photos or one.kinds & other.kinds:
        return False
    described_apart = one.descriptions and other.descriptions and not one.descriptions & other.descriptions
    return bool(described_apart or (one.photos and other.photos) or not one.prices & other.prices)


def _likeness(one: Listing, other: Listing) -> tuple[bool, ...]:
    return (
        _key(one.heading) == _key(other.heading),
        bool(one.photos & other.photos),
        bool(one.kinds & other.kinds),
        bool(one.descriptions & other.descriptions),
        bool(one.prices & other.prices),
    )


@lru_cache(maxsize=100_000)
def _key(heading: str) -> str:
    return name_key(plain_text(heading))


@lru_cache(maxsize=100_000)
def _foods_in(text: str) -> frozenset[str]:
    return FOODS.intersection(words_of(text))


@lru_cache(maxsize=100_000)
def _is_occasion(heading: str) -> bool:
    text = plain_text(heading).lower()
    says_when = OCCASIONS.search(text) or serving_of(text) != Serving.ORDINARY
    return bool(says_when) and not _foods_in(text)
