"""What reading any zip or tar takes. No member is ever written under its name."""

import gzip
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO, Self

TARS = (".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
ARCHIVES = (".zip", *TARS)
DAMAGE = (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, lzma.LZMAError, EOFError)
# A tar is padded after its last entry, usually to 10 KB.
MAX_PADDING_BYTES = 16 << 20


class CheckedEntry(tarfile.TarInfo):
    """`tarfile` takes a missing or damaged header for the archive's end, and so drops the rest silently."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            # Only its message tells the true end from damage: the subclasses are not public.
            if str(error) == "end of file header":
                raise
            raise tarfile.ReadError("it is damaged or cut short") from error


def tar_entries(
    stream: IO[bytes], encoding: str = "utf-8"
) -> Iterator[tuple[tarfile.TarInfo, IO[bytes] | None]]:
    """In one pass. A plain file comes with its content, which can be read until the next entry."""
    # The stream mode, `r|*`, would check no checksum.
    with tarfile.open(fileobj=stream, mode="r:*", encoding=encoding, tarinfo=CheckedEntry) as archive:
        while entry := archive.next():
            # It would keep every header, and has no option against that before Python 3.13's `stream`.
            archive.members.clear()  # type: ignore[attr-defined]
            yield entry, archive.extractfile(entry) if entry.isfile() else None
        archive.fileobj.read(MAX_PADDING_BYTES)  # The checksum is compared at the very end.
