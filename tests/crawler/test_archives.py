import bz2
import gzip
import io
import lzma
import random
import tarfile
from functools import partial

import pytest

from crawler.archives import DAMAGE, tar_entries

FILES = {f"pie/{name}.jpg": random.Random(name).randbytes(40) for name in ("1", "2", "long" * 40)}
COMPRESSORS = {
    "plain": bytes,
    "gz": partial(gzip.compress, mtime=0),
    "bz2": bz2.compress,
    "xz": lzma.compress,
}


def tar_of(files):
    """Its bytes, up to the one block of zeros that ends it."""
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
        return file.getvalue() + bytes(tarfile.BLOCKSIZE)


def read(packed):
    return {entry.name: content.read() for entry, content in tar_entries(io.BytesIO(packed))}


@pytest.mark.parametrize("kind", COMPRESSORS)
def test_a_tar_that_is_cut_at_any_byte_is_refused(kind):
    packed = COMPRESSORS[kind](tar_of(FILES))
    assert read(packed) == FILES
    for length in range(len(packed)):
        with pytest.raises(DAMAGE):
            read(packed[:length])
        with pytest.raises(DAMAGE):  # Skipping the contents, as a search for one file does.
            list(tar_entries(io.BytesIO(packed[:length])))


def test_a_damaged_header_is_not_taken_for_the_end():
    packed = tar_of(FILES).replace(b"pie/2.jpg", b"pie/3.jpg")
    with pytest.raises(tarfile.ReadError, match="damaged"):
        read(packed)


def test_changed_bytes_fail_the_checksum():
    packed = gzip.compress(tar_of(FILES) + bytes(10_000), compresslevel=0)
    with pytest.raises(gzip.BadGzipFile):
        read(packed.replace(FILES["pie/1.jpg"], bytes(40)))


@pytest.mark.parametrize("kind", COMPRESSORS)
def test_a_tar_that_was_compressed_in_parallel_parts_is_read_whole(kind):
    whole, compress = tar_of(FILES), COMPRESSORS[kind]
    assert read(compress(whole[:1024]) + compress(whole[1024:])) == FILES


def test_a_tar_with_nothing_in_it():
    assert read(tar_of({})) == {}
