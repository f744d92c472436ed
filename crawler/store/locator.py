"""Finding photos' bytes in the crawls, by hash."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import pyarrow as pa
from more_itertools import chunked, constrained_batches

from crawler.store.crawl import all_crawls
from crawler.store.packs import PackRange, PackShard
from menuset.errors import UserError
from menuset.workspace import Workspace

SHARD_PHOTOS = 100
SHARD_BYTES = 64 << 20
LOCATED_AT_A_TIME = 50_000
PLACES = pa.schema({"key": pa.large_string(), **dict.fromkeys(("crawl", *PackRange._fields), pa.int64())})


class PhotoLocator:
    def __init__(self, workspace: Workspace, photo_ids: Collection[str]) -> None:
        wanted = sorted(set(photo_ids))
        self.places: dict[str, tuple[Path, PackRange]] = {}
        for crawl in all_crawls(workspace):
            folder = crawl.folder.resolve()
            self.places |= {key: (folder, place) for key, place in crawl.places_of(wanted)}
        if missing := len(wanted) - len(self.places):
            raise UserError(
                f"{missing:,} or more photos of the snapshot are in no crawl under {workspace.crawls}. "
                "Restore the crawls from a backup; `dvc checkout` brings back the last results"
            )

    def shards(self, photo_ids: list[str], most_bytes: int = SHARD_BYTES) -> Iterator[PackShard]:
        """These photos in order, cut into shards of bounded size."""
        for keys in constrained_batches(photo_ids, most_bytes, SHARD_PHOTOS, self._size, strict=False):
            yield PackShard(list(keys), [self.places[key] for key in keys])

    def _size(self, photo_id: str) -> int:
        return self.places[photo_id][1].size


def crawl_shards(workspace: Workspace, photo_ids: Iterable[str]) -> Iterator[PackShard]:
    """These photos, in the order in which they lie on disk. Only the shard at hand is Python objects."""
    folders = [crawl.folder.resolve() for crawl in all_crawls(workspace)]
    numbers, pieces = {folder: number for number, folder in enumerate(folders)}, [PLACES.empty_table()]
    for some in chunked(photo_ids, LOCATED_AT_A_TIME):
        places = PhotoLocator(workspace, some).places
        rows = [(key, numbers[folder], *place) for key, (folder, place) in places.items()]
        pieces.append(pa.table(pa.array(rows, pa.struct(PLACES))))
    table = pa.concat_tables(pieces).sort_by([(name, "ascending") for name in ("crawl", "pack", "offset")])
    ordered = (
        (key, (folders[crawl], PackRange(*place)))
        for batch in table.to_batches(LOCATED_AT_A_TIME)
        for key, crawl, *place in zip(*batch.to_pydict().values(), strict=True)
    )
    shards = constrained_batches(ordered, SHARD_BYTES, SHARD_PHOTOS, lambda row: row[1][1].size, strict=False)
    return (PackShard([key for key, _ in shard], [place for _, place in shard]) for shard in shards)
