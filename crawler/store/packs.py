"""Photo bytes, appended to a few large files."""

import hashlib
import os
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from menuset.errors import UserError

PACK_BYTES = 1 << 30
MAX_PHOTO_BYTES = 50 << 20
# Beside the packs: the size and time at which each was last known to be whole.
CHECKED = "packs.json"


class PackRange(NamedTuple):
    pack: int
    offset: int
    size: int


def pack_path(folder: Path, number: int) -> Path:
    return folder / f"photos-{number:05}.pack"


def photo_id_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class PackWriter:
    """Appends after `last`, the newest recorded photo, over whatever a killed run left there."""

    def __init__(self, folder: Path, last: PackRange) -> None:
        self.folder = folder
        self._open(last.pack, last.offset + last.size)

    def _open(self, number: int, end: int) -> None:
        self.number = number
        path = pack_path(self.folder, number)
        path.touch()
        self.file = path.open("r+b")
        self.file.seek(end)

    def append(self, content: bytes) -> PackRange:
        if self.file.tell() >= PACK_BYTES:
            self.close()
            self._open(self.number + 1, 0)
        offset = self.file.tell()
        self.file.write(content)
        self.file.flush()
        return PackRange(self.number, offset, len(content))

    def close(self) -> None:
        with self.file:
            os.fsync(self.file.fileno())


@dataclass(frozen=True)
class PackShard:
    """Some photos' places in crawls."""

    keys: list[str]
    places: list[tuple[Path, PackRange]]

    @property
    def size(self) -> int:
        return sum(place.size for _, place in self.places)

    def read(self) -> list[bytes]:
        by_pack = defaultdict(list)
        for number, (folder, place) in enumerate(self.places):
            by_pack[folder, place.pack].append((place.offset, place.size, number))
        contents = [b""] * len(self.places)
        for (folder, pack), wanted in by_pack.items():
            path = pack_path(folder, pack)
            if folder.is_dir() and not path.exists():
                raise _damaged(path, "missing")
            with path.open("rb") as file:
                for offset, size, number in sorted(wanted):
                    file.seek(offset)
                    contents[number] = file.read(size)
                    if photo_id_of(contents[number]) != self.keys[number]:
                        raise _damaged(path, "damaged")
        return contents


def _damaged(pack: Path, state: str) -> UserError:
    with suppress(OSError):
        pack.with_name(CHECKED).unlink()
    return UserError(
        f"{pack} is {state}; restore it from a backup, or run the `crawl` command that made "
        f"{pack.parent.name} again, which imports or fetches the lost photos anew"
    )


def read_packed_photo(photo_id: str, folder: Path, place: PackRange) -> bytes:
    return PackShard([photo_id], [(folder, place)]).read()[0]
