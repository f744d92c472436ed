"""Which pictures are taken down. Their copies must go too, or one would take the original's place."""

import pandas as pd

from crawler import paths
from crawler.store import all_crawls
from curation.inspection import inspections
from curation.overrides import Overrides


def taken_down_photos() -> set[str]:
    """The ids of those that a crawl holds and that decode, whether or not the snapshot still lists them."""
    if not (listed := Overrides.read().ids("takedown")):
        return set()
    snapshot = pd.read_parquet(paths.SNAPSHOT / "photos.parquet", columns=["photo_id", "source"])
    listed |= set(snapshot["photo_id"][snapshot["source"].isin(list(listed))])
    held = {photo_id for crawl in all_crawls() for photo_id, _ in crawl.places() if photo_id in listed}
    found = inspections(held).select(["photo_id", "reason"]).to_pylist()
    return {photo["photo_id"] for photo in found if photo["reason"] is None}
