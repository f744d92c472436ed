"""What the page asks of the server."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, HTTPException, Path, Query, Request, Response
from pydantic import BaseModel, Field

from curation.decisions.changes import Change, make_change, undo_change
from curation.decisions.overrides import Decision
from curation.review import documents, lists, pictures, restaurants
from curation.review.cards import cards_of
from curation.review.index import Record
from curation.review.page_rows import page_rows
from curation.review.workbench import Workbench
from menuset.errors import UserError

FOUND = 300  # Photos of a search by words or by likeness.


def _bench(request: Request) -> Workbench:
    return request.app.state.bench


router = APIRouter(prefix="/api")
Bench = Annotated[Workbench, Depends(_bench)]


class Decided(BaseModel):
    id: str = Field(min_length=1, max_length=5000)
    action: str
    to: str = Field("", max_length=1000)


@router.get("/state")
def state(bench: Bench) -> Record:
    return bench.state()


@router.get("/lists/{table}")
def page(bench: Bench, table: str, wanted: Annotated[lists.Wanted, Query()]) -> Record:
    standing, kind, among = bench.standing(), _kind(table), None
    if kind == "photo" and (wanted.like or (wanted.by == "words" and wanted.text.strip())):
        if not bench.model:
            raise UserError("Searching by words or by likeness needs menuset's cpu extra.")
        among = bench.model.search(wanted.text, wanted.like, wanted.restaurant, FOUND)
    rows, total = lists.page_of(standing.index, table, wanted, among)
    return {"cards": cards_of(standing, kind, rows), "total": total, "page_size": lists.PAGE}


@router.get("/lists/{table}/choices")
def choices(bench: Bench, table: str) -> Record:
    _kind(table)
    return lists.choices(bench.standing().index, table)


@router.get("/restaurant")
def restaurant(bench: Bench, restaurant: str) -> Record:
    standing = bench.standing()
    found = standing.index.rows("FROM restaurants WHERE restaurant_id = $id", id=restaurant)
    if not found or standing.is_taken("restaurant", restaurant):
        raise HTTPException(404, "This restaurant is not in the last build, or is taken down.")
    return {
        "restaurant": cards_of(standing, "restaurant", found[:1])[0],
        "findings": restaurants.findings_of(found[0]),
        "documents": documents.kept_urls(bench.workspace, restaurants.documents_of(standing, restaurant)),
        "cards": cards_of(standing, "dish", restaurants.menu_of(standing.index, restaurant)),
    }


@router.get("/targets/dishes")
def dish_targets(bench: Bench, restaurant: str, photo: str = "", near: str = "") -> list[Record]:
    """For moving `photo`, or for merging the dish called `near`."""
    standing = bench.standing()
    menu = restaurants.menu_of(standing.index, restaurant)
    scores = restaurants.name_likeness(standing.index, restaurant, near) if near else {}
    if photo and bench.model and bench.model.can_search():
        scores = bench.model.name_scores(photo, [row["name_key"] for row in menu])
    return restaurants.dish_targets(standing, menu, scores)


@router.get("/targets/restaurants")
def restaurant_targets(bench: Bench, text: str = "", near: str = "") -> list[Record]:
    return restaurants.restaurant_targets(bench.standing(), text, near)


@router.get("/photos/{photo_id}")
def photo(
    bench: Bench,
    photo_id: Annotated[str, Path(pattern="^[0-9a-f]{64}$")],
    size: Literal["small", "large"] = "small",
) -> Response:
    if photo_id in bench.standing().hidden:
        return _jpeg(None)
    side = pictures.SMALL if size == "small" else pictures.LARGE
    return _jpeg(pictures.photo_jpeg(bench.workspace, photo_id, side))


@router.get("/document")
def document(bench: Bench, restaurant: str, url: str) -> Record:
    stored = _stored(bench, restaurant, url)
    if not stored or stored.format != "page":
        return {"pages": stored.pages() if stored else 0}
    standing = bench.standing()
    menu = restaurants.menu_of(standing.index, restaurant)
    return {"rows": page_rows(stored, url, menu, restaurants.photos_by_source(standing, restaurant))}


@router.get("/document/page")
def document_page(bench: Bench, restaurant: str, url: str, number: int = 0) -> Response:
    stored = _stored(bench, restaurant, url)
    if not stored or not 0 <= number < stored.pages():
        raise HTTPException(404, "No crawl holds this document.")
    return _jpeg(stored.jpeg(number))


@router.post("/decisions")
def decide(bench: Bench, decided: list[Decided]) -> Change:
    # The time also tells this row from the same decision made in another tab.
    note = f"reviewed {datetime.now(UTC):%Y-%m-%d %H:%M:%S.%f}"
    return make_change(
        bench.workspace, [Decision(each.id, each.action, " ".join(each.to.split()), note) for each in decided]
    )


@router.post("/undo")
def undo(bench: Bench, change: Change) -> None:
    undo_change(bench.workspace, change)


@router.post("/build")
def build(bench: Bench) -> None:
    bench.build.start()


def _kind(table: str) -> str:
    if table not in lists.KINDS:
        raise HTTPException(404, "There is no such list.")
    return lists.KINDS[table]


def _stored(bench: Workbench, restaurant: str, url: str) -> documents.Stored | None:
    standing = bench.standing()
    if url not in restaurants.documents_of(standing, restaurant):
        return None
    return documents.stored_document(bench.workspace, url, standing.hidden)


def _jpeg(content: bytes | None) -> Response:
    if content is None:
        raise HTTPException(404, "There is no picture to show.")
    return Response(content, media_type="image/jpeg")
