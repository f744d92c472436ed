"""Fetching and storing photos from nginx on eight loopback addresses, beside Scrapy and img2dataset.

Usage: python benchmarks/fetching.py PHOTOS [menuset|scrapy|img2dataset|polite]...
"""

import json
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import pairwise
from pathlib import Path

from harness import PEERS, peer, timed

from crawler.fetching.options import DEFAULT_CONCURRENCY, DEFAULT_DELAY
from crawler.store.crawl import Crawl

sys.path.append(str(Path(__file__).parent.parent))
from tests.servers import Site

HOSTS = [f"127.0.0.{number}" for number in range(1, 9)]
COPIES, LATENCY, POLITE_PHOTOS = 3, 0.05, 40


@contextmanager
def nginx(photos: list[Path], folder: Path) -> Iterator[list[str]]:
    (folder / "www").mkdir()
    for number, photo in enumerate(photos * COPIES):
        # Distinct bytes, since menuset would store equal files once.
        (folder / "www" / f"{number}.jpg").write_bytes(photo.read_bytes() + str(number).encode())
    with socket.create_server((HOSTS[0], 0)) as probe:
        port = probe.getsockname()[1]
    listen = "".join(f"listen {host}:{port};" for host in HOSTS)
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {} http { access_log off; sendfile on;"
        f" default_type image/jpeg; server {{ {listen} root www; log_not_found off; }} }}"
    )
    with subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as server:
        time.sleep(1)
        try:
            yield [f"http://{HOSTS[n % len(HOSTS)]}:{port}/{n}.jpg" for n in range(len(photos) * COPIES)]
        finally:
            server.terminate()


def menuset(urls: list[str], folder: Path, *options: object) -> tuple[float, int]:
    folder.mkdir()
    rows = (f"Cafe,dish {number // 15},{url}" for number, url in enumerate(urls))
    (folder / "urls.csv").write_text("\n".join(["restaurant,dish,photo", *rows]))
    cost = timed("crawl", "table", "urls.csv", "--name", "run", *options, cwd=folder)
    return cost.seconds, len(list(Crawl(folder / "datasets/crawls/run").places()))


def scrapy(listing: Path, folder: Path) -> tuple[float, int]:
    python = peer("scrapy", "scrapy", "pillow") / "python"
    timed(
        python, "-c", "import scrapy.crawler, scrapy.pipelines.images", cwd=folder
    )  # Compiles its bytecode.
    cost = timed(python, PEERS.resolve() / "images_pipeline.py", listing, cwd=folder)
    return cost.seconds, len(list(folder.rglob("*.jpg")))


def img2dataset(listing: Path, folder: Path) -> tuple[float, int]:
    program = peer("img2dataset", "img2dataset") / "img2dataset"
    timed(program.with_name("python"), "-c", "import img2dataset", cwd=folder)
    options = ["--disable_all_reencoding=True", "--processes_count=2", "--thread_count=32"]
    shards = ["--output_format=webdataset", "--number_sample_per_shard=2000"]
    cost = timed(program, f"--url_list={listing}", "--output_folder=out", *options, *shards, cwd=folder)
    return cost.seconds, sum(
        json.loads(path.read_text())["successes"] for path in folder.rglob("*_stats.json")
    )


def polite(photo: bytes, folder: Path) -> None:
    """With latency and the default limits, as the servers saw it."""

    def slowly(request: object) -> bytes:
        time.sleep(LATENCY)
        return photo

    with ExitStack() as stack:
        sites = [stack.enter_context(Site({"/robots.txt": b"", "*": slowly}, host)) for host in HOSTS]
        menuset([f"{site.url}/{n}.jpg" for site in sites for n in range(POLITE_PHOTOS)], folder)
    ceiling = min(1 / DEFAULT_DELAY, DEFAULT_CONCURRENCY / LATENCY)
    times = [[request.time for request in site.requests] for site in sites]
    shares = [(len(each) - 1) / (each[-1] - each[0]) / ceiling for each in times]
    shortest = min(later - earlier for each in times for earlier, later in pairwise(each))
    print(
        f"polite: {min(shares):.1%} to {max(shares):.1%} of {ceiling}/s a host; shortest gap {shortest:.3f} s"
    )


def main() -> None:
    photos = sorted(Path(sys.argv[1]).rglob("*.jpg"))
    with tempfile.TemporaryDirectory() as scratch, nginx(photos, folder := Path(scratch)) as urls:
        (listing := folder / "urls.txt").write_text("\n".join(urls))
        runs = {
            "menuset": lambda out: menuset(urls, out, "--delay", 0, "--concurrency", 8),
            "scrapy": lambda out: scrapy(listing, out),
            "img2dataset": lambda out: img2dataset(listing, out),
        }
        for number, name in enumerate(sys.argv[2:] or [*runs, "polite"]):
            if name == "polite":
                polite(photos[0].read_bytes(), folder / str(number))
                continue
            seconds, stored = runs[name](folder / str(number))
            print(
                f"{name}: {stored:,} of {len(urls):,} in {seconds:.1f} s, {stored / seconds:,.0f}/s",
                flush=True,
            )


if __name__ == "__main__":
    main()
