"""`curate review` in Chromium over many photos: its start, its first screen, pages of its grids, and memory.

Usage: python benchmarks/review.py PHOTOS WORKSPACE FOLDER_OF_JPEGS

The stages' tables are written directly, with as many dishes as photos. The crawl lists every photo. Those on
the timed pages are distinct files made of the real ones, and the rest share their bytes.
"""

import hashlib
import re
import shutil
import sqlite3
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb
import psutil
from playwright.sync_api import sync_playwright

from crawler.store.crawl import DATABASE
from crawler.store.migration import FORMAT_VERSION
from crawler.store.packs import pack_path
from curation.review.lists import PAGE
from curation.stages import STAGES
from menuset.workspace import Workspace

# A restaurant has 50 dishes, and 10 of them have 5 photos each. One photo in 50 is a rejected copy.
TABLES = """
CREATE MACRO made(kind, n) AS 'x' || left(md5(kind || n), 15);
CREATE TABLE restaurants AS SELECT made('r', n) AS restaurant_id, format('Café {:06}', n) AS name,
    n || ' High Street' AS address, 'site' AS found_by FROM range(getvariable('count') // 50) AS t(n);
CREATE TABLE dishes AS SELECT made('d', n) AS dish_id, made('r', n // 50) AS restaurant_id,
    format('Crème {:02} of {}', n % 50, left(md5(n::TEXT), 8)) AS name, name AS raw_name, name AS name_key,
    'Mains' AS section, 'With ' || md5('a' || n) || ' and ' || md5('b' || n) AS description, 9.5 AS price,
    'EUR' AS currency, 'reference' AS split, n FROM range(getvariable('count')) AS t(n);
CREATE TABLE menus AS SELECT restaurant_id, dish_id, 'Menu' AS name, n % 50 AS position, section, price,
    currency FROM dishes;
CREATE TABLE photos AS SELECT coalesce(real.id, sha256(t.n::TEXT)) AS photo_id, dish_id, restaurant_id,
    name AS dish_name, raw_name, 'https://example.com/uploads/' || md5(t.n::TEXT) || '.jpg' AS source,
    'sites' AS crawl, 'CC-BY-4.0' AS license, 'menu' AS label_source, 800 AS width, 600 AS height,
    ['train', 'validation', 'test'][1 + t.n // 50 % 3] AS split, t.n % 50 = 49 AS is_copy, t.n
FROM range(getvariable('count')) AS t(n) LEFT JOIN real USING (n)
JOIN dishes ON dishes.n = t.n // 50 * 50 + t.n % 50 // 5;
CREATE TABLE rejects AS
SELECT 'photo' AS kind, photo_id AS id, source, 'dedupe' AS stage, 'duplicate' AS reason,
    sha256((n - 1)::TEXT) AS detail FROM photos WHERE is_copy
UNION ALL SELECT 'dish', dish_id, name, 'filter', 'too_few_photos',
    if(n % 50 < 9, 5, if(n % 50 = 9, 4, 0)) || ' of the 6 needed' FROM dishes;
"""
MARK_AS_OLD = "document.querySelectorAll('.item').forEach((item) => item.classList.add('old'))"
IS_DRAWN = """() => document.querySelector('.item:not(.old)') && [...document.images].every(
    (image) => image.complete || image.getBoundingClientRect().top > innerHeight)"""


def timed_pages(count: int) -> list[int]:
    return [1, 2, count // PAGE // 2, count // PAGE]


def write_workspace(workspace: Workspace, count: int, files: list[Path]) -> None:
    (crawl := workspace.crawls / "sites").mkdir(parents=True)
    db, places = duckdb.connect(), {}
    db.execute("CREATE TABLE real (n BIGINT, id TEXT)")
    with pack_path(crawl, 0).open("wb") as pack:
        for number in {n for page in timed_pages(count) for n in range((page - 1) * PAGE, page * PAGE)}:
            content = files[number % len(files)].read_bytes() + str(number).encode()
            places[photo_id := hashlib.sha256(content).hexdigest()] = (pack.tell(), pack.write(content))
            db.execute("INSERT INTO real VALUES (?, ?)", [number, photo_id])
    db.execute("SET VARIABLE count = ?", [count])
    db.execute(TABLES)
    with closing(sqlite3.connect(crawl / DATABASE)) as store, store:
        store.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        store.execute("CREATE TABLE photos (photo_id TEXT PRIMARY KEY, pack, offset, size) WITHOUT ROWID")
        ids, other = db.sql("SELECT photo_id FROM photos ORDER BY 1").fetchall(), min(places.values())
        store.executemany(
            "INSERT INTO photos VALUES (?, 0, ?, ?)", ((i, *places.get(i, other)) for (i,) in ids)
        )

    def write(query: str, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        db.sql(f"{query} ORDER BY 1").write_parquet(str(path), compression="zstd", row_group_size=1 << 20)

    last = workspace.stages / "split"
    for table in ("restaurants", "dishes", "menus"):
        write(f"FROM {table}", last / f"{table}.parquet")
    write("FROM photos WHERE NOT is_copy", last / "photos.parquet")
    write("FROM photos", workspace.snapshot / "photos.parquet")
    shutil.copy(last / "dishes.parquet", workspace.snapshot)
    for stage in ("text", "images"):
        shutil.copytree(workspace.snapshot, workspace.stages / stage)
    for stage in STAGES:
        write(f"FROM rejects WHERE stage = '{stage}'", workspace.stages / stage / "rejects.parquet")


def print_peak(server: psutil.Process) -> None:
    peak = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())[0]
    print(f"the server's peak memory so far: {int(peak) * 1024 / 1e9:.2f} GB")


def measure(workspace: Workspace, count: int) -> None:
    started = time.perf_counter()
    server = psutil.Popen(["curate", "review", "--port", "0"], cwd=workspace.root, stdout=subprocess.PIPE)

    def cpu() -> float:
        return sum(server.cpu_times()[:2])

    @contextmanager
    def step(name: str) -> Iterator[None]:
        start, used = time.perf_counter(), cpu()
        yield
        print(f"{name:42} {time.perf_counter() - start:5.2f} s, server CPU {cpu() - used:5.2f} s", flush=True)

    try:
        url = server.stdout.readline().decode().split()[2]
        print(f"{'start':42} {time.perf_counter() - started:5.2f} s, server CPU {cpu():5.2f} s")
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1280, "height": 800})
            places = [
                *(f"#photos?page={number}" for number in timed_pages(count)[1:]),
                *("#photos?split=test&page=1000", "#photos?reason=duplicate", "#photos?text=creme 07"),
                *(f"#dishes?page={count // PAGE}", "#dishes?text=cafe 0001", "#restaurants", "#short"),
            ]
            for place in ("", *places):
                page.evaluate(MARK_AS_OLD)
                with step(place or "first screen, with its pictures"):
                    page.goto(url + place)
                    page.wait_for_function(IS_DRAWN, polling=10)
                if place in ("", *places[:3]):
                    assert not page.get_by_text("No picture").count()
                page.wait_for_timeout(500)
            with step("a decision, until it shows as pending"):
                page.keyboard.press("k")
                page.wait_for_function("() => document.querySelector('.tag.pending')", polling=10)
            print_peak(server)
            page.evaluate(MARK_AS_OLD)
            with step("a new build, read in the background"):
                (workspace.stages / "split" / "photos.parquet").touch()
                page.wait_for_function(IS_DRAWN, polling=200, timeout=300_000)
            print_peak(server)
    finally:
        server.terminate()
        workspace.overrides.unlink(missing_ok=True)


def main() -> None:
    count, workspace = int(sys.argv[1]), Workspace(sys.argv[2])
    if not workspace.root.exists():
        write_workspace(workspace, count, sorted(Path(sys.argv[3]).rglob("*.jpg")))
    measure(workspace, count)


if __name__ == "__main__":
    main()
