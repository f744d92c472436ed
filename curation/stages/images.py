"""Reject what is not a usable photo, and record the measures of the rest."""

from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from curation.params import ImagesParams
from curation.photos.one_pass import inspect_and_describe
from curation.photos.user_filters import filtered_photos
from curation.reasons import Reason, Rejection
from curation.stages.batch import Batch


def judge_photo(params: ImagesParams, photo: Any) -> Rejection | None:
    found = Rejection(Reason(photo.reason), photo.detail) if isinstance(photo.reason, str) else None
    if found and not found.reason.overridable:
        return found
    if _is_preview(str(photo.source)):
        return Rejection(Reason.PLACEHOLDER, "a blurred preview")
    if min(photo.width, photo.height) < params.min_side:
        return Rejection(Reason.TOO_SMALL, f"{photo.width:.0f} × {photo.height:.0f} pixels")
    return found or _judge_measures(params, photo)


def _is_preview(source: str) -> bool:
    if not source.startswith(("http://", "https://")):
        return False
    # Imported late, since its package loads all that reads a page.
    from crawler.extract.previews import is_preview

    return is_preview(source)


def _judge_measures(params: ImagesParams, photo: Any) -> Rejection | None:
    # Brightness first, since a dark photo has faint edges too.
    if photo.brightness < params.min_brightness:
        return Rejection(Reason.TOO_DARK, f"brightness {photo.brightness:g}")
    if photo.brightness > params.max_brightness:
        return Rejection(Reason.TOO_BRIGHT, f"brightness {photo.brightness:g}")
    if photo.sharpness < params.min_sharpness:
        return Rejection(Reason.BLURRY, f"sharpness {photo.sharpness:g}")
    return None


def run(batch: Batch, params: ImagesParams) -> None:
    if recorded := params.recorded(batch.workspace):
        batch.notes["params"] = recorded
    columns = ["reason", "detail", "width", "height", "file_size", "sharpness", "brightness"]
    table = inspect_and_describe(batch.workspace, batch.photos["photo_id"])
    positions = pc.index_in(pa.array(batch.photos["photo_id"], pa.string()), table["photo_id"])
    batch.photos[columns] = table.select(columns).take(positions).to_pandas().set_axis(batch.photos.index)
    del table
    batch.filter("photos", partial(judge_photo, params))
    for code in params.filter_code(batch.workspace):
        ids = batch.photos["photo_id"][batch.photos["decision"] != "keep"]
        details = ids.map(filtered_photos(batch.workspace, code, ids)).dropna()
        batch.reject(
            "photos", {i: Rejection(Reason.FILTERED, f"{code.name}: {why}") for i, why in details.items()}
        )
