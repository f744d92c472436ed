"""The whole of `dvc repro` on real photos, cold, and again after adding 1% more.

Usage: python benchmarks/growth.py PHOTOS WORKSPACE
"""

import shutil
import sys
from pathlib import Path

from harness import timed


def main() -> None:
    source, workspace = (Path(argument).resolve() for argument in sys.argv[1:])
    photos = sorted(source.rglob("*.jpg"))
    later = set(photos[::101])  # Spread over the dishes.
    timed("curate", "init", ".", cwd=workspace)
    costs = []
    for added in (set(photos) - later, later):
        for photo in added:
            (copy := workspace / "photos" / photo.relative_to(source)).parent.mkdir(
                parents=True, exist_ok=True
            )
            shutil.copyfile(photo, copy)
        timed("crawl", "folder", "photos", cwd=workspace)
        costs.append(timed("dvc", "repro", cwd=workspace))
        print(f"dvc repro, after adding {len(added):,} photos: {costs[-1]}", flush=True)
    print(f"{costs[1].seconds / costs[0].seconds:.1%} of the cold run")


if __name__ == "__main__":
    main()
