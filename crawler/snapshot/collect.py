"""The `collect` stage: run the listed sources, then merge every crawl into the snapshot."""

import json
import os
import shlex
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow.parquet as pq

from crawler.snapshot.manifest import FORMAT_VERSION, MANIFEST, read_manifest, snapshot_hash
from crawler.snapshot.merging import write_merged
from crawler.store.crawl import Crawl, all_crawls
from crawler.tasks import Status
from menuset.console import say
from menuset.errors import UserError
from menuset.files.atomic import atomic_folder, restore_folder
from menuset.ids import make_id
from menuset.params import Section, read_yaml
from menuset.workspace import Workspace

DEMO = "demo"
RECORDED = ("source", "dates", "ignore_robots")


class CollectParams(Section):
    exclude: list[str]


def collect(workspace: Workspace, run_command: Callable[[list[str]], object]) -> None:
    commands = [_arguments(workspace, source) for source in workspace.params("sources", list[str])]
    excluded = set(workspace.params("collect", CollectParams).exclude)
    restore_folder(workspace.snapshot)
    if _borrow_crawls(workspace):
        say("This experiment reads the crawls of the workspace that started it, and runs no source.")
        commands = []
    has_snapshot = (workspace.snapshot / MANIFEST).exists()
    if not has_snapshot and all(crawl.is_empty() for crawl in all_crawls(workspace)):
        _require_pulled(workspace.dvc_lock)
    previous = read_manifest(workspace) if has_snapshot else {"crawls": [], "excluded": []}
    if _keep_snapshot(workspace, previous, excluded, bool(commands)):
        say(f"There are no crawls under {workspace.crawls}, so the snapshot stays as it is.")
        return

    for arguments in commands:
        run_command(arguments)
    _require_results(workspace, excluded)
    crawls = all_crawls(workspace)
    if not commands and all(_is_unfinished_demo(crawl) or crawl.is_empty() for crawl in crawls):
        say("No crawl and no `sources` in params.yaml, so this crawls the built-in demo site.")
        run_command([DEMO])

    crawls = all_crawls(workspace)
    known = {crawl.name for crawl in crawls} | {
        *previous["excluded"],
        *(c["name"] for c in previous["crawls"]),
    }
    if unknown := excluded - known:
        raise UserError(f"collect.exclude names no crawl: {', '.join(sorted(unknown))}. See `crawl status`")
    if not (chosen := chosen_crawls(workspace)):
        raise UserError("no crawl holds anything, once collect.exclude is applied. See `crawl status`")
    _write(workspace, chosen, excluded)


def collect_as_crawled(workspace: Workspace) -> None:
    """Write the snapshot again, and run no source."""
    _write(workspace, chosen_crawls(workspace), set(workspace.params("collect", CollectParams).exclude))


def chosen_crawls(workspace: Workspace) -> list[Crawl]:
    """The crawls that the snapshot is made of."""
    excluded = workspace.params("collect", CollectParams).exclude
    return [crawl for crawl in _without_demo(all_crawls(workspace)) if crawl.name not in excluded]


def outdated_snapshot(workspace: Workspace) -> str | None:
    """What has changed since `collect` ran, if anything. A clone has no crawls to compare with."""
    manifest = read_manifest(workspace)
    if set(manifest["excluded"]) != set(workspace.params("collect", CollectParams).exclude):
        return f"collect.exclude in {workspace.params_file}"
    if manifest.get("sources", _sources_hash(workspace)) != _sources_hash(workspace):
        return f"sources in {workspace.params_file}"
    if not (crawls := chosen_crawls(workspace)):
        return None
    with TemporaryDirectory(dir=workspace.datasets, prefix=".snapshot-") as scratch:
        write_merged(crawls, Path(scratch))
        return None if snapshot_hash(Path(scratch)) == snapshot_hash(workspace.snapshot) else "the crawls"


def _sources_hash(workspace: Workspace) -> str:
    """A hash, since a command can hold a password. A spider's code is part of its command."""
    sources = workspace.params("sources", list[str])
    named = [words for source in sources if (words := _arguments(workspace, source))[0] == "spider"]
    files = [workspace.root / word for words in named for word in words if word.endswith(".py")]
    return make_id(*sources, *(file.read_bytes().hex() for file in files if file.is_file()))


def _arguments(workspace: Workspace, source: str) -> list[str]:
    try:
        words = shlex.split(source)
    except ValueError as error:
        raise UserError(f"{workspace.params_file}: sources: {error} in {source!r}") from error
    words = words[1:] if words[:1] == ["crawl"] else words
    if not words or words[0] == "collect":
        raise UserError(f"{workspace.params_file}: sources: {source!r} is not a source")
    return words


def _borrow_crawls(workspace: Workspace) -> bool:
    """`dvc exp run --temp` and `--queue` work in a copy that lacks whatever DVC and git do not track."""
    if "DVC_EXP_BASELINE_REV" not in os.environ or workspace.crawls.exists():
        return False
    for folder in (workspace.crawls, workspace.own_cache):
        original = Path(os.environ.get("DVC_ROOT", "."), folder.relative_to(workspace.root))
        if original.is_dir() and not folder.exists():
            folder.parent.mkdir(exist_ok=True)
            folder.symlink_to(original)
    return workspace.crawls.exists()


def _require_pulled(lock: Path) -> None:
    """A clone has nothing before `dvc pull`. Crawling then would replace the data that dvc.lock records."""
    if lock.exists() and "collect" in read_yaml(lock).get("stages", {}):
        raise UserError(
            f"{lock} records a snapshot that is not here. "
            f"Run `dvc pull` or `dvc checkout` to restore it, or delete {lock} to start anew"
        )


def _keep_snapshot(
    workspace: Workspace, previous: dict[str, Any], excluded: set[str], has_sources: bool
) -> bool:
    """After `dvc pull`, the snapshot is here and its crawls are not."""
    present = {crawl.name for crawl in all_crawls(workspace) if not crawl.is_empty()}
    listed = {crawl["name"] for crawl in previous["crawls"]}
    real = {crawl["name"] for crawl in previous["crawls"] if crawl["source"] != DEMO}
    if not present and listed and not listed & excluded and (real or not has_sources):
        return True
    if lost := real - present - excluded:
        raise UserError(
            f"the snapshot holds crawls that are not under {workspace.crawls}: {', '.join(sorted(lost))}. "
            "Restore them, or list them in collect.exclude to go on without them"
        )
    if not present and real and not has_sources:
        raise UserError("collect.exclude leaves no crawl")
    return False


def _require_results(workspace: Workspace, excluded: set[str]) -> None:
    """The demo is for a workspace where nothing was tried. It must not stand in for a crawl that failed."""
    own = [c for c in all_crawls(workspace) if c.info("source") not in (DEMO, "web-photos")]
    failed = [crawl for crawl in own if crawl.name not in excluded]
    if failed and all(crawl.is_empty() for crawl in own):
        causes = "; ".join(f"{crawl.name} ({_why_empty(crawl)})" for crawl in failed)
        raise UserError(f"no crawl holds anything: {causes}. Run it again, or list it in collect.exclude")


def _why_empty(crawl: Crawl) -> str:
    causes: Counter[str] = Counter()
    for _, status, reason, count in crawl.outcomes():
        if reason or status == Status.PENDING:
            causes[reason or "not finished"] += count
    return causes.most_common(1)[0][0] if causes else "found nothing"


def _is_unfinished_demo(crawl: Crawl) -> bool:
    return crawl.name == DEMO and any(status in ("pending", "retry") for _, status, _, _ in crawl.outcomes())


def _without_demo(crawls: list[Crawl]) -> list[Crawl]:
    """A demo crawl counts only while there is no other, and the default demo gives way to any."""
    crawls = [crawl for crawl in crawls if not crawl.is_empty()]
    # Web photos only illustrate the dishes of other crawls.
    if any(crawl.info("source") not in (DEMO, "web-photos") for crawl in crawls):
        return [crawl for crawl in crawls if crawl.info("source") != DEMO]
    has_own_demo = any(crawl.info("source") == DEMO and crawl.name != DEMO for crawl in crawls)
    return [crawl for crawl in crawls if not (has_own_demo and crawl.name == DEMO)]


def _write(workspace: Workspace, crawls: list[Crawl], excluded: set[str]) -> None:
    manifest = {
        "format_version": FORMAT_VERSION,
        "demo": any(crawl.info("drawn", False) for crawl in crawls),
        "crawls": [{"name": crawl.name} | {key: crawl.info(key) for key in RECORDED} for crawl in crawls],
        "excluded": sorted(excluded),
        "sources": _sources_hash(workspace),
    }
    with atomic_folder(workspace.snapshot) as folder:
        write_merged(crawls, folder, with_findings=True)
        (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n")
    files = {name: workspace.snapshot / f"{name}.parquet" for name in ("restaurants", "dishes", "photos")}
    counts = ", ".join(f"{pq.read_metadata(path).num_rows:,} {name}" for name, path in files.items())
    if untagged := pq.read_table(files["photos"], columns=["raw_name"])["raw_name"].null_count:
        counts += f" ({untagged:,} untagged)"
    say(f"collect: {counts}, from {', '.join(crawl.name for crawl in crawls)}")
