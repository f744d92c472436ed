"""Crawl and curate drawn pictures with planted copies, then add 1% more.

Usage: python benchmarks/size.py COUNT WORKSPACE [draw|crawl|curate|add]...
The pictures are drawn beforehand, into drawn.sqlite beside WORKSPACE, and served by this process.
"""

import sqlite3
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import pandas as pd
from drawn_state import STATE, catalog_of, serve
from harness import Cost, timed

from crawler.demo.catalog import copied_from
from crawler.sources.yelp.common import yelp_photo_id

PORT = 8631  # A photo's recorded source holds it, so it stays the same between crawls.


def pictures(workspace: Path) -> sqlite3.Connection:
    store = sqlite3.connect(workspace.with_name("drawn.sqlite"), check_same_thread=False)
    store.execute("CREATE TABLE IF NOT EXISTS pictures (id TEXT PRIMARY KEY, jpeg BLOB)")
    return store


def draw(photos: int, workspace: Path) -> None:
    store = pictures(workspace)
    with ProcessPoolExecutor() as pool:
        for catalog in map(catalog_of, (photos, with_more(photos))):
            known = {key for (key,) in store.execute("SELECT id FROM pictures")}
            for restaurant in range(len(catalog.restaurants)):
                ids = [
                    key for dish in catalog.dishes(restaurant) for key in dish.photo_ids if key not in known
                ]
                with store:
                    drawn = zip(ids, pool.map(catalog.photo, ids, chunksize=10), strict=True)
                    store.executemany("INSERT INTO pictures VALUES (?, ?)", drawn)


def with_more(photos: int) -> int:
    return round(1.01 * photos)


def crawl(photos: int, workspace: Path, *options: str) -> None:
    store = pictures(workspace)
    timed("curate", "init", ".", cwd=workspace)

    def picture(key: str) -> bytes:
        return store.execute("SELECT jpeg FROM pictures WHERE id = ?", (key,)).fetchone()[0]

    with serve(replace(catalog_of(photos), photo=picture), PORT) as url:
        source = ["yelp", "--region", STATE, "--base-url", url, "--name", "drawn"]
        cost = timed("crawl", *source, "--delay", 0, "--concurrency", 8, *options, cwd=workspace)
    print(f"crawl: {cost}\n{cost.output.splitlines()[-1]}")


def curate(photos: int, workspace: Path) -> None:
    print(f"dvc repro release: {repro(workspace)}")
    photo_bytes = sum(pack.stat().st_size for pack in workspace.glob("datasets/crawls/*/*.pack"))
    print(f"photos: {photo_bytes / 1e9:.2f} GB; disk: {bytes_in(workspace) / photo_bytes:.2f} times that")
    report_copies(workspace)


def add(photos: int, workspace: Path) -> None:
    # A larger catalogue starts with the smaller one's restaurants, so the first crawl holds most of it.
    crawl(with_more(photos), workspace, "--refresh")
    print(f"dvc repro release, after 1% more: {repro(workspace)}")
    report_copies(workspace)


def repro(workspace: Path) -> Cost:
    return timed("dvc", "repro", "release", cwd=workspace)


def bytes_in(folder: Path) -> int:
    """A file with several names counts once."""
    return sum({(found := path.stat()).st_ino: found.st_size for path in folder.rglob("*")}.values())


def report_copies(workspace: Path) -> None:
    crawled, kept = (
        set(pd.read_parquet(workspace / "datasets" / table, columns=["source"])["source"].map(yelp_photo_id))
        for table in ("snapshot/photos.parquet", "stages/dedupe/photos.parquet")
    )
    copies = {photo: original for photo in crawled if (original := copied_from(photo)) in crawled}
    found = sum(not (copy in kept and original in kept) for copy, original in copies.items())
    lost = len({copies.get(photo, photo) for photo in crawled} - {copies.get(photo, photo) for photo in kept})
    print(f"copies found: {found:,} of {len(copies):,}; distinct pictures lost: {lost:,}")


def main() -> None:
    steps = {"draw": draw, "crawl": crawl, "curate": curate, "add": add}
    for step in sys.argv[3:] or steps:
        steps[step](int(sys.argv[1]), Path(sys.argv[2]).resolve())
        sys.stdout.flush()


if __name__ == "__main__":
    main()
