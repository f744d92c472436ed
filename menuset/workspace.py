"""A workspace: where its files are, its parameters and its cache."""

import os
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")


class Workspace:
    """Only commands take the current folder's. Its paths are then relative, which keeps messages short."""

    def __init__(self, root: str | os.PathLike[str] = ".") -> None:
        self.root = Path(root)
        self.params_file = self.root / "params.yaml"
        self.dvc_lock = self.root / "dvc.lock"
        self.overrides = self.root / "overrides.csv"
        self.pinned_splits = self.root / "splits.csv"
        self.decisions = self.root / "decisions.lock"
        self.purged = self.root / "purged.lock"
        self.published = self.root / "published.parquet"

        self.datasets = self.root / "datasets"
        self.crawls = self.datasets / "crawls"
        self.snapshot = self.datasets / "snapshot"
        self.stages = self.datasets / "stages"
        self.fingerprints = self.datasets / "fingerprints"
        self.own_cache = self.datasets / "cache"
        self.rebuilds = self.datasets / "rebuilds"
        self.rebuilt = self.datasets / "rebuilt"
        self.release = self.datasets / "release"
        self.embeddings = self.datasets / "embeddings"
        self.model = self.datasets / "model"
        self.journal = self.datasets / "journal"
        self.reports = self.datasets / "reports"

    @property
    def cache(self) -> Path:
        """Results are keyed by content, so workspaces can share them through `MENUSET_CACHE`."""
        return Path(os.environ.get("MENUSET_CACHE") or self.own_cache)

    def params(self, section: str, shape: type[T]) -> T:
        # Late, so that `--help` and the pool's processes start without the parameters' libraries.
        from menuset.params import read_section

        return read_section(self.params_file, section, shape)
