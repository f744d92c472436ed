"""`recognize predict`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from crawler.commands.common import AllowHost
from menuset.errors import UserError
from recognition.requirements import require_cpu_extra


def predict(
    photos: Annotated[list[Path], Argument(metavar="PHOTO...", help="Photos of food.", readable=False)],
    menu: Annotated[
        Path | None,
        Option(metavar="FILE", exists=True, dir_okay=False, help="A list, table, PDF, photo or saved page."),
    ] = None,
    restaurant: Annotated[
        str | None,
        Option(metavar="NAME", help="A restaurant in the release: its name, part of it, or its id."),
    ] = None,
    at: Annotated[
        str | None, Option(metavar="LAT,LON", help="A position, in place of the photo's GPS.")
    ] = None,
    multi: Annotated[bool, Option("--multi", help="Name each plate on a table, with its box.")] = False,
    release: Annotated[
        Path | None, Option(metavar="PATH", help="A release's folder, such as one you downloaded.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print one line of JSON for each photo.")] = False,
    top: Annotated[
        int | None, Option(metavar="N", min=1, help="Dishes to show: by default all of a --menu, or else 10.")
    ] = None,
    encoder: Annotated[
        str | None, Option(metavar="NAME", help="base, large or module:name, in place of embed.encoder.")
    ] = None,
    lookup: Annotated[
        bool, Option("--lookup", help="Find nearby menus online. This sends the position to OpenStreetMap.")
    ] = False,
    contact: Annotated[
        str | None,
        Option(envvar="MENUSET_CONTACT", help="For --lookup: your email address or URL, for Wikimedia."),
    ] = None,
    base_url: Annotated[
        str | None, Option(help="For --lookup: one address for all three services, for a test server.")
    ] = None,
    delay: Annotated[
        float | None, Option(min=0, max=3600, help="For --lookup: seconds between requests to a host.")
    ] = None,
    allow_host: AllowHost = None,
) -> None:
    """Name the dish in each photo, from a menu, from the restaurants near it, or by a general name.

    Example: recognize predict lunch.jpg --menu menu.txt
    """
    given: dict[str, object] = {"--menu": menu, "--restaurant": restaurant, "--at": at, "--release": release}
    given |= {
        "--lookup": lookup or None,
        "--base-url": base_url,
        "--delay": delay,
        "--allow-host": allow_host,
    }
    _refuse_contradictions({flag for flag, value in given.items() if value is not None})
    require_cpu_extra()
    from crawler.regions.geo import parse_point
    from recognition.prediction.batch import Request, predict_photos
    from recognition.prediction.menu_file import read_menu
    from recognition.prediction.recognizer import DEFAULT_TOP, Recognizer

    dishes = read_menu(menu) if menu else None
    point = None if at is None else parse_point(at)
    request = Request(dishes, restaurant, point, top or (None if menu else DEFAULT_TOP), multi)
    recognizer, finder = Recognizer(release=release, encoder=encoder), None
    if lookup:
        from recognition.prediction.lookup import Lookup

        finder = Lookup(recognizer, base_url, contact, delay, allow_host).ranker
    if not predict_photos(recognizer, photos, request, finder, as_json):
        raise Exit(1)


def _refuse_contradictions(flags: set[str]) -> None:
    for flag, others, reason in (
        ("--menu", {"--restaurant", "--at", "--lookup"}, "ranks only the dishes in its file"),
        ("--lookup", {"--restaurant", "--release"}, "finds restaurants online"),
    ):
        if flag in flags and (clashes := others & flags):
            raise UserError(f"{flag} {reason}, so it cannot go with {min(clashes)}")
    if "--lookup" not in flags and (idle := flags & {"--base-url", "--delay", "--allow-host"}):
        raise UserError(f"{min(idle)} does nothing without --lookup")
