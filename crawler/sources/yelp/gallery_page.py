"""A dish's photos: its item page, a page of its gallery, or the popular-dish JSON."""

import json
from dataclasses import dataclass

from crawler.sources.yelp.business_page import ApolloCache
from crawler.sources.yelp.common import (
    GalleryPhoto,
    PageChangedError,
    dig,
    original_photo_url,
    trimmed,
    yelp_photo_id,
    yelp_soup,
)

GALLERY_MARKUP = (
    "[class*=photo-box], [class*=media-landing], [class*=menu-item], [data-photo-id], .more-photos-link"
)
# A menu has photo boxes too, of other dishes. A link that is out of date redirects to it.
MENU_MARKUP = ".menu-sections"


@dataclass(frozen=True)
class GalleryPage:
    photos: list[GalleryPhoto]
    more_url: str | None


def parse_gallery(content: bytes) -> GalleryPage:
    """`more_url` leads from an item page to its gallery, and from a gallery page to the next."""
    if content.lstrip().startswith(b"{"):
        return _from_json(content)
    soup = yelp_soup(content)
    if soup.select_one(MENU_MARKUP) or not soup.select_one(GALLERY_MARKUP):
        raise PageChangedError("the page is neither a dish's page nor a gallery")
    images = soup.select("li[data-photo-id] img")
    if not images and ApolloCache(soup).business_key():
        raise PageChangedError("a business page came in place of the dish's photos")
    images = images or soup.select(".photo-box img:not(.media-avatar img)")
    more = soup.select_one("a.more-photos-link[href]") or soup.select_one("a.next[href], [rel~=next][href]")
    photos = _distinct([(image.get("src"), _caption_in(str(image.get("alt", "")))) for image in images])
    return GalleryPage(photos, str(more["href"]) if more else None)


def _from_json(content: bytes) -> GalleryPage:
    try:
        media = json.loads(content).get("mediaItems")
    except (ValueError, RecursionError) as error:
        raise PageChangedError("the popular dish's answer is not JSON") from error
    if not isinstance(media, list):
        raise PageChangedError("the popular dish's answer has no list of media")
    return GalleryPage(_distinct([(dig(item, "url"), dig(item, "caption")) for item in media]), None)


def _distinct(urls_and_captions: list[tuple[object, object]]) -> list[GalleryPhoto]:
    photos: dict[str | None, GalleryPhoto] = {}
    for sized_url, caption in urls_and_captions:
        if url := original_photo_url(sized_url):
            photos.setdefault(yelp_photo_id(url), GalleryPhoto(url, trimmed(caption)))
    return list(photos.values())


def _caption_in(alt: str) -> str:
    """`alt` reads "Photo of NAME - CITY, COUNTRY. CAPTION", and the name and city may hold full stops."""
    if not alt.startswith("Photo of "):
        return alt
    after_city = alt.partition(" - ")[2].partition(", ")[2]
    return (after_city or alt).partition(". ")[2]
