"""Reject what is not a usable photo, and record the measures of the rest."""

from typing import Any

from crawler.extract.previews import is_preview
from curation.photos.inspection import inspections
from curation.reasons import Reason, Rejection
from curation.stages.batch import Batch


def judge_photo(photo: Any) -> Rejection | None:
    if isinstance(photo.reason, str) and not Reason(photo.reason).overridable:
        return Rejection(Reason(photo.reason), photo.detail)
    if str(photo.source).startswith(("http://", "https://")) and is_preview(photo.source):
        return Rejection(Reason.PLACEHOLDER, "a blurred preview")
    return Rejection(Reason(photo.reason), photo.detail) if isinstance(photo.reason, str) else None


def run(batch: Batch) -> None:
    columns = ["reason", "detail", "width", "height", "file_size", "sharpness", "brightness"]
    found = inspections(batch.workspace, batch.photos["photo_id"]).to_pandas().set_index("photo_id")
    batch.photos[columns] = found[columns].reindex(batch.photos["photo_id"]).set_axis(batch.photos.index)
    batch.filter("photos", judge_photo)
