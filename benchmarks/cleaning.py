"""`images` and `dedupe` with no cache, beside cleanvision's default checks.

Usage: python benchmarks/cleaning.py PHOTOS
"""

import sys
import tempfile
from pathlib import Path

from harness import peer, timed

CLEANVISION = "import sys, cleanvision; cleanvision.Imagelab(sys.argv[1]).find_issues()"


def main() -> None:
    photos = Path(sys.argv[1]).resolve()
    count = sum(path.is_file() for path in photos.rglob("*"))
    python = peer("cleanvision", "cleanvision") / "python"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for command in (("crawl", "folder", photos), ("crawl", "collect"), ("curate", "text")):
            timed(*command, cwd=folder)
        timed(python, "-c", "import cleanvision", cwd=folder)  # Compiles its bytecode.
        costs = {stage: timed("curate", stage, cwd=folder) for stage in ("images", "dedupe")}
        ours = sum(cost.seconds for cost in costs.values())
        costs["cleanvision"] = timed(python, "-c", CLEANVISION, photos, cwd=folder)
    for name, cost in costs.items():
        print(f"{name}: {cost}")
    print(f"menuset {count / ours:.0f}/s, cleanvision {count / costs['cleanvision'].seconds:.0f}/s")


if __name__ == "__main__":
    main()
