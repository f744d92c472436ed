"""`curate repair`: deleting damaged outputs, and the objects in DVC's cache that would bring them back."""

import hashlib
from pathlib import Path

from crawler.store.damage import output_files, unreadable_outputs
from curation.project.dvc_cache import DvcCache
from menuset.console import progress, say
from menuset.workspace import Workspace


def repair(workspace: Workspace) -> None:
    damaged = set(unreadable_outputs(workspace))
    if DvcCache.exists(workspace):
        damaged |= _damaged_in_cache(workspace, DvcCache(workspace))
    for path in sorted(damaged):
        path.unlink(missing_ok=True)
        say(f"Deleted {path}, which was damaged.")
    say(
        "Run `dvc repro` to build what is missing, or `dvc pull` where there are no crawls."
        if damaged
        else "No output is damaged."
    )


def _damaged_in_cache(workspace: Workspace, cache: DvcCache) -> set[Path]:
    """An edit in place changes the cached object too, and DVC trusts one that is read-only."""
    objects = {cache.path(md5): md5.removesuffix(".dir") for _, md5 in cache.current()}
    damaged, outputs = set(), list(output_files(workspace))
    with progress("repair", len(objects)) as advance:
        for stored, md5 in objects.items():
            if stored.is_file() and _md5(stored) != md5:
                damaged |= {stored, *filter(stored.samefile, outputs)}
            advance()
    return damaged


def _md5(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
