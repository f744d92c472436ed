import asyncio
import os
import re
import subprocess
import sys
import time

import psutil
import pytest

from crawler.cli import app
from crawler.errors import TaskError
from crawler.extract import Page
from crawler.fetching.readers import Reader, Readers
from crawler.records import MenuItem
from crawler.sources.sites.reading import read_fetched
from tests.helpers import crawled, write
from tests.stand_ins.restaurant import menu_page

UNGUARDED_SCRIPT = """
import os, time
from crawler.fetching.readers import Reader

print("started", flush=True)
Reader().call(lambda: (print(os.getpid(), flush=True), time.sleep(200)))
"""


def test_a_crash_ends_only_its_own_document():
    async def read():
        calls = [readers.call(os._exit, 1), *(readers.call(abs, -number) for number in range(3))]
        return await asyncio.gather(*calls, return_exceptions=True)

    readers = Readers()
    crash, *others = asyncio.run(read())
    readers.close()
    assert crash.reason == "reader_crashed" and others == [0, 1, 2]


def test_a_hang_inside_a_library_is_ended():
    reader = Reader(seconds=0.5)
    with pytest.raises(TaskError, match="too_slow"):
        reader.call(re.match, "(a+)+$", "a" * 99 + "b")
    assert reader.call(abs, -1) == 1
    reader.close()


def test_a_reader_that_grows_as_much_as_the_ocr_is_not_replaced():
    def grow():
        sys.kept = b"x" * (450 << 20)
        time.sleep(1.1)  # loky looks at most once a second.

    reader = Reader()
    first = reader.call(os.getpid)
    reader.call(grow)
    assert reader.call(os.getpid) == first
    reader.close()


def test_a_script_without_a_guard_runs_once_and_leaves_no_orphan(tmp_path):
    command = [sys.executable, write(tmp_path / "script.py", UNGUARDED_SCRIPT)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as script:
        assert script.stdout.readline() == "started\n"
        assert psutil.Process(int(script.stdout.readline())).ppid() == script.pid
        script.kill()
        script.communicate(timeout=60)  # Each of its processes holds the pipe open.


def test_other_sites_are_fetched_while_a_large_document_is_read(workspace, serve, monkeypatch):
    reading, fetched = workspace / "reading", workspace / "fetched"

    def wait_for(path):
        for _ in range(1200):
            if path.exists():
                return
            time.sleep(0.1)
        raise TimeoutError

    def read(document):
        if document.content.startswith(b"%PDF"):
            reading.touch()
            wait_for(fetched)
            return Page(items=[MenuItem("Stew")])
        return read_fetched(document)

    monkeypatch.setattr("crawler.sources.sites.spider.read_fetched", read)
    large = serve({"/": b"%PDF-" + bytes(6 << 20)}, "127.0.0.2")
    other = serve(
        {
            "/": lambda _: wait_for(reading) or '<a href="/menu">Menu</a>',
            "/menu": lambda _: fetched.touch() or menu_page({"Soup": []}),
        }
    )
    app(["site", large.url, other.url, "--delay", "0", "--timeout", "120"], standalone_mode=False)
    assert set(crawled()["dishes"]["raw_name"]) == {"Soup", "Stew"}
