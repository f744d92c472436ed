"""Untagged photos and accepted matches, from an import to a published copy."""

import io
import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from curation.decisions.confirmed import confirmed_photos
from curation.decisions.overrides import Decision, add_decisions, read_decisions
from curation.exporting.export import export
from curation.publishing.columns import choose_columns
from curation.purging.purge import purge
from curation.release.checksums import write_manifest_and_sums
from curation.release.difference import describe_difference
from curation.release.reader import Release
from curation.release.verification import find_faults
from curation.report.build import build_report
from tests.curation.decisions.histories import content_of
from tests.curation.decisions.tables import built, dish_id, imported, photo, published
from tests.helpers import HERE, curate, rejects, run, write

pytestmark = pytest.mark.usefixtures("workspace")


def untagged(release):
    return sorted(release.untagged["source"])


def labels(release):
    rows = release.photos[["source", "dish_name", "label_source"]].to_numpy()
    return {source: (dish, by) for source, dish, by in rows}


def reasons():
    return sorted(map(tuple, rejects("photo")[["source", "reason"]].to_numpy()))


def accept(**dishes):
    add_decisions(Decision(photo(file), "move", to, label_source="model") for file, to in dishes.items())


def test_untagged_copies_give_way_and_change_no_tagged_photo():
    whole, crop = Image.open(io.BytesIO(content_of("u.jpg"))), io.BytesIO()
    whole.crop((whole.width // 8, 0, whole.width, whole.height)).save(crop, "JPEG", quality=60)
    write("crop", crop.getvalue())
    write("half", content_of("half.jpg")[:3000])
    write("more.csv", "restaurant,dish,photo\ncafe,,crop\ncafe,,half\n")
    run("crawl", "table", "more.csv")
    release = built({"cafe/soup": "s.copy", "cafe/pie": "p", "cafe/": "s p u u.copy", "bar/": "p"})
    assert labels(release) == {"s.copy": ("soup", "user"), "p": ("pie", "user")}
    assert untagged(release) == ["p", "u"]  # The bar is no branch of the cafe, and has no menu.
    assert {("s", "duplicate"), ("u.copy", "duplicate"), ("crop", "duplicate")} <= set(reasons())
    assert ("half", "truncated") in reasons()
    assert list(release.untagged) == list(release.photos)
    assert {key for shard in release.shards([photo("u"), photo("s.copy")]) for key in shard.keys} == {
        photo("u"),
        photo("s.copy"),
    }
    assert find_faults(release.folder) == []


def test_a_chain_stores_an_untagged_picture_once():
    release = built({"north/soup": "s", "south/soup": "s", "north/": "u", "south/": "u.copy"})
    assert untagged(release) == ["u"] and ("u.copy", "shared") in reasons()


def test_a_release_of_untagged_photos_alone(capsys):
    release = built({"cafe/": "u v"})
    assert untagged(release) == ["u", "v"] and release.photos.empty and find_faults(release.folder) == []
    build_report(HERE)
    assert photo("u") in (HERE.reports / "index.html").read_text("utf-8")
    assert published().all_photos.empty and find_faults(Path("out")) == []
    assert "2 untagged photos are left out" in capsys.readouterr().err


def test_matches_are_trained_on_and_never_published(capsys):
    before = built({"cafe/soup": "s", "cafe/apple": "", "cafe/": "m n u v"})
    assert len(before.all_photos) == 5 and len(before.menus) == len(before.dishes) == 2
    assert len(before.restaurants) == 1
    accept(m=dish_id(before, "soup"), n=dish_id(before, "apple"), s="apple", v="x0123456789abcde")
    release = curate()
    assert labels(release) == {"s": ("soup", "user"), "m": ("soup", "model"), "n": ("apple", "model")}
    assert untagged(release) == ["u", "v"] and find_faults(release.folder) == []
    assert "2 moved between dishes" in describe_difference(before, release)
    assert not confirmed_photos(HERE)

    export(HERE, "imagefolder", Path("folders"), release.folder, None)
    assert {path.stem for path in Path("folders").rglob("*.jpg")} == set(map(photo, "smn"))

    copy = published()
    assert list(copy.all_photos["source"]) == ["s"] and find_faults(copy.folder) == []
    assert "2 left out (accepted matches" in capsys.readouterr().err
    for name in ("README.md", "croissant.json", "SHA256SUMS", "release.json"):
        assert "untagged" not in (copy.folder / name).read_text("utf-8")
        assert "untagged" in (release.folder / name).read_text("utf-8")
    assert photo("m") not in HERE.pinned_splits.read_text()

    (path,) = release.folder.glob("reference/*")
    path.rename(path.with_name(path.name.replace("train", "test")))
    assert any("model-labelled" in fault and "not in train" in fault for fault in find_faults(release.folder))


def test_a_person_outranks_the_model_in_either_order():
    imported({"cafe/soup": "", "cafe/pie": "", "cafe/tart": "", "cafe/": "a b c d e"})
    add_decisions([Decision(photo("a"), "move", "pie")])
    accept(a="soup", b="soup", c="soup", d="soup", e="tart")
    release = curate()
    soup, pie, tart = (dish_id(release, name) for name in ("soup", "pie", "tart"))
    decisions = (photo("b"), "move", "pie"), (f"{photo('c')}@{soup}", "move", "pie"), ("d", "drop")
    release = built(None, *decisions, (tart, "merge", pie))
    assert labels(release) == {**dict.fromkeys("abc", ("pie", "user")), "e": ("pie", "model")}
    assert release.untagged.empty


def test_takedowns_reach_untagged_photos_and_purge_erases_them():
    built({"cafe/soup": "s t.copy", "cafe/": "s.copy u u.copy v", "bar/": "t w", "inn/": "x"})
    inn = Release(HERE.release).restaurants.set_index("name").at["inn", "restaurant_id"]
    release = built(None, ("s", "takedown"), ("u", "takedown"), ("t", "takedown"), (inn, "takedown"))
    assert release.photos.empty and untagged(release) == ["v", "w"]
    purge(HERE, yes=True)
    stored = b"".join(path.read_bytes() for path in HERE.crawls.rglob("*") if path.is_file())
    assert [file for file in ("s.copy", "u", "u.copy", "v", "x") if content_of(f"{file}.jpg") in stored] == [
        "v"
    ]
    assert untagged(Release(HERE.release)) == ["v", "w"]


def test_a_column_of_the_users_in_an_earlier_release_is_not_ours():
    release = built({"cafe/soup": "s"})
    (path,) = release.folder.glob("reference/*")
    table = pq.read_table(path).drop_columns("label_source")
    pq.write_table(table.append_column("label_source", pa.array(["model"])), path)
    manifest = json.loads((release.folder / "release.json").read_bytes())
    write_manifest_and_sums(release.folder, manifest | {"format_version": 3})
    earlier = Release(release.folder)
    assert earlier.photos["label_source"].isna().all() and earlier.untagged.empty
    assert choose_columns(HERE, earlier, []).left_out["photos"] == ["label_source"]


def test_overrides_get_the_column_only_when_needed_and_keep_the_users_own():
    add_decisions([Decision("a", "move", "pie")])
    assert HERE.overrides.read_text().startswith("id,action,to,note\n")
    write(HERE.overrides, "id,action,to,label_source\na,move,pie,Ann\n")
    accept(b="soup")
    assert [each.is_match for each in read_decisions(HERE)] == [False, True]
    assert "Ann" in HERE.overrides.read_text()
