"""Rows of the index as the page shows them: with their restaurants, pictures and pending decisions."""

from curation.decisions.overrides import Decision
from curation.reasons import Reason
from curation.review.index import Index, Record
from curation.review.standing import Standing, written_id

REASONS = {reason.value: reason for reason in Reason}
AMONG = "IN (SELECT unnest($ids::VARCHAR[]))"
SHARED = f"SELECT photo_id FROM photos WHERE photo_id {AMONG} GROUP BY 1 HAVING count(DISTINCT dish_id) > 1"


def cards_of(standing: Standing, kind: str, rows: list[Record]) -> list[Record]:
    index = standing.index
    restaurants = _names(index, "restaurants", "restaurant_id", [row["restaurant_id"] for row in rows])
    if kind == "photo":
        shared = {row["photo_id"] for row in index.rows(SHARED, ids=[row["photo_id"] for row in rows])}
        pictures = [row["photo_id"] for row in rows]
    else:
        shared, pictures = set(), _covers(index, rows)
    decided = [standing.about(kind, row) if kind != "menu" else [] for row in rows]
    proposed = _proposed_dishes(standing, rows)
    targets = _target_names(index, kind, [each for found in decided for each in found])
    cards = []
    for row, picture, decisions in zip(rows, pictures, decided, strict=True):
        reason = REASONS.get(row.get("reason", ""))
        card = {key: value for key, value in row.items() if value is not None} | {
            "kind": kind,
            "ref": _reference(kind, row, decisions, row.get("photo_id") in shared),
            "restaurant": restaurants.get(row["restaurant_id"]),
            "picture": None if picture in standing.hidden else picture,
            "original": None if row.get("original") in standing.hidden else row.get("original"),
            "proposed": proposed.get(row.get("proposed_id", "")),
            "meaning": reason and reason.meaning,
            "can_keep": not reason or reason.overridable or reason is Reason.DROPPED,
            "is_taken": row.get("photo_id") in standing.hidden
            or any(standing.is_taken(each, row.get(f"{each}_id")) for each in ("dish", "restaurant")),
            "pending": [
                {"action": each.action, "to": targets.get(each.to, each.to)}
                for each in decisions
                if each in standing.pending
            ],
        }
        if card["is_taken"]:
            card = {key: card[key] for key in ("kind", "ref", "is_taken")} | {"pending": []}
        cards.append(card)
    return cards


def _reference(kind: str, row: Record, decisions: list[Decision], is_shared: bool) -> str:
    """The id that a new decision is written with. To replace an earlier one, it must have that one's."""
    for decision in reversed(decisions):
        if decision.action != "takedown" and (not is_shared or decision.id != row["photo_id"]):
            return decision.id
    if kind != "photo":
        return written_id(kind, row[f"{kind}_id"]) if kind != "menu" else ""
    if row["dish_id"] and (is_shared or row["reason"] in (Reason.AMBIGUOUS, Reason.PLACEHOLDER)):
        moved = (each.id for each in decisions if each.action == "move" or row["reason"] == Reason.DROPPED)
        return next(moved, f"{row['photo_id']}@{row['dish_id']}")
    return row["photo_id"]


def _proposed_dishes(standing: Standing, rows: list[Record]) -> dict[str, Record]:
    """What a person needs to judge the model's answer: the menu's words for that dish, and a photo of it."""
    ids = [row["proposed_id"] for row in rows if row.get("proposed_id")]
    if not ids:
        return {}
    query = f"SELECT dish_id, section, description, cover FROM dishes WHERE dish_id {AMONG}"
    dishes = standing.index.rows(query, ids=ids)
    return {
        dish["dish_id"]: {
            "about": dish["description"] or dish["section"],
            "picture": None if picture in standing.hidden else picture,
        }
        for dish, picture in zip(dishes, _covers(standing.index, dishes), strict=True)
        if not standing.is_taken("dish", dish["dish_id"])
    }


def _covers(index: Index, rows: list[Record]) -> list[str | None]:
    query = "SELECT rowid AS cover, photo_id FROM photos WHERE rowid IN (SELECT unnest($ids::BIGINT[]))"
    found = {row["cover"]: row["photo_id"] for row in index.rows(query, ids=[row["cover"] for row in rows])}
    return [found.get(row["cover"]) for row in rows]


def _names(index: Index, table: str, column: str, ids: list[str]) -> dict[str, str]:
    query = f"SELECT {column} AS id, name FROM {table} WHERE {column} {AMONG}"
    return {row["id"]: row["name"] for row in index.rows(query, ids=ids)} if ids else {}


def _target_names(index: Index, kind: str, decisions: list[Decision]) -> dict[str, str]:
    table, target = ("restaurants", "restaurant") if kind == "restaurant" else ("dishes", "dish")
    ids = [each.to.removeprefix(f"{target}:") for each in decisions if each.action in ("move", "merge")]
    names = _names(index, table, f"{target}_id", ids)
    return names | {f"{target}:{key}": name for key, name in names.items()}
