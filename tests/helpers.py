import json
import subprocess
from pathlib import Path

import pandas as pd

from crawler.demo.drawing import draw_dish
from crawler.snapshot.collect import collect
from crawler.snapshot.merging import merge
from crawler.store.crawl import all_crawls
from curation.release.build import build_release
from curation.release.reader import Release
from curation.stages import STAGES
from curation.stages.runner import run_stage
from menuset.workspace import Workspace

# Tests run in a folder of their own.
HERE = Workspace()


def run(*command, check=True, **options):
    """Run a command as a user would. The result's `output` is both streams."""
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=900, **options)
    result.output = result.stdout + result.stderr
    assert not check or result.returncode == 0, result.output
    return result


def refusal(*command, **options):
    """The one line with which a command fails."""
    result = run(*command, check=False, **options)
    errors = [line for line in result.stderr.splitlines() if line.startswith("error: ")]
    assert result.returncode != 0 and len(errors) == 1 and "Traceback" not in result.output, result.output
    return errors[0]


def picture(dish, number=0):
    """A JPEG that is no copy of any other."""
    return draw_dish(dish, f"{dish}_{number}")


def write_photos(folder, counts):
    """Fill folders such as "cafe/soup" with that many distinct pictures."""
    for name, count in counts.items():
        for number in range(count):
            write(Path(folder, name, f"{number}.jpg"), picture(name, number))
    return Path(folder)


def write(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def set_params(**sections):
    HERE.params_file.write_text(json.dumps(sections))


def crawled():
    """The tables that the workspace's crawls merge into."""
    return merge(all_crawls(HERE))


def outcomes():
    """How many tasks ended for each reason."""
    counts = {}
    for crawl in all_crawls(HERE):
        for _, _, reason, count in crawl.outcomes():
            if reason:
                counts[reason] = counts.get(reason, 0) + count
    return counts


def curate():
    """Run every stage up to the release in this process, which is much quicker than through DVC."""
    collect(HERE, lambda arguments: run("crawl", *arguments))
    for stage in STAGES:
        run_stage(HERE, stage)
    build_release(HERE)
    return Release(HERE.release)


def rejects(kind=None):
    found = pd.read_parquet(HERE.reports / "rejects.parquet")
    return found[found["kind"] == kind] if kind else found


def files_of(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}
