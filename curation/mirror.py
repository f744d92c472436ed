"""Copies on S3 of the files that shards read, for Ray workers that share no folder with the workspace."""

import socket
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, cast

from crawler.console import progress
from crawler.files import Files, Range
from crawler.imports.s3 import S3Path, explained, locate
from crawler.tables import make_id


@dataclass(frozen=True)
class Mirror(Files):
    """Holds no credentials: each worker uses its own."""

    url: str
    keys: dict[Path, str]

    def open(self, path: Path) -> BinaryIO:
        return _root(self.url).filesystem.open(self.keys[path], cache_type="none")

    def read_ranges(self, ranges: Sequence[Range]) -> list[bytes]:
        keys = [self.keys[path] for path, _, _ in ranges]
        starts, ends = [start for _, start, _ in ranges], [start + size for _, start, size in ranges]
        found = _root(self.url).filesystem.cat_ranges(keys, starts, ends)
        for error in (answer for answer in found if isinstance(answer, Exception)):
            raise error
        return found


@dataclass(frozen=True)
class MirroredShard:
    shard: Any
    mirror: Mirror

    @property
    def photo_ids(self) -> list[str]:
        return self.shard.photo_ids

    def read(self) -> list[bytes]:
        with explained(f"read {self.mirror.url} from the Ray worker on {socket.gethostname()}"):
            return self.shard.read(self.mirror)


def mirrored(shards: Sequence[Any], url: str) -> list[MirroredShard]:
    """Shards that read from under `url`. Each given shard names its `files`, and takes a `Files` to read."""
    with explained(f"write to {url}"):
        keys = _upload({file for shard in shards for file in shard.files}, _root(url))
    return [MirroredShard(shard, Mirror(url, {file: keys[file] for file in shard.files})) for shard in shards]


def _upload(files: Iterable[Path], root: S3Path) -> dict[Path, str]:
    """A file is sent once, and again when it changes, in place of its older copy."""
    keys, s3 = {}, root.filesystem
    files = sorted(files)
    with progress("upload", len(files)) as advance:
        for file in files:
            folder, found = root / f"menuset-{make_id(socket.gethostname(), str(file))}", file.stat()
            keys[file] = (folder / f"{found.st_size}-{found.st_mtime_ns}-{file.name}").path
            present = set(s3.find(folder.path))
            if keys[file] not in present:
                s3.put_file(str(file), keys[file])
            for older in present - {keys[file]}:
                s3.rm_file(older)
            advance()
    return keys


def _root(url: str) -> S3Path:
    return cast(S3Path, locate(url))
