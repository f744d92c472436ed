"""`images` leaves `dedupe` the features that it would have computed."""

import io

import numpy as np
import pytest
from PIL import Image

from crawler.store.packs import photo_id_of
from crawler.store.writer import open_crawl
from crawler.tasks import Task
from curation.duplicates.features import FEATURES, describe_photos, inside_border
from curation.photos import inspection
from curation.photos.inspection import INSPECTION, inspect_photo
from curation.photos.looking import look_at_photos
from curation.photos.mapping import map_photos
from curation.photos.one_pass import inspect_and_describe
from tests.helpers import HERE


def photo(kind, side):
    patches, buffer = np.random.default_rng(side).integers(0, 256, (24, 32, 3), np.uint8), io.BytesIO()
    Image.fromarray(patches).resize((side + 50, side)).save(buffer, kind)
    return buffer.getvalue()


def test_both_caches_hold_what_each_stage_computes_alone(workspace):
    usable = [photo(kind, side) for kind in ("JPEG", "BMP") for side in (64, 415, 416, 768)]
    usable.sort(key=photo_id_of)
    contents = sorted([*usable, b"junk", photo("PNG", 1)], key=photo_id_of)
    ids = list(map(photo_id_of, contents))
    with open_crawl(HERE, "one", "folder") as crawl:
        crawl.finish_photos((Task("photo", photo_id_of(content)), content) for content in contents)

    def not_again(keys):
        pytest.fail(f"{len(keys)} photos would be read again")

    inspected = inspect_and_describe(HERE, ids)
    assert inspected == map_photos(HERE, INSPECTION, ids, not_again)
    empty = dict.fromkeys(INSPECTION.schema.names)
    assert inspected.drop_columns("photo_id").to_pylist() == [empty | inspect_photo(c) for c in contents]
    features = map_photos(HERE, FEATURES, list(map(photo_id_of, usable)), not_again)
    assert features.drop_columns("photo_id").to_pylist() == describe_photos(usable)


@pytest.mark.parametrize("margin", [np.s_[:4], np.s_[-4:], np.s_[:, :4], np.s_[:, -4:]])
def test_a_margin_on_one_side_alone_is_cut(margin):
    pixels = np.random.default_rng(0).integers(0, 256, (40, 40, 3), np.uint8)
    pixels[margin] = 255
    assert pixels[inside_border(pixels)].size == 36 * 40 * 3


def test_a_photo_s_results_do_not_depend_on_its_neighbours(monkeypatch):
    monkeypatch.setattr(inspection, "PIXELS_AT_ONCE", 100_000)
    Image.linear_gradient("L").save(cornerless := io.BytesIO(), "PNG")
    contents = [b"junk", cornerless.getvalue(), *(photo("JPEG", side) for side in (9, 100, 500, 150, 200))]
    rows = look_at_photos(contents)
    assert rows == [look_at_photos([content])[0] for content in contents]
    assert [bool(row.get("keypoints")) for row in rows] == [False] * 3 + [True] * 4
