"""Crawls and snapshots from before photos said how they got their dishes."""

import json

import pyarrow.parquet as pq
import pytest

from crawler.cli import app
from crawler.records import Dish, Photo, Restaurant
from crawler.snapshot.collect import collect_as_crawled
from crawler.snapshot.schemas import read_tables
from crawler.store.crawl import all_crawls
from crawler.store.writer import open_crawl
from crawler.tasks import Task, photo_task
from tests.helpers import HERE, crawled, picture, write_photos


def as_format_3(crawl):
    crawl.db.executescript("""
        DELETE FROM records WHERE kind = 'Photo' AND json_extract(data, '$.dish') IS NULL;
        UPDATE records SET data = json_remove(data, '$.alt_text', '$.label_source');
        PRAGMA user_version = 3;
    """)


def as_format_2(crawl):
    as_format_3(crawl)
    crawl.db.executescript("""
        DROP TABLE documents; DROP TABLE contents; DROP INDEX site_tasks;
        ALTER TABLE tasks DROP priority; PRAGMA user_version = 2;
    """)


@pytest.mark.parametrize(("version", "as_earlier"), [(2, as_format_2), (3, as_format_3)])
def test_each_source_gets_its_label_source(workspace, version, as_earlier):
    cases = {
        "a": ("site", "menu", None, "menu"),
        "b": ("yelp", "menu", "Great soup", "caption"),
        "c": ("yelp", "gallery", "Lovely", "menu"),
        "d": ("yelp-dataset", "import", "Soup", "caption"),
        "e": ("table", "import", None, "user"),
        "f": ("web-photos", "commons", "Soup", "search"),
    }
    for name, (source, kind, caption, _) in cases.items():
        with open_crawl(HERE, name, source) as crawl:
            task, key = photo_task(f"http://127.0.0.1/{name}.jpg"), f"name:{name}"
            records = [
                Restaurant(key, name),
                Dish(key, "Soup"),
                Photo(key, "Soup", task.key, task.url, caption=caption),
            ]
            if source == "web-photos":
                records = [Photo(None, "Soup", task.key, task.url, "web", caption=caption)]
            crawl.finish(Task(kind, "/"), [task, *records])
            crawl.finish_photo(task, picture(name))
    collect_as_crawled(HERE)
    current = read_tables(HERE.snapshot)["photos"]
    assert dict(current[["crawl", "label_source"]].to_numpy()) == {name: c[-1] for name, c in cases.items()}

    path, manifest = HERE.snapshot / "photos.parquet", HERE.snapshot / "snapshot.json"
    pq.write_table(pq.read_table(path).drop_columns("label_source"), path)
    manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | {"format_version": version}))
    assert read_tables(HERE.snapshot)["photos"].equals(current)

    for crawl in all_crawls(HERE):
        as_earlier(crawl)
    with open_crawl(HERE, "a", "site") as crawl:
        assert crawl.value("PRAGMA user_version") == 4
    collect_as_crawled(HERE)
    assert read_tables(HERE.snapshot)["photos"].equals(current)


def test_importing_the_same_again_is_no_new_sighting(workspace):
    command = ["folder", str(write_photos("photos", {"cafe/soup": 1}))]
    app(command, standalone_mode=False)
    as_format_3(crawl := all_crawls(HERE)[0])
    crawl.db.executescript("UPDATE records SET first_seen = '2020-01-01', last_seen = '2020-01-01'")
    app(command, standalone_mode=False)
    assert crawled()["photos"]["last_seen"].item() == "2020-01-01"
