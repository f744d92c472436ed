"""Where things live in a workspace, relative to the current folder."""

from pathlib import Path

PARAMS = Path("params.yaml")
OVERRIDES = Path("overrides.csv")
PINNED_SPLITS = Path("splits.csv")
DECISIONS = Path("decisions.lock")
PURGED = Path("purged.lock")
PUBLISHED = Path("published.parquet")

DATASETS = Path("datasets")
CRAWLS = DATASETS / "crawls"
SNAPSHOT = DATASETS / "snapshot"
STAGES = DATASETS / "stages"
FINGERPRINTS = DATASETS / "fingerprints"
CACHE = DATASETS / "cache"
REBUILDS = DATASETS / "rebuilds"
REBUILT = DATASETS / "rebuilt"
RELEASE = DATASETS / "release"
EMBEDDINGS = DATASETS / "embeddings"
MODEL = DATASETS / "model"
JOURNAL = DATASETS / "journal"
REPORTS = DATASETS / "reports"
