"""A crawl loses nothing, however it ends."""

import random
import resource
import signal
import subprocess
import threading
import time
from collections import Counter

import psutil
import pytest

from crawler.store.locator import crawl_shards
from crawler.store.packs import pack_path
from tests.helpers import HERE, crawled, files_of, refusal, run
from tests.stand_ins.restaurant import restaurant_site

CONCURRENCY = 3


class Crawling:
    """One command, run again and again against a site that can hold its answers back."""

    def __init__(self, serve):
        self.routes = restaurant_site("Olive", {f"dish {n}": 10 for n in range(12)})
        self.site = serve({"*": self.answer})
        self.command = [
            "crawl",
            "site",
            self.site.url,
            "--name=site",
            "--delay=0",
            "--concurrency",
            str(CONCURRENCY),
        ]
        self.reached, self.countdown = threading.Event(), 0

    def answer(self, request):
        self.countdown -= 1
        if self.countdown == 0:
            self.reached.set()
        time.sleep(0.01)
        return self.routes.get(request.path, b"")

    def start(self, requests):
        """Returns the process once it has made that many requests."""
        self.reached.clear()
        self.countdown = requests
        process = subprocess.Popen(self.command, stderr=subprocess.PIPE, text=True)
        assert self.reached.wait(60)
        return process

    def finish(self):
        run(*self.command)
        run("crawl", "collect")
        photos = list(crawled()["photos"]["photo_id"])
        stored = {content for shard in crawl_shards(HERE, photos) for content in shard.read()}
        assert stored == {content for path, content in self.routes.items() if path.endswith(".jpg")}
        return {
            name: content for name, content in files_of(HERE.snapshot).items() if name.suffix == ".parquet"
        }

    def fetched_again(self):
        return sum(count - 1 for path, count in Counter(self.site.paths).items() if path != "/robots.txt")


@pytest.fixture
def crawling(workspace, serve):
    return Crawling(serve)


def test_twenty_kills_give_the_snapshot_of_an_undisturbed_crawl(crawling, tmp_path, monkeypatch):
    chance = random.Random(0)
    for _ in range(20):
        with crawling.start(chance.randint(1, 5)) as process:
            time.sleep(chance.uniform(0, 0.015))
            process.kill()
    disturbed = crawling.finish()
    assert crawling.fetched_again() <= 20 * CONCURRENCY
    monkeypatch.chdir(tmp_path)
    assert crawling.finish() == disturbed


def test_ctrl_c(crawling):
    process = crawling.start(20)
    process.send_signal(signal.SIGINT)
    message = process.communicate()[1]
    assert process.returncode == 130 and "the same command resumes" in message and "Traceback" not in message
    crawling.finish()
    assert crawling.fetched_again() <= CONCURRENCY


@pytest.mark.parametrize("room", [100_000, 900_000])
def test_no_room_to_write(crawling, room):
    refusal(*crawling.command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    crawling.finish()
    assert crawling.fetched_again() <= CONCURRENCY


def test_photos_that_a_power_cut_took_are_fetched_again(crawling):
    crawling.finish()
    with pack_path(HERE.crawls / "site", 0).open("r+b") as pack:
        pack.truncate(pack.seek(0, 2) - 100)
    crawling.finish()
    assert crawling.fetched_again() == 1


def test_a_running_crawl_holds_its_folder_and_listens_on_no_port(crawling):
    with crawling.start(3) as process:
        process.send_signal(signal.SIGSTOP)
        try:
            states = {connection.status for connection in psutil.Process(process.pid).net_connections()}
            assert states and psutil.CONN_LISTEN not in states
            assert "another crawl is writing" in refusal(*crawling.command)
        finally:
            process.kill()
