"""Showing what a search found: as lines, as JSON and as pictures in a folder."""

import json
import sys
from pathlib import Path

import pandas as pd

from curation.decoding import open_photo
from curation.release.reader import Release
from menuset.console import printable
from menuset.files.atomic import atomic_file

SHOWN_ID = 12
SUFFIXES = {"JPEG": "jpg", "MPO": "jpg", "HEIF": "heic"}


def write_pictures(release: Release, found: pd.DataFrame, folder: Path) -> pd.Series:
    """Each row's file, named by its rank and id, so that it replaces no other picture."""
    ranks = {photo_id: rank for rank, photo_id in enumerate(found["photo_id"], 1)}
    digits, files = len(str(len(ranks))), {}
    for shard in release.shards(ranks):
        for photo_id, content in zip(shard.keys, shard.read(), strict=True):
            kind = str(open_photo(content).format)
            path = (
                folder
                / f"{ranks[photo_id]:0{digits}}-{photo_id[:SHOWN_ID]}.{SUFFIXES.get(kind, kind.lower())}"
            )
            with atomic_file(path) as scratch:
                scratch.write_bytes(content)
            files[photo_id] = str(path)
    return found["photo_id"].map(files)


def print_results(found: pd.DataFrame, as_json: bool) -> None:
    for row in found.astype(object).where(found.notna(), None).to_dict("records"):
        if as_json:
            print(json.dumps(row))
            continue
        dish = row["dish_name"] or "[untagged]"
        place = f"  ({row['restaurant_name']})" if row["restaurant_name"] else ""
        line = f"{row['score']:6.3f}  {row['photo_id'][:SHOWN_ID]}  {dish}{place}  {row['source'] or ''}"
        text = printable(" ".join(line.splitlines()).rstrip())
        print(text.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding))
