"""Parsers for Yelp's pages: bytes in, frozen records out, nothing fetched.

URLs are returned as they stand in the page, except that photos are given at their original size.
A page of another kind than the one asked for raises `PageChangedError`.
"""

from crawler.sources.yelp.business_page import (
    BusinessPage,
    is_business_page,
    parse_business,
    popular_dish_slugs,
)
from crawler.sources.yelp.common import GalleryPhoto, PageChangedError, is_block_page, photo_id_of
from crawler.sources.yelp.gallery_page import GalleryPage, parse_gallery
from crawler.sources.yelp.menu_page import MenuPage, parse_menu
from crawler.sources.yelp.search_page import SearchPage, parse_search

__all__ = [
    "BusinessPage",
    "GalleryPage",
    "GalleryPhoto",
    "MenuPage",
    "PageChangedError",
    "SearchPage",
    "is_block_page",
    "is_business_page",
    "parse_business",
    "parse_gallery",
    "parse_menu",
    "parse_search",
    "photo_id_of",
    "popular_dish_slugs",
]
