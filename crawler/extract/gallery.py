"""Every photo that a page shows, whether or not it stands beside a dish, with what the page says of it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from html import unescape
from itertools import chain, islice
from urllib.parse import unquote, urlsplit

from bs4 import Tag
from w3lib.html import remove_tags

from crawler.extract.markup import collapse_spaces, text_of
from crawler.extract.ornaments import is_called_ornament, is_ornament_file, is_ornament_holder
from crawler.extract.pictures import IMAGE_TAGS, PHOTO_FILE, photo_urls, picture_of
from crawler.extract.renditions import picture_key, size_in
from crawler.extract.stylesheets import backgrounds_in
from crawler.extract.urls import absolute

MAX_PHOTOS = 300  # From one document.
MAX_CARD_DEPTH = 5
MAX_CARD_NODES = 60
MAX_CAPTION = 200
MAX_LABEL = 80  # Longer text that nothing marks as a caption is prose.
MAX_THUMBNAIL_PIXELS = 100
CAPTION_ATTRIBUTES = ("data-caption", "data-title", "data-sub-html", "data-elementor-lightbox-title")
CAPTION_CLASS = re.compile(r"caption|legend", re.I)
NAME_CLASS = re.compile(r"title|name", re.I)
HEADINGS = ("h2", "h3", "h4", "h5", "h6")
OPENED_PICTURE = ("href", "data-full", "data-large", "data-mfp-src", "data-src")


@dataclass(frozen=True)
class ShownPhoto:
    url: str
    caption: str | None = None
    alt_text: str | None = None
    leads_to: str | None = None  # The page that its card links to.


def shown_photos(tags: list[Tag], base: str) -> list[ShownPhoto]:
    shown = [(tag, url) for tag in tags for url in photo_urls([_picture(tag)], base)]
    cards = Cards(tag for tag, _ in shown)
    photos, opened = [], set()
    for tag, url in shown:
        card = cards.around(tag)
        links = [each for each in card.tags if each.name == "a" and each.get("href")]
        full = {found for each in card.tags for found in _opened_by(each, base)}
        # Of several links to pictures, none is known to be this one's.
        largest = next(iter(full)) if len(full) == 1 else url
        opened.add(largest)
        if not _is_ornament(tag, is_enlarged=bool(full)):
            pages = (absolute(link["href"], base) for link in links if not _opened_by(link, base))
            alt_text = _short(tag.get("alt") or tag.get("title") or tag.get("aria-label"))
            photos.append(ShownPhoto(largest, card.caption(), alt_text, next(filter(None, pages), None)))
    for tag in tags:
        if tag.name == "a":
            caption = _stated_caption([tag]) or _short(tag.get("title"))
            photos += (ShownPhoto(url, caption) for url in _opened_by(tag, base) if url not in opened)
    if styles := "\n".join(tag.string or "" for tag in tags if tag.name == "style"):
        names = {name for tag in tags for name in (*tag.get_attribute_list("class"), tag.get("id")) if name}
        photos += map(ShownPhoto, backgrounds_in(styles, base, set(map(str, names))))
    return each_once(photo for photo in photos if not is_ornament_file(photo.url))


def each_once(photos: Iterable[ShownPhoto]) -> list[ShownPhoto]:
    """Each picture at its largest, with the first that is said of it."""
    found: dict[str, ShownPhoto] = {}
    for photo in photos:
        known = found.get(key := picture_key(photo.url), photo)
        found[key] = replace(
            known,
            url=max(known.url, photo.url, key=size_in),
            caption=known.caption or photo.caption,
            alt_text=known.alt_text or photo.alt_text,
        )
    return list(found.values())[:MAX_PHOTOS]


@dataclass(frozen=True)
class Card:
    """The largest small part of the page that shows one picture and no other."""

    tags: list[Tag]  # Its outermost first.
    is_one_of_several: bool

    def caption(self) -> str | None:
        marked = (t for t in self.tags if t.name == "figcaption" or CAPTION_CLASS.search(str(t.get("class"))))
        if caption := next(filter(None, map(_title_or_text, marked)), None) or _stated_caption(self.tags):
            return caption
        titles = (_short(tag.get("title")) for tag in self.tags if tag.name == "a")
        # The heading beside a picture that stands alone is its section's.
        label = _title_or_text(self.tags[0]) if self.is_one_of_several else None
        return label if label and len(label) <= MAX_LABEL else next(filter(None, titles), None)


class Cards:
    def __init__(self, pictures: Iterable[Tag]) -> None:
        self._pictures_in: Counter[int] = Counter()  # By a tag's id. It counts no further than two.
        for picture in pictures:
            for tag in chain([picture], picture.parents):
                if self._pictures_in[id(tag)] > 1:
                    break
                self._pictures_in[id(tag)] += 1

    def around(self, picture: Tag) -> Card:
        tags = _tags_if_small(picture) or [picture]
        for parent in islice(picture.parents, MAX_CARD_DEPTH):
            if self._pictures_in[id(parent)] > 1 or parent.name in ("body", "main", "section"):
                break
            if not (larger := _tags_if_small(parent)):
                break
            tags = larger
        siblings = chain(islice(tags[0].previous_siblings, 4), islice(tags[0].next_siblings, 4))
        alike = (each for each in siblings if isinstance(each, Tag) and each.name == tags[0].name)
        is_one_of_several = any(self._pictures_in[id(each)] == 1 for each in alike)
        return Card(tags, is_one_of_several and self._pictures_in[id(picture)] == 1)


def _tags_if_small(root: Tag) -> list[Tag]:
    nodes = list(islice(root.descendants, MAX_CARD_NODES + 1))
    return [] if len(nodes) > MAX_CARD_NODES else [root, *(node for node in nodes if isinstance(node, Tag))]


def _picture(tag: Tag) -> str | None:
    if tag.name == "noscript":  # The picture in it has its own turn.
        return None
    if tag.name == "img" and tag.parent and tag.parent.name == "noscript":
        return picture_of(tag.parent)
    return str(tag.get("poster", "")) if tag.name == "video" else picture_of(tag)


def _opened_by(tag: Tag, base: str) -> tuple[str, ...]:
    """The picture that a lightbox's link or button opens."""
    if tag.name not in ("a", "button"):
        return ()
    named = (str(tag.get(name, "")) for name in OPENED_PICTURE)
    files = photo_urls((value for value in named if PHOTO_FILE.search(value)), base)
    # A button that shares a picture has that picture's address in its query.
    return tuple(url for url in files if PHOTO_FILE.search(unquote(urlsplit(url).path)))[:1]


def _is_ornament(tag: Tag, is_enlarged: bool) -> bool:
    if is_called_ornament(str(tag.get("alt", ""))) or any(map(is_ornament_holder, _with_parents(tag))):
        return True
    sides = (str(tag.get(side, "")).removesuffix("px") for side in ("width", "height"))
    is_small = any(side.isdecimal() and 1 < int(side[:6]) < MAX_THUMBNAIL_PIXELS for side in sides)
    return tag.name in IMAGE_TAGS and is_small and not is_enlarged and "srcset" not in tag.attrs


def _with_parents(tag: Tag) -> Iterator[Tag]:
    # A theme's classes on <body> describe the whole page.
    return (each for each in (tag, *islice(tag.parents, 2)) if each.name not in ("body", "html"))


def _title_or_text(tag: Tag) -> str | None:
    inside = _tags_if_small(tag)
    titles = [t for t in inside if t.name in HEADINGS] or [
        t for t in inside[1:] if NAME_CLASS.search(str(t.get("class")))
    ]
    # Under several titles, the picture is of any one of them.
    return _short(text_of(titles[0] if titles else tag)) if inside and len(titles) <= 1 else None


def _stated_caption(tags: list[Tag]) -> str | None:
    stated = (str(tag[name]) for tag in tags for name in CAPTION_ATTRIBUTES if name in tag.attrs)
    texts = (unescape(remove_tags(text[: 5 * MAX_CAPTION].replace("<", " <"))) for text in stated)
    return next(filter(None, map(_short, texts)), None)


def _short(text: object) -> str | None:
    short = collapse_spaces(text) if isinstance(text, str) else None
    return short[:MAX_CAPTION] if short and any(map(str.isalpha, short)) else None
