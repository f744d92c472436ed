"""A sheet's rows, each made whole: with its restaurant, its dish or a photo, and no `N/A`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from crawler.imports.columns import ADDRESS, CENTS, IDENTIFYING, Columns
from crawler.imports.empty_cells import is_empty, is_no_dish, is_no_name
from menuset.files.sheets import Row, Sheet, plain_title

NAMES = ("restaurant", "dish")
IS_MARKER = {"restaurant": is_no_name, "dish": is_no_dish}
OF_THE_PHOTO = ("photo", "license", "attribution", "split")
PRODUCT_KEY = re.compile("(url)?handle|(item|product)id")


def is_whole(row: Row) -> bool:
    return bool(row.cells["dish"]) and _has_restaurant(row)


def is_untagged_photo(row: Row) -> bool:
    return bool(row.cells["photo"]) and not row.cells["dish"] and _has_restaurant(row)


def _has_restaurant(row: Row) -> bool:
    return bool(row.cells["restaurant"] or row.cells["restaurant_id"])


@dataclass
class TableRows:
    sheet: Sheet
    columns: Columns
    defaults: dict[str, str]  # For columns that the table lacks.
    left_out: list[int] = field(default_factory=list)  # Their lines, as of the last reading.

    def __iter__(self) -> Iterator[Row]:
        """A further photo, in a column or a row of its own, comes as another row of its dish."""
        taken, more_photos = self.columns.taken, self.columns.more_photos
        cells = {column: title for column, title in taken.items() if column != ADDRESS}
        sheet = self.sheet.taking(cells | {f"photo {title}": title for title in more_photos})
        # A marker in one of these may be part of an id.
        literal = (*NAMES, *IDENTIFYING) if self.columns.is_explicit else ()
        checks = [(c, IS_MARKER.get(c, is_empty)) for c in cells if c not in literal]
        self.left_out, above = [], None
        for row in sheet:
            for column, is_marker in checks:
                if is_marker(row.cells[column]):
                    row.cells[column] = ""
            if ADDRESS in taken and (address := self._address(row)):
                row.extra[ADDRESS] = address
            if is_whole(whole := replace(row, cells=row.cells | self.defaults) if self.defaults else row):
                yield (above := whole)
            elif above and self._continues(row, above):
                if row.cells["photo"]:
                    yield _with_photo(above, row)
            else:
                photos = [row.cells["photo"], *(row.cells[f"photo {title}"] for title in more_photos)]
                unpriced = whole.cells | {"price": "", CENTS: ""}
                shown = [replace(whole, cells=unpriced | {"photo": c}) for c in photos if not is_empty(c)]
                yield from (untagged := list(filter(is_untagged_photo, shown)))
                self.left_out += [] if untagged else [row.line]
                above = None
                continue
            for title in more_photos:
                if not is_empty(photo := row.cells[f"photo {title}"]):
                    yield replace(above, cells=above.cells | {"photo": photo})

    def _address(self, row: Row) -> str | None:
        title = self.columns.taken[ADDRESS]
        also = (row.cells[c] for c, other in self.columns.taken.items() if other == title and c != ADDRESS)
        return row.extra.get(title) or next(also, None)

    def _continues(self, row: Row, above: Row) -> bool:
        """Shops export a product's further photos and sizes on rows without its name."""
        if row.cells["dish"] or row.cells["restaurant"] not in ("", above.cells["restaurant"]):
            return False
        if key := _product_key(row):
            return key == _product_key(above)
        # With only a name to miss, this may as well be a photo that nobody has labelled.
        details = [column for column in self.columns.taken if column not in ("dish", ADDRESS, *OF_THE_PHOTO)]
        is_bare = not any(row.cells[column] for column in details)
        return bool(row.cells["photo"]) and is_bare and any(above.cells[column] for column in details)


def _product_key(row: Row) -> str:
    others = (text for title, text in row.extra.items() if PRODUCT_KEY.fullmatch(plain_title(title)))
    return row.cells["dish_id"] or next(others, "")


def _with_photo(dish: Row, photo: Row) -> Row:
    own = {column: photo.cells[column] for column in OF_THE_PHOTO}
    own["split"] = own["split"] or dish.cells["split"]
    return Row(photo.line, dish.cells | own, dish.extra | photo.extra)
