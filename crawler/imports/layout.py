"""Reading a folder of photos as restaurants, menus and dishes."""

import re
import shlex
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

from crawler.imports.class_names import NUMBER, class_names
from crawler.imports.dataset_splits import listed_splits, split_beside_classes, split_holders
from crawler.imports.listing import Listing, Parts
from crawler.imports.photo_files import Member, PhotoSource
from crawler.names import is_damaged_word_in
from menuset.console import say
from menuset.errors import UserError
from menuset.files.s3 import Location, folder_name
from menuset.workspace import Workspace

LAYOUTS = "<dish>/, <restaurant>/<dish>/ or <restaurant>/<menu>/<dish>/"
MAX_DEPTH = 3
UNTAGGED = "untagged"
CONTENTS = re.compile(
    r"((food|dish|menu|my)[ _-]?)?(photos?|pictures?|pics|images?|imgs?|fotos?|bilder|im[aá]genes|immagini"
    r"|dishes|food|menus?|gallery|jpe?gs?|originals)",
    re.I,
)
# Inside a dataset, these hold files and are no class. "Food" can be one.
FILES = re.compile(r"images?|imgs?|photos|jpegimages|data", re.I)
DATASET_TABLE = re.compile(r"metadata\.(csv|jsonl)|.*\.parquet", re.I)


@dataclass(frozen=True)
class PhotoFile:
    path: PhotoSource
    parts: Parts  # From the imported folder.
    folders: Parts  # Those of them that name its restaurant, menu and dish.
    split: str | None = None
    is_untagged: bool = False  # Then `folders` has at most its restaurant.

    @property
    def source(self) -> str:
        return "/".join(self.parts)

    @property
    def restaurant(self) -> str | None:
        return spaced(self.folders[0]) if len(self.folders) > (0 if self.is_untagged else 1) else None

    @property
    def menu(self) -> str | None:
        return spaced(self.folders[1]) if len(self.folders) == MAX_DEPTH else None

    @property
    def dish(self) -> str:
        return spaced(self.folders[-1])


def find_photos(
    listing: Listing, is_dataset: bool = True, with_untagged: bool = False, is_named: bool = False
) -> list[PhotoFile]:
    """Unless it `is_dataset`, no folder's name is taken for a split or a class's number.

    `is_named` says that the user gave the folder's restaurant.
    """
    entries = [PhotoFile(path, parts, parts[:-1]) for parts, path in listing.photos.items()]
    if is_dataset:
        entries = _with_class_names(_with_splits(entries, listing), listing)
    left_out = listing.left_out
    if all(FILES.fullmatch(entry.folders[-1]) for entry in entries if entry.folders):
        entries = [replace(entry, folders=()) for entry in entries]
    untagged = _untagged(entries, is_named) if with_untagged else {}
    entries = [entry for entry in entries if entry.parts not in untagged]
    left_out["photos that are in no dish's folder"] += sum(not entry.folders for entry in entries)
    left_out[f"photos more than {MAX_DEPTH} folders down"] += sum(len(e.folders) > MAX_DEPTH for e in entries)
    entries = [entry for entry in entries if 0 < len(entry.folders) <= MAX_DEPTH]
    _point_to_table(listing, has_dishes=bool(entries))
    entries += untagged.values()
    if not entries:
        found = "".join(f"; {count:,} {what}" for what, count in (+left_out).items())
        raise UserError(f"{listing.location} holds no photos in folders laid out as {LAYOUTS}{found}")
    for what, count in (+left_out).items():
        say(f"Left out {count:,} {what}.")
    return entries


def _untagged(entries: list[PhotoFile], is_named: bool) -> dict[Parts, PhotoFile]:
    """The photos beside a restaurant's dishes, or in its `untagged/`. A dataset's stray files are neither."""
    if any(entry.split for entry in entries):
        return {}
    restaurants = {entry.folders[0] for entry in entries if len(entry.folders) > 1}
    # Among folders of dishes, one that has a folder inside is still a dish.
    is_of_restaurants = {entry.folders[0] for entry in entries if entry.folders} == restaurants
    has_dishes = any(entry.folders for entry in entries)
    found = {}
    for entry in entries:
        folders = entry.folders
        if folders and folders[-1].lower() == UNTAGGED:
            found[entry.parts] = replace(entry, folders=folders[:-1][:1], is_untagged=True)
        elif (len(folders) == 1 and is_of_restaurants) or (
            not folders and not restaurants and (is_named or has_dishes)
        ):
            found[entry.parts] = replace(entry, is_untagged=True)
    return found


def _with_splits(entries: list[PhotoFile], listing: Listing) -> list[PhotoFile]:
    folders = {entry.folders for entry in entries}
    if holders := split_holders(folders):
        return _without_wrappers(_from_split_folders(entries, holders, listing), min(map(len, holders)))
    if listed := listed_splits(listing):
        entries = [replace(e, split=split) for e in entries for split in listed.get(e.parts) or (None,)]
        return _without_wrappers(entries)
    if name := split_beside_classes(folders):
        raise UserError(
            f"{listing.location}: {name}/ repeats the dishes beside it, so it looks like a split. "
            "Move those beside it into train/, or rename it if it is a restaurant"
        )
    return entries


def _from_split_folders(
    entries: list[PhotoFile], holders: dict[Parts, dict[str, str]], listing: Listing
) -> list[PhotoFile]:
    """Reads `train/<dish>/` and `<dish>/train/`, and takes the split out of the folders."""
    divided: list[tuple[PhotoFile, Parts, Parts]] = []
    for entry in entries:
        folders = entry.folders
        level = next((level for level in range(len(folders)) if folders[:level] in holders), None)
        if level is None:
            divided.append((entry, folders, ()))
        elif split := holders[folders[:level]].get(folders[level]):
            # Archives often repeat it, as in `train/train/`.
            inner = tuple(n for n in folders[level:] if n != folders[level] and not FILES.fullmatch(n))
            divided.append((replace(entry, split=split), folders[:level], inner))
        else:
            # It may be held out under a name that is not known here.
            listing.left_out[f"photos in {folders[level]}/, which is beside the splits and is none"] += 1
    above_dishes = {outer for _, outer, inner in divided if inner}
    if len(holders) == 1:
        above_dishes.update(holders)  # One folder of splits is a dataset, and not its only dish.
    return [
        replace(entry, folders=() if outer in above_dishes and not inner else (*outer, *inner))
        for entry, outer, inner in divided
    ]


def _with_class_names(entries: list[PhotoFile], listing: Listing) -> list[PhotoFile]:
    dishes = {entry.folders[-1] for entry in entries if entry.folders}
    numbered = {name for name in dishes if NUMBER.fullmatch(name)}
    if 2 * len(numbered) <= len(dishes):
        return entries
    names = class_names(listing, set(map(int, numbered)))
    return [
        replace(entry, folders=(*entry.folders[:-1], names[int(entry.folders[-1])]))
        if entry.folders and entry.folders[-1] in numbered
        else entry
        for entry in _without_wrappers(entries)
    ]


def _without_wrappers(entries: list[PhotoFile], most: int | None = None) -> list[PhotoFile]:
    """The folders above all of a dataset's classes, as `food-101/images/`, are no restaurant or menu."""
    placed = [entry for entry in entries if entry.folders]
    above = {entry.folders[:-1] for entry in [entry for entry in placed if entry.split] or placed}
    shared = takewhile(lambda names: len(set(names)) == 1, zip(*above, strict=False))
    wrappers = tuple(names[0] for names in shared)[:most]
    return [
        replace(entry, folders=entry.folders[len(wrappers) :])
        if entry.folders[: len(wrappers)] == wrappers
        else entry
        for entry in entries
    ]


def _point_to_table(listing: Listing, has_dishes: bool) -> None:
    tables = [file for parts, file in listing.others.items() if DATASET_TABLE.fullmatch(parts[-1])]
    if not (tables or has_dishes):
        tables = [file for parts, file in listing.others.items() if parts[-1].endswith((".csv", ".tsv"))]
    if not tables:
        return
    is_parquet = all(str(table).endswith(".parquet") for table in tables)
    advice = f"run `crawl table {shlex.quote(str(listing.location if is_parquet else tables[0]))}`"
    if isinstance(tables[0], Member):
        advice = f"unpack it, and run `crawl table` on {tables[0].name!r}"
    if len(tables) > 1 and not is_parquet:
        advice += f", and likewise for the other {len(tables) - 1:,}"
    if not has_dishes:
        raise UserError(f"{listing.location} has no folders of dishes, but a table; {advice}")
    say(f"The folders name the dishes. To take them from the table beside them, {advice}.")


def restaurant_name(workspace: Workspace, root: Location) -> str:
    """For a folder of dishes. `luigis/photos` is named after what it holds, so it is Luigi's."""
    folder, private = root.resolve(), (workspace.root.resolve(), Path.home())
    while CONTENTS.fullmatch(folder_name(folder)):
        is_top, folder = not folder.name, folder.parent
        # The workspace and the user's home are no restaurants, and their names are private.
        if is_top or any(path.is_relative_to(str(folder)) for path in private):
            return spaced(folder_name(root))
    return spaced(folder_name(folder))


def spaced(name: str) -> str:
    """An underscore in a folder's name is a space, unless it stands for a lost letter."""
    return name if is_damaged_word_in(name) else " ".join(name.replace("_", " ").split())
