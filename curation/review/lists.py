"""The grids and the queues: their pages, filters and counts."""

from typing import Literal

from pydantic import BaseModel, Field

from curation.review.index import Index, Record

PAGE = 60
# Each list's table, and what its rows are.
KINDS = {
    **dict.fromkeys(("photos", "audit", "matches", "ambiguous", "copies"), "photo"),
    **dict.fromkeys(("dishes", "names", "short"), "dish"),
    "restaurants": "restaurant",
    "menus": "menu",
}
FILTERS = {
    "photo": ("split", "crawl", "license", "label_source", "reason"),
    "dish": ("split", "found_by", "license", "label_source", "reason"),
    "restaurant": ("split", "found_by", "license", "label_source", "why_not", "reason"),
    "menu": ("found_by", "read_by"),
}
# A dish or a restaurant passes these if one of its photos does.
OF_PHOTOS = {"dish": ("license", "label_source"), "restaurant": ("split", "license", "label_source")}
NONE, ANY = "(none)", "(any)"
BY_NAME = "contains(folded_name, folded($text))"
IN_RESTAURANT = f"restaurant_id IN (SELECT restaurant_id FROM restaurants WHERE {BY_NAME})"
SEARCHES = {
    "photo": f"{BY_NAME} OR {IN_RESTAURANT} OR contains(lower(caption), lower($text)) OR source = $text"
    " OR (length($text) >= 8 AND starts_with(photo_id, $text))",
    "dish": f"{BY_NAME} OR {IN_RESTAURANT} OR dish_id = $text",
    "restaurant": f"{BY_NAME} OR contains(folded(address), folded($text)) OR restaurant_id = $text",
    "menu": f"{BY_NAME} OR {IN_RESTAURANT}",
}


class Wanted(BaseModel):
    page: int = Field(1, ge=1, le=10**7)
    text: str = Field("", max_length=500)
    by: Literal["name", "words"] = "name"
    like: str = ""
    restaurant: str = ""
    dish: str = ""
    split: str = ""
    crawl: str = ""
    license: str = ""
    label_source: str = ""
    reason: str = ""
    found_by: str = ""
    why_not: str = ""
    read_by: str = ""


def page_of(
    index: Index, table: str, wanted: Wanted, among: list[str] | None = None
) -> tuple[list[Record], int]:
    """A page's rows, and the count of all. `among` are the photos that a search found, best first."""
    kind = KINDS[table]
    conditions, values = _filters(kind, wanted)
    order = ""
    if among is not None:
        conditions.append("photo_id IN (SELECT unnest($among::VARCHAR[]))")
        values["among"], order = among, "ORDER BY list_position($among, photo_id), rowid"
    elif wanted.text.strip():
        conditions.append(f"({SEARCHES[kind]})")
        values["text"] = wanted.text.strip()
    query = f"FROM {table} WHERE {' AND '.join(conditions) or 'true'}"
    rows = index.rows(f"{query} {order} LIMIT {PAGE} OFFSET {(wanted.page - 1) * PAGE}", **values)
    return rows, index.value(f"SELECT count(*) {query}", **values)


def _filters(kind: str, wanted: Wanted) -> tuple[list[str], Record]:
    chosen = {column: getattr(wanted, column) for column in FILTERS[kind]}
    chosen |= {
        "restaurant_id": wanted.restaurant,
        "dish_id": wanted.dish if kind in ("photo", "dish") else "",
    }
    conditions, values = [], {}
    for column, value in chosen.items():
        if not value:
            continue
        if value in (NONE, ANY):
            condition = f"{column} IS {'NULL' if value == NONE else 'NOT NULL'}"
        else:
            condition, values[column] = f"{column} = ${column}", value
        if column in OF_PHOTOS.get(kind, ()):
            condition = f"{kind}_id IN (SELECT {kind}_id FROM photos WHERE {condition})"
        conditions.append(condition)
    return conditions, values


def choices(index: Index, table: str) -> dict[str, list[Record]]:
    """Each filter's values, the commonest first."""
    kind, found = KINDS[table], {}
    for column in FILTERS[kind]:
        rows = table
        if column in OF_PHOTOS.get(kind, ()):
            rows = f"(SELECT DISTINCT {kind}_id, {column} FROM photos) SEMI JOIN {table} USING ({kind}_id)"
        query = f"SELECT coalesce({column}, $none) AS value, count(*) AS count FROM {rows} GROUP BY 1"
        found[column] = index.rows(f"{query} ORDER BY 2 DESC, 1 LIMIT 200", none=NONE)
    return found


def sizes(index: Index) -> Record:
    counts = ", ".join(f"(SELECT count(*) FROM {table}) AS {table}" for table in KINDS)
    return index.rows(f"SELECT {counts}")[0]
