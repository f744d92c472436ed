"""Passing photos through S3 to Ray workers that share no folder with the workspace."""

import socket
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Any

import pyarrow as pa

from crawler.store.packs import PackShard, photo_id_of
from curation.photos.without_metadata import without_metadata
from menuset.compute.cache_files import KEY
from menuset.errors import UserError
from menuset.files.s3 import explained, s3_path
from menuset.ids import make_id
from menuset.workspace import Workspace


@dataclass(frozen=True)
class Parcel:
    """One task's photos, as one object. Holds no credentials: each worker uses its own."""

    url: str
    key: str
    digest: str
    keys: list[str]
    sizes: list[int]
    original_sizes: list[int]

    def read(self) -> list[bytes]:
        with explained(f"read {self.url} from the Ray worker on {socket.gethostname()}"):
            content = s3_path(self.url).fs.cat_file(self.key)
        if photo_id_of(content) != self.digest:
            raise UserError(f"a task's photos were changed in {self.url}; run this again")
        spans = zip(pairwise(accumulate(self.sizes, initial=0)), self.original_sizes, strict=True)
        # A file's size is among the results. Decoders ignore what follows a picture.
        return [content[start:end].ljust(size, b"\0") for (start, end), size in spans]


class Mirror:
    """Sends each task's photos as the task is submitted, and deletes them when its result is in."""

    def __init__(self, workspace: Workspace, url: str, withheld: Collection[str] = ()) -> None:
        self.url, self.withheld = url, withheld
        self.folder = s3_path(url) / f"menuset-{make_id(socket.gethostname(), str(workspace.root.resolve()))}"
        self.kept_here: list[Any] = []  # Shards of what could not be sent, once `run` has ended.
        self._keys: dict[str, str] = {}  # By each task's first item.

    def run(
        self, tasks: Callable[[Iterable[Any]], Iterable[pa.Table]], shards: Iterable[Any]
    ) -> Iterator[pa.Table]:
        self._clear()  # What a killed run left.
        try:
            for result in tasks(filter(None, map(self._send, shards))):
                with explained(f"write to {self.url}"):
                    self.folder.fs.rm_file(self._keys.pop(result[KEY][0].as_py()))
                yield result
        finally:
            if self._keys:
                self._clear()

    def _send(self, shard: Any) -> Any:
        """A shard reads photos, or has them `packed` and names several in each of its items."""
        photos = getattr(shard, "packed", shard)
        originals = dict(zip(photos.keys, photos.read(), strict=True))
        # A release's photos have no metadata as they are.
        prepare = without_metadata if isinstance(photos, PackShard) else bytes
        bare = {key: None if key in self.withheld else prepare(each) for key, each in originals.items()}
        items = [item for item in shard.keys if all(bare[key] for key in item.split())]
        if rest := sorted(set(shard.keys) - set(items)):
            places = dict(zip(photos.keys, photos.places, strict=True))
            ids = _photos_in(rest)
            self.kept_here.append(_part(shard, rest, PackShard(ids, [places[key] for key in ids])))
        if not items:
            return None
        ids = _photos_in(items)
        contents = [bare[key] or b"" for key in ids]
        content = b"".join(contents)
        name = self._keys[items[0]] = (self.folder / make_id(*items)).path
        with explained(f"write to {self.url}"):
            self.folder.fs.pipe_file(name, content)
        sizes = list(map(len, contents)), [len(originals[key]) for key in ids]
        return _part(shard, items, Parcel(self.url, name, photo_id_of(content), ids, *sizes))

    def _clear(self) -> None:
        s3 = self.folder.fs
        with explained(f"write to {self.url}"):
            s3.invalidate_cache()
            for key in s3.find(self.folder.path):
                s3.rm_file(key)


def _photos_in(items: list[str]) -> list[str]:
    return list(dict.fromkeys(key for item in items for key in item.split()))


def _part(shard: Any, items: list[str], photos: PackShard | Parcel) -> Any:
    return replace(shard, keys=items, packed=photos) if hasattr(shard, "packed") else photos
