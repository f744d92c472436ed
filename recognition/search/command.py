"""`recognize search`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from menuset.console import say
from menuset.errors import UserError
from menuset.workspace import Workspace
from recognition.requirements import require_cpu_extra

HERE = Workspace()


def search(
    words: Annotated[list[str] | None, Argument(metavar="[WORDS]", help="What the photos show.")] = None,
    like: Annotated[
        str | None, Option(metavar="ID", help="In place of words: a photo's id, or its start.")
    ] = None,
    top: Annotated[int, Option(metavar="N", min=1, help="Photos to show.")] = 10,
    restaurant: Annotated[
        str | None, Option(metavar="NAME", help="Only this restaurant's: its name, part of it, or its id.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FOLDER", file_okay=False, help="Also write the pictures here.")
    ] = None,
    release: Annotated[
        Path, Option(metavar="PATH", help="A release's folder, such as one you downloaded.")
    ] = HERE.release,
    as_json: Annotated[bool, Option("--json", help="Print one line of JSON for each photo.")] = False,
) -> None:
    """Find the release's photos, tagged or not, that show what some words say.

    Example: recognize search "a can of soda" --out found
    """
    require_cpu_extra()
    from curation.release.reader import Release
    from recognition.data.dataset import Dataset
    from recognition.search.finding import search_photos
    from recognition.search.results import print_results, write_pictures

    if out and out.resolve().is_relative_to(release.resolve()):
        raise UserError(f"{out} is inside the release; give --out another folder")
    dataset = Dataset(HERE, Release(release))
    found = search_photos(dataset, " ".join(words or []), like=like, top=top, restaurant=restaurant)
    if found.empty:
        say("There is no photo to search among.")
    elif out:
        found["file"] = write_pictures(dataset.release, found, out)
        say(f"Pictures written to {out}: {len(found):,}.")
    print_results(found, as_json)
