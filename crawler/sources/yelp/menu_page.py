"""One menu of a business, with links to its other menus."""

from dataclasses import dataclass

from bs4 import Tag

from crawler.extract.markup import text_of
from crawler.names.prices import parse_price
from crawler.records import MenuItem
from crawler.sources.yelp.common import PageChangedError, original_photo_url, yelp_soup


@dataclass(frozen=True)
class MenuPage:
    name: str | None
    items: list[MenuItem]
    item_urls: dict[str, str]
    sub_menu_urls: list[str]


def parse_menu(content: bytes) -> MenuPage:
    soup = yelp_soup(content)
    if soup.select_one(".menu-sections") is None:
        raise PageChangedError("the menu page has no menu sections")
    tabs = soup.select("ul.sub-menus li.sub-menu")
    menu = next((text_of(tab) for tab in tabs if tab.select_one("a[href]") is None), None)
    items, section = [], None
    item_urls: dict[str, str] = {}
    for tag in soup.select(".menu-sections .section-header, .menu-sections .menu-item"):
        if "section-header" in tag.get_attribute_list("class"):
            section = text_of(tag.select_one("h2, h3") or tag)
        elif name := text_of(tag.select_one(".menu-item-details h4")):
            description = text_of(tag.select_one(".menu-item-details-description"))
            items.append(MenuItem(name, menu, section, description, *_price(tag), _thumbnails(tag)))
            if link := tag.select_one("a[href*='/item/']"):
                item_urls.setdefault(name, str(link["href"]))
    if not items and any(text_of(sections) for sections in soup.select(".menu-sections")):
        raise PageChangedError("the menu page has sections but no dish that can be read")
    sub_menu_urls = [str(link["href"]) for tab in tabs for link in tab.select("a[href]")]
    return MenuPage(menu, items, item_urls, list(dict.fromkeys(sub_menu_urls)))


def _price(item: Tag) -> tuple[float | None, str | None]:
    """The first price. In a table of sizes, only the currency tells `$9` from `12 inch`."""
    cells = item.select(".menu-item-price-amount, .menu-item-prices td, .menu-item-price-amount td")
    prices = [parse_price(text_of(cell)) for cell in cells if cell.find("td") is None]
    prices = [price for price in prices if price[0] is not None]
    return min(prices, key=lambda price: price[1] is None, default=(None, None))


def _thumbnails(item: Tag) -> tuple[str, ...]:
    if "menu-item-placeholder-photo" in item.get_attribute_list("class"):
        return ()
    urls = (original_photo_url(image.get("src")) for image in item.select("img.photo-box-img"))
    return tuple(dict.fromkeys(filter(None, urls)))
