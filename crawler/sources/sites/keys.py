"""Which URLs belong to one restaurant's site."""

import re

from crawler.urls import host_of, without_tracking

# The end of a path that is a page of a site, and not a site of its own such as /locations/soho.
INNER_PAGE = re.compile(
    r"/((index|default|home)(\.\w+)?|[a-z]{2}|[\w%-]*\b(menus?|men%c3%bc|speisekarte|carte|carta)\b.*"
    r"|(food|drinks|lunch|dinner|brunch|breakfast|desserts?)(\.\w+)?)/?$"
)


def site_key(text: str) -> str:
    """Equal for the ways of writing one site's address, and for its home page and its menu page."""
    url = without_tracking(text)
    host = (url.host_port_subcomponent or "").removeprefix("www.")
    path = INNER_PAGE.sub("", url.raw_path.lower()).rstrip("/")
    return f"site:{host}{path}" + (f"?{url.raw_query_string}" if url.query else "")


def is_another_site(link: str, site: str) -> bool:
    """Whether a link leads from /stores/one into /stores/two, on a host with many restaurants."""
    if not host_of(link):
        return True
    target, parent = site_key(link).partition("?")[0], site.partition("?")[0].rpartition("/")[0]
    is_sibling = bool(parent) and target.startswith(f"{parent}/")
    return is_sibling and not f"{target}/".startswith(f"{site.partition('?')[0]}/")
