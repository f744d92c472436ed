"""Sources that read what users already have."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from crawler.commands.common import Name, crawling


def folder(directory: Annotated[Path, Argument(metavar="DIR")], name: Name = None) -> None:
    """Import folders of photos.

    DIR holds <dish>/, <restaurant>/<dish>/ or <restaurant>/<menu>/<dish>/ folders, or the dataset of
    Bolaños et al. with its info.json files. Importing DIR again replaces what it gave before.

    Example: crawl folder ~/photos
    """
    from crawler.imports.folder import import_folder
    from crawler.imports.layout import find_photos

    root = directory.expanduser()
    entries = find_photos(root)
    with crawling("folder", name, root.resolve().name) as crawl:
        import_folder(crawl, root, entries)
