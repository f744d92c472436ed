"""How a shard gets at its files."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

Range = tuple[Path, int, int]  # With an offset and a size.


class Files:
    """Reads from this machine's folders."""

    def open(self, path: Path) -> BinaryIO:
        return path.open("rb")

    def read_ranges(self, ranges: Sequence[Range]) -> list[bytes]:
        by_file = defaultdict(list)
        for number, (path, offset, size) in enumerate(ranges):
            by_file[path].append((offset, size, number))
        contents = [b""] * len(ranges)
        for path, wanted in by_file.items():
            with self.open(path) as file:
                for offset, size, number in sorted(wanted):
                    file.seek(offset)
                    contents[number] = file.read(size)
        return contents


LOCAL_FILES = Files()
