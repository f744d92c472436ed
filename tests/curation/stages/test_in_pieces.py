"""However finely the tables are cut, and whoever reads the photos, the results have the same bytes."""

from random import Random

import pandas as pd
import pyarrow as pa
import pytest

from crawler.cli import app as crawl
from curation.decisions.text_index import TextIndex
from curation.release import shards
from curation.report.build import build_report
from curation.stages import images
from curation.stages.batch import AccountingError
from curation.stages.runner import run_stage
from menuset.spill import spill_in
from menuset.tables import NUMBER, TEXT, are_repeated, moved_rows, places_among, to_arrow, write_table
from tests.helpers import HERE, curate, files_of, picture, write, write_photos


def results():
    curate()
    build_report(HERE)
    stages = {path: pd.read_parquet(path).to_csv() for path in HERE.stages.rglob("*.parquet")}
    return stages, *map(files_of, (HERE.snapshot, HERE.release, HERE.reports))


def test_pieces_partitions_and_workers_change_nothing(workspace, monkeypatch):
    write_photos("photos", {"cafe/soup": 7, "cafe/Soup!": 1, "bar/pie": 6, "inn/stew": 6, "inn/tea": 2})
    write("photos/bar/pie/broken.jpg", b"no picture")
    for dish in ("bar/pie", "cafe/soup", "inn/stew", "inn/tea"):
        write(f"photos/{dish}/logo.jpg", picture("logo"))
    for name in ("a", "b"):
        write(f"{name}.jpg", picture(name))
    write(
        "t.csv", "restaurant,dish,photo,spice,width\ncafe,nuts,a.jpg,hot,\npub,fish,b.jpg,,wide\npub,ale,,,"
    )
    for source in (["folder", "photos"], ["table", "t.csv"]):
        crawl(source, standalone_mode=False)
    write(HERE.overrides, "id,action,to\ncafe/soup/1.jpg,drop,\ninn/stew/1.jpg,move,tea\n")
    monkeypatch.setattr(shards, "SHARD_BYTES", 50_000)
    monkeypatch.setattr(shards, "GROUP_ROWS", 4)
    whole = results()
    assert len(list(HERE.release.glob("data/train-*"))) > 1
    for name in (
        "menuset.tables.PIECE_ROWS",
        "menuset.spill.PIECE_ROWS",
        "crawler.snapshot.rows.RECORDS_AT_A_TIME",
    ):
        monkeypatch.setattr(name, 3)
    monkeypatch.setattr("crawler.snapshot.partitions.PARTITION_ROWS", 5)
    monkeypatch.setattr("crawler.store.locator.LOCATED_AT_A_TIME", 2)
    monkeypatch.setattr(shards, "SMALL_JOB_BYTES", 0)
    monkeypatch.setenv("MENUSET_WORKERS", "2")
    assert results() == whole
    assert not list(HERE.datasets.rglob(".spill-*"))


def test_a_stage_cannot_write_over_a_column_that_it_did_not_read(workspace, monkeypatch):
    crawl(["folder", str(write_photos("photos", {"cafe/soup": 1}))], standalone_mode=False)
    crawl(["collect"], standalone_mode=False)
    run_stage(HERE, "text")
    monkeypatch.setattr(images, "run", lambda batch, _: batch.photos.insert(0, "dish_name", "pie"))
    with pytest.raises(AccountingError, match="dish_name"):
        run_stage(HERE, "images")


@pytest.mark.parametrize("count", [0, 1, 7])
def test_a_spilled_table_has_the_bytes_of_one_written_whole(tmp_path, count):
    schema = pa.schema({"name": TEXT, "price": NUMBER})
    names, prices = ["é", None, "Z", "", "a\0b", "a", "a"], [1, 2, None, 4, 5, None, -7.5]
    rows = pd.DataFrame({"name": names, "price": prices})[:count]
    write_table(rows, schema, tmp_path / "whole")
    with spill_in(tmp_path) as spill:
        spill.store("dishes", schema, [to_arrow(rows[3:], schema), to_arrow(rows[:3], schema)])
        spill.write_sorted("dishes", schema, tmp_path / "spilled")
    assert (tmp_path / "spilled").read_bytes() == (tmp_path / "whole").read_bytes()


def test_an_index_finds_every_row_of_a_text():
    texts = ["b", "é", "", "b", "😀", "\uffff", "a", "b"]
    index = TextIndex(pa.array(texts))
    for text in (*texts, "c", "😁"):
        assert index.positions(text) == [row for row, each in enumerate(texts) if each == text]


def test_a_reject_has_its_source_though_the_stage_does_not_hold_it(workspace):
    crawl(
        ["folder", str(write_photos("photos", {f"cafe/{name}": 7 for name in "ab"}))], standalone_mode=False
    )
    first, *others = (row for row in curate().photos.itertuples() if row.dish_name == "a")
    pins = [f"{first.photo_id},train", *(f"{row.photo_id},test" for row in others)]
    write(HERE.pinned_splits, "\n".join(["id,split", *pins]))
    run_stage(HERE, "split")
    rejects = pd.read_parquet(HERE.stages / "split" / "rejects.parquet")
    assert rejects[["id", "source"]].to_numpy().tolist() == [[first.photo_id, first.source]]


@pytest.mark.parametrize("seed", range(8))
def test_sorting_finds_what_pandas_finds_by_hashing(seed):
    chance = Random(seed)
    texts, known = (pd.Series(chance.choices(["a", "é", "", None, "ab"], k=seed), dtype="str") for _ in "12")
    assert are_repeated(texts).tolist() == texts.duplicated(keep=False).tolist()
    listed = known.fillna("none").tolist()
    places = [listed.index(text) if text in listed else -1 for text in texts.fillna("none")]
    assert places_among(texts, known).tolist() == places
    frame = pd.DataFrame({"text": texts, "object": known.astype(object), "number": range(seed)})
    pd.testing.assert_frame_equal(moved_rows(frame.copy(), texts != "a"), frame[texts != "a"])
