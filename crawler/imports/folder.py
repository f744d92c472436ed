"""`crawl folder`: folders and archives of photos, and the dataset of Bolaños, Valdivia and Radeva."""

import codecs
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import PurePosixPath

from crawler.archives import ARCHIVES
from crawler.imports.archive import open_archive
from crawler.imports.importer import import_photo, stem, supersede
from crawler.imports.layout import PhotoFile, find_photos, restaurant_name, spaced
from crawler.imports.listing import Listing, list_folder
from crawler.imports.paper import PaperRestaurant, paper_restaurants
from crawler.imports.photo_files import read_photo_id, size_and_version
from crawler.imports.sameness import FiledPhoto, FiledPhotos
from crawler.records import Dish, Photo, Record, Restaurant
from crawler.splits import read_folder_split
from crawler.store.writer import CrawlWriter
from menuset.console import progress, say
from menuset.errors import UserError
from menuset.files.s3 import Location, reading
from menuset.workspace import Workspace


@dataclass(frozen=True)
class Folder:
    root: Location
    entries: list[PhotoFile]
    own: Restaurant  # Of the dishes that are in no restaurant's folder.
    papers: dict[str | None, PaperRestaurant]

    def paper_of(self, entry: PhotoFile) -> PaperRestaurant | None:
        return self.papers.get(None) or self.papers.get(entry.parts[0])

    def restaurant_of(self, entry: PhotoFile) -> Restaurant:
        if paper := self.paper_of(entry):
            return paper.restaurant
        return self.own if entry.restaurant is None else Restaurant.named(entry.restaurant)

    def contents(self) -> FiledPhotos:
        return FiledPhotos(self._filed_photos())

    def _filed_photos(self) -> Iterator[FiledPhoto]:
        for entry in self.entries:
            with suppress(OSError):  # Importing reports it.
                size = size_and_version(entry.path)[0]
                yield FiledPhoto(self.restaurant_of(entry), size, cache(partial(read_photo_id, entry.path)))


@contextmanager
def open_folder(
    workspace: Workspace, root: Location, restaurant: str | None, encoding: str | None
) -> Iterator[Folder]:
    """Whatever is wrong with its layout is refused here, before a crawl is touched."""
    with _listed(workspace, root, encoding) as listing:
        papers = paper_restaurants(listing)
        entries = find_photos(listing, is_dataset=not papers, with_untagged=True, is_named=bool(restaurant))
        if split := _own_split(root):
            entries = [replace(entry, split=entry.split or split) for entry in entries]
        if restaurant is None:
            name = restaurant_name(
                workspace, root.resolve().parent / listing.name if _is_archive(root) else root
            )
            own = replace(Restaurant.named(spaced(listing.name)), name=name, is_whole_import=True)
        else:
            own = Restaurant.named(restaurant.strip())
            if not own.name or papers or all(entry.restaurant for entry in entries):
                raise UserError(f"--restaurant takes a name for a folder of dishes, as {root}/<dish>/")
        if given := Counter(entry.split for entry in entries if entry.split):
            sizes = ", ".join(f"{count:,} {split}" for split, count in sorted(given.items()))
            say(f"These photos keep the splits that they were given: {sizes}.")
        yield Folder(root, entries, own, papers)


@contextmanager
def _listed(workspace: Workspace, root: Location, encoding: str | None) -> Iterator[Listing]:
    try:
        codecs.lookup(encoding or "utf-8")
    except LookupError as error:
        raise UserError(f"{encoding!r} is not the name of an encoding, as cp437 and gbk are") from error
    if _is_archive(root):
        with open_archive(root, stem(root.name), encoding, workspace.root) as listing:
            yield listing
    else:
        yield list_folder(root, encoding)


def _is_archive(root: Location) -> bool:
    with reading(root):
        return root.name.lower().endswith(ARCHIVES) and root.is_file()


def _own_split(root: Location) -> str | None:
    """Of `data/test` or `test.zip`. With no other split beside it, `test` is just a name."""
    root = root.resolve()
    if not (split := read_folder_split(stem(root.name))):
        return None
    with suppress(OSError):
        if {read_folder_split(stem(other.name)) for other in root.parent.iterdir()} - {None, split}:
            return split
    return None


def import_folder(crawl: CrawlWriter, folder: Folder) -> None:
    supersede(crawl, folder.root, list(_records(crawl, folder)))


def _records(crawl: CrawlWriter, folder: Folder) -> Iterator[Record]:
    for described in folder.papers.values():
        yield described.restaurant
        yield from described.dishes

    seen, with_untagged = set(), set()
    with progress(crawl.name, len(folder.entries)) as advance:
        for entry in folder.entries:
            restaurant = folder.restaurant_of(entry)
            if entry.is_untagged:
                if restaurant not in with_untagged:
                    with_untagged.add(restaurant)
                    yield restaurant
                task = import_photo(crawl, entry.path, entry.source)
                yield Photo(restaurant.key, None, task.key, entry.source, split=entry.split)
                advance()
                continue
            if paper := folder.paper_of(entry):
                # The paper's crawler wrote `_` for each character that it lost, so names stay as they are.
                menu = entry.folders[-2] if len(entry.folders) > 1 else None
                dish = Dish(restaurant.key, entry.folders[-1], menu)
                source = paper.photo_urls.get(PurePosixPath(entry.parts[-1]).stem, entry.source)
            else:
                dish, source = Dish(restaurant.key, entry.dish, entry.menu), entry.source
            if entry.folders not in seen:
                seen.add(entry.folders)
                yield restaurant
                if not paper or (dish.name, dish.menu) not in {(d.name, d.menu) for d in paper.dishes}:
                    yield dish
            task = import_photo(crawl, entry.path, entry.source)
            yield Photo(
                restaurant.key,
                dish.name,
                task.key,
                source,
                listing=dish.listing,
                split=entry.split,
                label_source="user",
            )
            advance()
