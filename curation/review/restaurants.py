"""One restaurant: what its crawl found, its menu, and the dishes that a photo of it can be moved to."""

import json
from collections.abc import Mapping

from crawler.findings.causes import Cause
from crawler.findings.documents import listed_reasons
from curation.review.index import Index, Record
from curation.review.standing import Standing, written_id

CAUSES = {cause.value: cause for cause in Cause}
IS_LISTED = "(reason IS NULL OR reason = 'too_few_photos')"
MENU = f"""
SELECT dish.* REPLACE (
    coalesce(entry.section, dish.section) AS section, coalesce(entry.price, dish.price) AS price,
    coalesce(entry.currency, dish.currency) AS currency
), menu
FROM (FROM dishes WHERE restaurant_id = $id AND {IS_LISTED}) AS dish
LEFT JOIN (FROM entries WHERE restaurant_id = $id) AS entry USING (dish_id)
ORDER BY menu, position, name
"""


def menu_of(index: Index, restaurant_id: str) -> list[Record]:
    return index.rows(MENU, id=restaurant_id)


def findings_of(restaurant: Record) -> Record:
    cause = CAUSES.get(restaurant["why_not"])
    return {
        "why_not": cause and f"{cause.meaning} {cause.remedy}",
        "read": json.loads(restaurant["documents"] or "[]"),
        "turned_down": listed_reasons(json.loads(restaurant["turned_down"] or "{}")),
    }


def documents_of(standing: Standing, restaurant_id: str) -> list[str]:
    """The addresses that it was read from, the fullest first."""
    index = standing.index
    if standing.is_taken("restaurant", restaurant_id):
        return []
    query = "SELECT document FROM dishes WHERE restaurant_id = $id AND document NOTNULL GROUP BY 1"
    listed = [row["document"] for row in index.rows(f"{query} ORDER BY count(*) DESC, 1", id=restaurant_id)]
    found = index.rows("FROM restaurants WHERE restaurant_id = $id", id=restaurant_id)
    return list(dict.fromkeys([*listed, *(url for row in found for url, _ in findings_of(row)["read"])]))


def photos_by_source(standing: Standing, restaurant_id: str) -> dict[str, str]:
    query = "SELECT source, photo_id FROM photos WHERE restaurant_id = $id"
    rows = standing.index.rows(query, id=restaurant_id)
    return {row["source"]: row["photo_id"] for row in rows if row["photo_id"] not in standing.hidden}


def name_likeness(index: Index, restaurant_id: str, name: str) -> dict[str, float]:
    """By the keys of its dishes' names."""
    query = "SELECT name_key, jaro_winkler_similarity(folded_name, folded($name)) AS score FROM dishes"
    rows = index.rows(f"{query} WHERE restaurant_id = $id AND {IS_LISTED}", id=restaurant_id, name=name)
    return {row["name_key"]: row["score"] for row in rows}


def dish_targets(standing: Standing, menu: list[Record], scores: Mapping[str, float]) -> list[Record]:
    """By the `scores` of their names' keys, and otherwise in the menu's order."""
    dishes = {row["dish_id"]: row for row in sorted(menu, key=lambda row: -scores.get(row["name_key"], -1))}
    return [
        {"id": key, "ref": written_id("dish", key), "name": row["name"], "remark": row["section"]}
        for key, row in dishes.items()
        if not standing.is_taken("dish", key)
    ]


def restaurant_targets(standing: Standing, text: str, near: str) -> list[Record]:
    """Those with `text` in their names, the most like the name `near` first."""
    rows = standing.index.rows(
        "SELECT restaurant_id AS id, name, coalesce(address, website) AS remark FROM restaurants"
        " WHERE reason IS NULL AND contains(folded_name, folded($text))"
        " ORDER BY jaro_winkler_similarity(folded_name, folded($near)) DESC, place LIMIT 50",
        text=text,
        near=near,
    )
    return [
        row | {"ref": written_id("restaurant", row["id"])}
        for row in rows
        if not standing.is_taken("restaurant", row["id"])
    ]
