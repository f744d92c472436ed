"""Crawls sites whose menus are pictures, on two Ray workers and then on one.

Usage: python benchmarks/ray_sites.py PICTURES [SITES]

Each site has a loopback address, and one picture from the folder PICTURES with a few pixels of its own. Each
worker has one CPU and is pinned to its own core, which needs Linux. The crawl, Ray's head and the sites are
not pinned, so on two cores they have a free one only beside one worker. Starting the cluster is not timed.
"""

import io
import os
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import timed
from PIL import Image

from crawler.snapshot.merging import merge
from crawler.store.crawl import all_crawls
from menuset.workspace import Workspace

sys.path.append(str(Path(__file__).parent.parent))
from tests.ray_cluster import running_cluster
from tests.servers import Site

SITES = 7  # More take longer, and starting the processes then counts for less.
HOME = '<title>Cafe {}</title><a href="/menu.jpg">Menu</a>'


def marked(path: Path, number: int) -> bytes:
    picture, file = Image.open(path).convert("RGB"), io.BytesIO()
    for bit in range(10):
        picture.paste("white" if number >> bit & 1 else "black", (2 * bit, 0, 2 * bit + 2, 2))
    picture.save(file, "JPEG", quality=92)
    return file.getvalue()


def crawl(sites: list[Site], workers: int) -> tuple[float, float, list[str]]:
    """The whole command's seconds, those from its first request on, and the dishes."""
    cores = os.sched_getaffinity(0)
    with TemporaryDirectory() as folder, running_cluster(workers=0) as cluster:
        for core in sorted(cores)[:workers]:
            os.sched_setaffinity(0, {core})
            cluster.add_worker()
        os.sched_setaffinity(0, cores)
        workspace = Workspace(Path(folder))
        workspace.params_file.write_text(f"compute: {{ray: '{cluster.address}'}}")
        for site in sites:
            site.requests.clear()
        cost = timed("crawl", "site", *(site.url for site in sites), "--name", "sites", cwd=Path(folder))
        crawling = time.time() - min(site.requests[0].time for site in sites)
        return cost.seconds, crawling, sorted(merge(all_crawls(workspace))["menus"]["raw_name"])


def main(folder: Path, count: int) -> None:
    pictures = sorted(path for path in folder.iterdir() if path.suffix in Image.registered_extensions())
    if len(os.sched_getaffinity(0)) < 2:
        sys.exit("This needs two cores.")
    with ExitStack() as stack:
        sites = []
        for number in range(count):
            routes = {"/": HOME.format(number), "/menu.jpg": marked(pictures[number % len(pictures)], number)}
            sites.append(stack.enter_context(Site(routes, f"127.0.{1 + number // 250}.{1 + number % 250}")))
        # Two go first, so that cold files count against the gain.
        two, one = crawl(sites, 2), crawl(sites, 1)
    for label, (whole, crawling, dishes) in {"Two workers": two, "One worker": one}.items():
        print(f"{label}: {whole:.1f} s, {crawling:.1f} s from the first request, {len(dishes)} dishes")
    if not one[2] or one[2] != two[2]:
        sys.exit("The two crawls gave different dishes, or none.")
    print(f"{count} sites: {one[0] / two[0]:.2f} times, and {one[1] / two[1]:.2f} from the first request")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else SITES)
