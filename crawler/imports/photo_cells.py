"""What a table's photo cell points at."""

import os
import posixpath
import re
from dataclasses import dataclass
from pathlib import Path, PurePath, PureWindowsPath
from urllib.parse import unquote, urlsplit

from upath import UPath

from crawler.urls import without_credentials
from menuset.errors import UserError
from menuset.files.s3 import SCHEME, Location, require_plain_name


@dataclass(frozen=True)
class PhotoCell:
    target: Location | str  # A file, or a URL.
    source: str  # What a release may show: never an absolute path or a bucket.
    is_outside: bool = False  # A file that is not in the table's folder, once links are followed.


def read_photo_cell(text: str, folder: Location) -> PhotoCell:
    """`folder` holds the table."""
    if text.lower().startswith("file://"):
        text = unquote(urlsplit(text).path)
    in_bucket = text.lower().startswith(SCHEME)
    if re.match(r"[a-zA-Z][a-zA-Z0-9+.-]+://", text) and not in_bucket:
        return PhotoCell(text, without_credentials(text))
    if "\0" in text or len(text) > 1024:
        raise UserError(f"the photo {text[:50]!r} is neither a URL nor a path")
    written = posixpath.normpath(text[len(SCHEME) :] if in_bucket else text.replace("\\", "/"))
    absolute = bool(PureWindowsPath(written).anchor) or written.startswith("~/")
    path: Location
    if isinstance(folder, UPath):
        if absolute and not in_bucket:
            raise UserError(f"a table on S3 cannot name the local file {text}")
        full = written if in_bucket else posixpath.normpath(f"{folder.path}/{written}")
        if full.partition("/")[0] != folder.drive:
            raise UserError(f"the photo {text} is outside {SCHEME}{folder.drive}, the bucket that you named")
        require_plain_name(full)
        path = folder.with_segments(SCHEME + full)
    elif in_bucket:
        raise UserError(
            f"the photo {text} is in a bucket that you did not name; put the table in that bucket"
        )
    else:
        path = folder / (Path(written).expanduser() if written.startswith("~/") else written)
    is_outside = not _real(path).is_relative_to(_real(folder))
    if not absolute and not in_bucket:
        return PhotoCell(path, written, is_outside)
    inside = str(path).removeprefix(f"{str(folder).rstrip('/')}/")
    return PhotoCell(
        path, path.name if inside == str(path) or PureWindowsPath(inside).anchor else inside, is_outside
    )


def _real(path: Location) -> PurePath:
    return PurePath(posixpath.normpath(path.path) if isinstance(path, UPath) else os.path.realpath(path))
