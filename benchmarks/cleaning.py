"""`images` and `dedupe` with no cache, beside cleanvision's default checks.

Usage: python benchmarks/cleaning.py PHOTOS
"""

import os
import sys
import tempfile
from pathlib import Path

from harness import peer, timed

CLEANVISION = "import sys, cleanvision; cleanvision.Imagelab(sys.argv[1]).find_issues()"


def cpu_seconds() -> float:
    """Of the commands that have ended. On a busy machine these compare better than elapsed times."""
    times = os.times()
    return times.children_user + times.children_system


def main() -> None:
    photos = Path(sys.argv[1]).resolve()
    count = sum(path.is_file() for path in photos.rglob("*"))
    python = peer("cleanvision", "cleanvision") / "python"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for command in (("crawl", "folder", photos), ("crawl", "collect"), ("curate", "text")):
            timed(*command, cwd=folder)
        timed(python, "-c", "import cleanvision", cwd=folder)  # Compiles its bytecode.
        start = cpu_seconds()
        costs = {stage: timed("curate", stage, cwd=folder) for stage in ("images", "dedupe")}
        ours = sum(cost.seconds for cost in costs.values())
        between = cpu_seconds()
        costs["cleanvision"] = timed(python, "-c", CLEANVISION, photos, cwd=folder)
    for name, cost in costs.items():
        print(f"{name}: {cost}")
    print(f"CPU: menuset {between - start:.1f} s, cleanvision {cpu_seconds() - between:.1f} s")
    print(f"menuset {count / ours:.0f}/s, cleanvision {count / costs['cleanvision'].seconds:.0f}/s")


if __name__ == "__main__":
    main()
