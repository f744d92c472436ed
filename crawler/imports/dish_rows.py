"""Rows read as restaurants, dishes and photos. They are checked in a first pass, and never held."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from crawler.imports.columns import CENTS
from crawler.imports.numbers import marks_shown, named_currency, read_point, read_price
from crawler.imports.photo_cells import PhotoCell, looks_like_photo, read_photo_cell, split_photos
from crawler.names.currencies import only
from crawler.records import Dish, Restaurant
from crawler.regions.geo import Point
from crawler.snapshot.branches import branches_by_point
from crawler.snapshot.filing.imports import address_in
from crawler.splits import read_split
from menuset.console import progress
from menuset.errors import UserError
from menuset.files.s3 import Location, reading
from menuset.files.sheets import Row


@dataclass(frozen=True, slots=True)
class DishRow:
    row: Row
    restaurant: Restaurant
    dish: Dish  # Without a name in a row of untagged photos.
    photos: list[PhotoCell]


class DishRows:
    """`rows` is read again for each iteration.

    Photos' paths start at `folder`, and `currency` is of the prices that name none.
    """

    def __init__(
        self,
        rows: Iterable[Row],
        path: Location,
        folder: Location,
        currency: str | None = None,
        is_named_by_file: bool = False,
    ) -> None:
        self.is_named_by_file = is_named_by_file
        self.rows, self.path, self.folder, self.currency = rows, path, folder, currency
        self.count = self.photo_count = 0
        self._marks: set[str] = set()
        self._unsettled: UserError | None = None  # The first price that needs the column's decimal mark.
        self._places: defaultdict[str, set[Point]] = defaultdict(set)
        self._unplaced: dict[str, tuple[int, str]] = {}  # Each name's first line without coordinates.
        self._file_count = self._missing_count = 0
        self._missing = (0, "")  # The first one's line and source.
        self._check_rows()
        self._mark = only(self._marks)
        if self._unsettled and not self._mark:
            raise self._unsettled
        self._branch_of = {key: branches_by_point(found) for key, found in self._places.items()}
        self._chains = {key for key, found in self._branch_of.items() if len(set(found.values())) > 1}
        self._require_branches()
        self._require_files()

    def __iter__(self) -> Iterator[DishRow]:
        for row in self.rows:
            cells, restaurant = row.cells, self._restaurant(row)
            menu, section, description, own_id = (
                cells[column] or None for column in ("menu", "section", "description", "dish_id")
            )
            price, currency = self._price(row, self._mark)
            dish = Dish(
                restaurant.key, cells["dish"], menu, section, description, price, currency, own_id, row.extra
            )
            yield DishRow(row, restaurant, dish, self._photos(row))

    def _at(self, line: int, cause: object) -> UserError:
        return UserError(f"{self.path}, line {line}: {cause}")

    def _check_rows(self) -> None:
        with progress("Checking", None) as advance:
            for row in self.rows:
                try:
                    self._check(row)
                except UserError as error:
                    raise self._at(row.line, error) from error
                advance()

    def _check(self, row: Row) -> None:
        cells = row.cells
        self.count += 1
        self._marks |= marks_shown(cells["price"])
        try:
            self._price(row, None)
        except UserError as error:
            self._unsettled = self._unsettled or self._at(row.line, error)
        place = read_point(cells["latitude"], cells["longitude"])
        if not cells["restaurant_id"]:
            key = _restaurant(cells["restaurant"], "", None).key
            if place:
                self._places[key].add(place)
            else:
                self._unplaced.setdefault(key, (row.line, cells["restaurant"]))
        if cells["split"] and not read_split(cells["split"]):
            raise UserError(
                f"the split {cells['split'][:50]!r} is not train, validation or test; "
                "correct it, or give --column split= to take no splits"
            )
        for photo in self._photos(row):
            self.photo_count += 1
            if not isinstance(photo.target, str | bytes):
                self._file_count += 1
                with reading(self.path):
                    if not photo.target.exists():
                        self._missing = self._missing if self._missing_count else (row.line, photo.source)
                        self._missing_count += 1

    def _require_branches(self) -> None:
        if unplaced := [self._unplaced[key] for key in self._chains if key in self._unplaced]:
            line, name = min(unplaced)
            raise self._at(line, f"{name} is at several places; give this row coordinates or a restaurant_id")

    def _require_files(self) -> None:
        """A table that was moved away from its photos must not replace a good import."""
        line, source = self._missing
        is_stray_word = 2 * self._missing_count <= self.photo_count and not looks_like_photo(source)
        if 2 * self._missing_count > self._file_count and not is_stray_word:
            raise UserError(
                f"{self.path}: {self._missing_count:,} of {self._file_count:,} photo files are missing, "
                f"first {source!r} on line {line}. A path starts at the table's folder, and a URL with "
                "http:// or https://. To import without photos, give --column photo="
            )

    def _restaurant(self, row: Row) -> Restaurant:
        cells = row.cells
        restaurant = _restaurant(
            cells["restaurant"], cells["restaurant_id"], address_in(row.extra), self.is_named_by_file
        )
        if not (place := read_point(cells["latitude"], cells["longitude"])):
            return restaurant
        key = restaurant.key
        place = self._branch_of[key][place] if key in self._branch_of else place
        if key in self._chains:
            key += f"@{place[0]:.3f},{place[1]:.3f}"
        return _placed(restaurant, key, place)

    def _price(self, row: Row, mark: str | None) -> tuple[float | None, str | None]:
        cells = row.cells
        price, sign = read_price(cells[CENTS] or cells["price"], mark, cells["currency"] or self.currency)
        if price is None:
            return None, cells["currency"] or None
        currency = cells["currency"] or named_currency(sign, self.currency)
        return price / 100 if cells[CENTS] else price, currency

    def _photos(self, row: Row) -> list[PhotoCell]:
        if not (cell := row.cells["photo"]):
            return []
        return [read_photo_cell(text, self.folder) for text in split_photos(cell, self.folder)]


@lru_cache(maxsize=10_000)
def _restaurant(name: str, own_id: str, address: str | None, is_whole_import: bool = False) -> Restaurant:
    restaurant = (
        Restaurant(f"own:{own_id}", name or None, own_id=own_id) if own_id else Restaurant.named(name)
    )
    return replace(restaurant, address=address, is_whole_import=is_whole_import)


@lru_cache(maxsize=10_000)
def _placed(restaurant: Restaurant, key: str, place: Point) -> Restaurant:
    return replace(restaurant, key=key, latitude=place[0], longitude=place[1])
