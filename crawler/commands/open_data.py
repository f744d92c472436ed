"""`crawl osm` and `crawl web-photos`."""

from typing import Annotated

from typer import Option

from crawler.commands.common import (
    AllowHost,
    BaseUrl,
    Concurrency,
    Delay,
    Limit,
    Name,
    Refresh,
    Timeout,
    crawling,
)
from crawler.fetching.options import DEFAULT_CONCURRENCY, DEFAULT_DELAY, DEFAULT_TIMEOUT, FetchOptions
from menuset.console import say
from menuset.errors import UserError
from menuset.workspace import Workspace

DEFAULT_RADIUS_M = 1000
PHOTOS_PER_NAME = 50


def osm(
    region: Annotated[
        str | None, Option(help='A US state, a city such as "Portland, OR", or SOUTH,WEST,NORTH,EAST.')
    ] = None,
    near: Annotated[str | None, Option(metavar="LAT,LON", help="A point, in place of a region.")] = None,
    radius: Annotated[
        float | None,
        Option(min=1, max=100_000, metavar="METRES", help=f"Around --near.  [default: {DEFAULT_RADIUS_M}]"),
    ] = None,
    name: Name = None,
    base_url: BaseUrl = None,
    delay: Delay = DEFAULT_DELAY,
    concurrency: Concurrency = DEFAULT_CONCURRENCY,
    timeout: Timeout = DEFAULT_TIMEOUT,
    refresh: Refresh = False,
    limit: Limit = None,
    allow_host: AllowHost = None,
) -> None:
    """Find restaurants in OpenStreetMap, and read the menus on their own sites. No key is needed.

    Example: crawl osm --region "Portland, OR" --limit 20
    """
    from crawler.regions.geo import parse_point
    from crawler.regions.typed import Region, resolve_region
    from crawler.sources.osm import Circle, OsmSpider

    options = FetchOptions(delay, concurrency, timeout, refresh, limit, allow_host)
    area: Region | Circle
    if near is not None and region is None:
        area = Circle(*parse_point(near), radius or DEFAULT_RADIUS_M)
        latitude, longitude = area.latitude, area.longitude
        description = f"within {area.radius_m:g} m of {latitude},{longitude}"
        slug = f"{abs(latitude)}{'ns'[latitude < 0]}-{abs(longitude)}{'ew'[longitude < 0]}"
    elif region is not None and near is None and radius is None:
        area = resolve_region(region)
        description, slug = area.description, area.slug
    else:
        raise UserError("give either --region NAME, or --near LAT,LON with an optional --radius")
    say(f"Region: {description}")
    with crawling("osm", name, slug) as crawl:
        spider = OsmSpider(crawl, options, area, base_url)
        spider.run()
        spider.require_whole_map()
        if crawl.is_empty() and all(status == "done" for _, status, _, _ in crawl.outcomes()):
            raise UserError(f"OpenStreetMap lists no restaurant in this region: {description}")


def web_photos(
    every_name: Annotated[
        bool, Option("--all", help="Ask for names with enough photos too, as split.by origin needs.")
    ] = False,
    per_name: Annotated[int, Option(min=1, max=PHOTOS_PER_NAME, help="Photos for a name.")] = PHOTOS_PER_NAME,
    limit: Annotated[int | None, Option(min=1, help="Ask only for this many of the commonest names.")] = None,
    contact: Annotated[
        str | None,
        Option(envvar="MENUSET_CONTACT", help="Your email address or URL, which Wikimedia asks for."),
    ] = None,
    name: Name = None,
    base_url: Annotated[str | None, Option(help="One address for both services, for a test server.")] = None,
    commons_url: Annotated[str | None, Option(help="The address of Wikimedia Commons.")] = None,
    openverse_url: Annotated[str | None, Option(help="The address of Openverse.")] = None,
    delay: Annotated[
        float | None,
        Option(
            min=0,
            max=3600,
            help="Seconds between requests to a host. Never less than a public service allows.",
        ),
    ] = None,
    concurrency: Concurrency = DEFAULT_CONCURRENCY,
    timeout: Timeout = DEFAULT_TIMEOUT,
    allow_host: AllowHost = None,
) -> None:
    """Add openly licensed photos for the dish names that have too few.

    They come from Wikimedia Commons and Openverse, each with its licence and author.

    Example: crawl web-photos --contact you@example.org --limit 100
    """
    from crawler.snapshot.collect import chosen_crawls
    from crawler.sources.web_photos.openverse import DELAY
    from crawler.sources.web_photos.spider import Services, WebPhotoSpider
    from crawler.sources.web_photos.wanted import wanted_names

    urls = (commons_url or base_url, openverse_url or base_url)
    services = Services(*urls, contact, DELAY if delay is None else delay)
    pace = DEFAULT_DELAY if delay is None else delay
    options = FetchOptions(pace, concurrency, timeout, limit=limit, allowed_hosts=allow_host)
    others = [crawl for crawl in chosen_crawls(Workspace()) if crawl.name != (name or WebPhotoSpider.name)]
    if not others:
        raise UserError("there are no dish names yet; crawl some menus first, with `crawl osm` for example")
    names = wanted_names(Workspace(), others, every_name)
    if not names:
        say("No dish name needs more photos. --all asks for every name.")
        return
    say(f"Dish names that need photos: {len(names):,}")
    with crawling("web-photos", name) as crawl:
        WebPhotoSpider(crawl, options, names, services, per_name).run()
