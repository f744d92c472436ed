"""Crawl and curate drawn pictures with planted copies, then add 1% more.

Usage: python benchmarks/size.py PHOTOS WORKSPACE
"""

import sys
from pathlib import Path

import pandas as pd
from harness import timed

from crawler.demo.catalog import copied_from
from crawler.yelp.pages import photo_id_of


def bytes_in(folder: Path) -> int:
    """A file with several names counts once."""
    return sum({(found := path.stat()).st_ino: found.st_size for path in folder.rglob("*")}.values())


def report_copies(workspace: Path) -> None:
    crawled, kept = (
        set(pd.read_parquet(workspace / "datasets" / table, columns=["source"])["source"].map(photo_id_of))
        for table in ("snapshot/photos.parquet", "stages/dedupe/photos.parquet")
    )
    copies = {photo: original for photo in crawled if (original := copied_from(photo)) in crawled}
    found = sum(not (copy in kept and original in kept) for copy, original in copies.items())
    lost = len({copies.get(photo, photo) for photo in crawled} - {copies.get(photo, photo) for photo in kept})
    print(f"copies found: {found:,} of {len(copies):,}; distinct pictures lost: {lost:,}")


def main() -> None:
    photos, workspace = int(sys.argv[1]), Path(sys.argv[2]).resolve()
    timed("curate", "init", ".", cwd=workspace)
    crawl = timed("crawl", "demo", "--drawn", photos, "--name", "drawn", cwd=workspace)
    print(f"crawl, with the site that draws: {crawl}\n{crawl.output.splitlines()[-1]}", flush=True)
    cold = timed("dvc", "repro", "release", cwd=workspace)
    print(f"dvc repro release: {cold}")
    photo_bytes = sum(pack.stat().st_size for pack in workspace.glob("datasets/crawls/*/*.pack"))
    print(f"photos: {photo_bytes / 1e9:.2f} GB; disk: {bytes_in(workspace) / photo_bytes:.2f} times that")
    report_copies(workspace)
    sys.stdout.flush()

    # A larger catalogue starts with the smaller one's restaurants, so the first crawl holds most of it.
    timed("crawl", "demo", "--drawn", round(1.01 * photos), "--name", "drawn", "--refresh", cwd=workspace)
    again = timed("dvc", "repro", "release", cwd=workspace)
    print(f"after 1% more: {again}, {again.seconds / cold.seconds:.1%} of the cold run")
    print(*(line for line in again.output.splitlines() if line.startswith("collect:")))


if __name__ == "__main__":
    main()
