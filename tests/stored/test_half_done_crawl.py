"""A crawl that commit 488879d left when it was killed, two photos into `crawl demo --drawn 24`."""

import tarfile
from pathlib import Path

from pandas.testing import assert_frame_equal

from crawler.cli import app
from crawler.snapshot.merging import merge
from crawler.store.crawl import Crawl
from crawler.store.queries import tasks_of
from tests.helpers import HERE


def test_it_resumes_where_it_stopped(workspace):
    with tarfile.open(Path(__file__).with_name("half-done-crawl.tar.xz")) as archive:
        archive.extractall(workspace, filter="data")
    assert len(merge([Crawl(HERE.crawls / "demo")])["photos"]) == 2
    for name in ("demo", "fresh"):
        app(["demo", "--drawn", "24", "--name", name], standalone_mode=False)
    resumed, fresh = (Crawl(HERE.crawls / name) for name in ("demo", "fresh"))
    assert {task.key for task, _ in tasks_of(resumed)} == {task.key for task, _ in tasks_of(fresh)}
    assert resumed.value("SELECT max(attempts) FROM tasks") == 1
    for name, table in merge([resumed]).items():
        same = table.columns.difference(["crawl", "crawls", "listing", "first_seen", "last_seen"])
        assert_frame_equal(table[same], merge([fresh])[name][same])
