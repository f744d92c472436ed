"""The photos in a site's stylesheet. It is read after the site's pages, which tell the rules in use."""

import zlib
from contextlib import suppress

from crawler.extract.gallery import ShownPhoto, each_once
from crawler.extract.ornaments import is_ornament_file
from crawler.extract.stylesheets import backgrounds_in, names_in
from crawler.store.crawl import Crawl
from crawler.store.held import OF_SITE


def stored_pages(crawl: Crawl, site: str, start: str) -> list[bytes]:
    """Compressed, as they are stored."""
    query = (
        "SELECT content FROM tasks JOIN contents ON task = key JOIN documents USING (task)"
        f" WHERE {OF_SITE} AND format = 'page' AND refusal IS NULL"
    )
    return [content for (content,) in crawl.db.execute(query, (site, start))]


def photos_in_stylesheet(content: bytes, url: str, pages: list[bytes]) -> list[ShownPhoto]:
    names: set[str] = set()
    for page in pages:
        with suppress(zlib.error):
            names |= names_in(zlib.decompress(page).decode(errors="replace"))
    urls = backgrounds_in(content.decode(errors="replace"), url, names)
    return each_once(ShownPhoto(url) for url in urls if not is_ornament_file(url))
