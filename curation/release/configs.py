"""A release's tables as loaders see them."""

from dataclasses import dataclass

import pyarrow as pa
import pyarrow.parquet as pq

from curation.release.reader import Release, file_prefix
from curation.schemas import FEW_PHOTOS, REFERENCE, RELEASE_TABLES, SPLITS, UNTAGGED


@dataclass(frozen=True)
class Part:
    """One split of a table."""

    split: str
    pattern: str
    rows: int
    size: int  # In bytes, uncompressed.
    schema: pa.Schema


Configs = dict[str, list[Part]]


def read_configs(release: Release) -> Configs:
    """What is empty is left out, since `datasets` fails on it."""
    places = [("default", split, f"{file_prefix(split)}*.parquet") for split in SPLITS]
    places += [(FEW_PHOTOS, split, f"{file_prefix(REFERENCE, split)}*.parquet") for split in SPLITS]
    places += [(name, name, f"{file_prefix(name)}*.parquet") for name in (REFERENCE, UNTAGGED)]
    places += [(table, "train", f"{table}.parquet") for table in RELEASE_TABLES]
    configs: Configs = {}
    for name, split, pattern in places:
        files = sorted(release.folder.glob(pattern))
        rows = size = 0
        for file in map(pq.read_metadata, files):  # One at a time: each row group's takes many kilobytes.
            rows += file.num_rows
            size += sum(file.row_group(n).total_byte_size for n in range(file.num_row_groups))
        if rows:
            configs.setdefault(name, []).append(Part(split, pattern, rows, size, pq.read_schema(files[0])))
    return configs
