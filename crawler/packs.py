"""Photo bytes, appended to a few large files."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from crawler.errors import UserError
from crawler.files import LOCAL_FILES, Files

PACK_BYTES = 1 << 30
MAX_PHOTO_BYTES = 50 << 20


class Place(NamedTuple):
    pack: int
    offset: int
    size: int


def pack_path(folder: Path, number: int) -> Path:
    return folder / f"photos-{number:05}.pack"


def photo_id_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class PackWriter:
    """Appends after `last`, the newest recorded photo, over whatever a killed run left there."""

    def __init__(self, folder: Path, last: Place) -> None:
        self.folder = folder
        self._open(last.pack, last.offset + last.size)

    def _open(self, number: int, end: int) -> None:
        self.number = number
        path = pack_path(self.folder, number)
        path.touch()
        self.file = path.open("r+b")
        self.file.seek(end)

    def append(self, content: bytes) -> Place:
        if self.file.tell() >= PACK_BYTES:
            self.close()
            self._open(self.number + 1, 0)
        offset = self.file.tell()
        self.file.write(content)
        self.file.flush()
        return Place(self.number, offset, len(content))

    def close(self) -> None:
        with self.file:
            os.fsync(self.file.fileno())


@dataclass(frozen=True)
class PackShard:
    """Some photos' places in crawls."""

    photo_ids: list[str]
    places: list[tuple[Path, Place]]

    @property
    def size(self) -> int:
        return sum(place.size for _, place in self.places)

    @property
    def files(self) -> set[Path]:
        return {pack_path(*key) for key in {(folder, place.pack) for folder, place in self.places}}

    def read(self, files: Files = LOCAL_FILES) -> list[bytes]:
        paths = {key: pack_path(*key) for key in {(folder, place.pack) for folder, place in self.places}}
        ranges = [(paths[folder, place.pack], place.offset, place.size) for folder, place in self.places]
        contents = files.read_ranges(ranges)
        for photo_id, content, (path, *_) in zip(self.photo_ids, contents, ranges, strict=True):
            if photo_id_of(content) != photo_id:
                raise UserError(f"{path} is damaged; restore it from a backup")
        return contents


def read_photo(photo_id: str, folder: Path, place: Place) -> bytes:
    return PackShard([photo_id], [(folder, place)]).read()[0]
