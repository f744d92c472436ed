"""The files that were computed from purged things: in the cache, among the outputs, and in DVC's cache."""

import re
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from crawler.store.purged import Purged
from curation.project.dvc_cache import DvcCache, locked_stages
from curation.release.checksums import CARD
from curation.schemas import REJECTS
from menuset.compute.cache_files import write_results
from menuset.workspace import Workspace

ID_COLUMNS = ("photo_id", "dish_id", "restaurant_id", "id", "runner_up_id", "probable_dish_id")
# The files by which a folder in DVC's cache is known as a snapshot, a stage's, a release or embeddings.
FOLDER_MARKS = (
    {"snapshot.json", "photos.parquet"},
    {"notes.json", "counts.json", "rejects.parquet"},
    {"release.json", "dishes.parquet"},
    {"_manifest.json", "_names.parquet"},
)
PAGE = re.compile(rb"<!doctype html>.*<title>[^<]* \xc2\xb7 menuset</title>", re.DOTALL)
AUDIT_COLUMNS = {"photo_id", "dish_id", "finding", "probable_dish"}
MATCH_COLUMNS = {"photo_id", "dish_id", "dish_name", "score", "sure"}
WORD = re.compile(rb"\b(?:[0-9a-f]{64}|x[0-9a-f]{15})\b")


class Results:
    def __init__(self, workspace: Workspace, purged: Purged) -> None:
        self.workspace = workspace
        self.photos, self.ids = purged.photos, purged.photos | purged.ids
        self._values = pa.array(sorted(self.ids), pa.string())

    def in_cache(self) -> list[Path]:
        roots = {self.workspace.own_cache.resolve(), self.workspace.cache.resolve()}
        files = sorted(path for root in roots for path in root.glob("*/x*.parquet") if path.is_file())
        return [path for path in files if not all(self._kept_rows(path))]

    def _kept_rows(self, path: Path) -> list[bool]:
        """A pair's key is two ids. A file that cannot be read may hold anything."""
        try:
            keys = pq.ParquetFile(path).read(["photo_id"])["photo_id"].to_pylist()
        except (OSError, ValueError, KeyError):
            return [False]
        return [self.photos.isdisjoint(key.split()) for key in keys]

    def remove_from_cache(self, path: Path) -> None:
        try:
            rows = pq.ParquetFile(path, page_checksum_verification=True).read().filter(self._kept_rows(path))
        except (OSError, ValueError):
            rows = None
        if rows:
            write_results(rows, path)
        else:
            path.unlink(missing_ok=True)

    def outdated_outputs(self) -> list[Path]:
        """What the model's stages made from an earlier release. `dvc repro` would replace it."""
        workspace, stages = self.workspace, locked_stages(self.workspace)

        def release_in(stage: str, part: str) -> list[str]:
            entries = stages.get(stage, {}).get(part, ())
            return [each.get("md5") for each in entries if workspace.root / each["path"] == workspace.release]

        audit = workspace.reports / "audit.parquet"
        tables = [workspace.embeddings / "photos.parquet", audit, audit.with_suffix(".csv")]
        tables += sorted(workspace.reports.glob("matches.*"))
        is_stale = release_in("release", "outs") != release_in("evaluate", "deps")
        found = [path for path in tables if self.names_any(path)]
        found += [workspace.reports / "model.html"] if found or is_stale else []
        # The manifest says which release the folder is whole for.
        found += [workspace.embeddings / "_manifest.json"] if tables[0] in found else []
        return [path for path in reversed(found) if path.exists()]

    def in_dvc(self, cache: DvcCache) -> dict[str, str]:
        """Objects of this pipeline's outputs, each with a word for people."""
        found: dict[str, str] = {}
        names = cache.names()
        listings = [cache.listing(name) for name in names if name.endswith(".dir")]
        for listing in listings:
            if any(marks <= listing.keys() for marks in FOLDER_MARKS):
                named = {
                    md5: name
                    for name, md5 in listing.items()
                    if md5 in found or self.names_any(cache.path(md5))
                }
                # A release's card holds no ids, but it names the classes.
                found |= named | ({listing[CARD]: CARD} if named and CARD in listing else {})
        in_folders = {md5 for listing in listings for md5 in listing.values()}
        single = [name for name in names if name not in in_folders and not name.endswith(".dir")]
        return found | {name: kind for name in single for kind in self._reports(cache.path(name))}

    def _reports(self, path: Path) -> Iterator[str]:
        with path.open("rb") as file:
            head = file.read(1024)
        if PAGE.match(head):  # Its thumbnails carry no ids, so any earlier page may show one.
            yield "report page"
        elif _is_report_table(path, head) and self.names_any(path):
            yield "report table"

    def names_any(self, path: Path) -> bool:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            if file.read(4) != b"PAR1":
                file.seek(0)
                return any(word.decode() in self.ids for line in file for word in WORD.findall(line))
        try:
            table = pq.ParquetFile(path)
            columns = table.read([name for name in ID_COLUMNS if name in table.schema_arrow.names]).columns
        except (OSError, ValueError):
            return True  # Of no use any more, and it may hold anything.
        return any(pc.any(pc.is_in(column.cast(pa.string()), self._values)).as_py() for column in columns)


def _is_report_table(path: Path, head: bytes) -> bool:
    if not head.startswith(b"PAR1"):
        return head.startswith(b"\xef\xbb\xbfid,action,")
    try:
        names = pq.read_schema(path).names
    except (OSError, ValueError):
        return False
    return names == REJECTS.names or set(names) >= AUDIT_COLUMNS or set(names) >= MATCH_COLUMNS
