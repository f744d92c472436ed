"""Files on S3, with as much of `Path`'s interface as the imports use."""

import posixpath
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from menuset.errors import UserError

SCHEME = "s3://"


class S3Path:
    def __init__(self, filesystem: Any, path: str) -> None:
        self.filesystem, self.path = filesystem, path  # The path starts with the bucket.
        self.bucket = path.partition("/")[0]
        pure = PurePosixPath(path)
        self.name, self.stem, self.suffix = pure.name, pure.stem, pure.suffix

    def __str__(self) -> str:
        return SCHEME + self.path

    def __truediv__(self, name: str) -> "S3Path":
        return S3Path(self.filesystem, posixpath.normpath(f"{self.path}/{name}"))

    @property
    def parent(self) -> "S3Path":
        return self / ".."

    def resolve(self) -> "S3Path":
        return self

    @cached_property
    def info(self) -> dict[str, Any]:
        try:
            with explained(f"read {self}", PermissionError):
                return self.filesystem.info(self.path)
        except FileNotFoundError:
            return {}

    def exists(self) -> bool:
        return bool(self.info)

    def is_dir(self) -> bool:
        return self.info.get("type") == "directory"

    def is_file(self) -> bool:
        return self.info.get("type") == "file"

    def iterdir(self) -> Iterator["S3Path"]:
        with explained(f"read {self}", PermissionError):
            listing = self.filesystem.ls(self.path, detail=True)
        for info in listing:
            # Consoles mark a folder with an empty object of the folder's own name.
            if info["name"].rstrip("/") != self.path:
                child = S3Path(self.filesystem, info["name"].rstrip("/"))
                child.info = info
                yield child

    def read_bytes(self, limit: int | None = None) -> bytes:
        if not self.is_file():
            raise FileNotFoundError(2, "No such file", str(self))
        end = limit if limit and limit < self.info["size"] else None
        with explained(f"read {self}", PermissionError):
            return self.filesystem.cat_file(self.path, start=0 if end else None, end=end)


@contextmanager
def explained(action: str, fatal: type[OSError] = OSError) -> Iterator[None]:
    """S3's failures as one line: "cannot <action>". An `OSError` that is not `fatal` is the caller's."""
    from botocore.exceptions import BotoCoreError, NoCredentialsError

    try:
        yield
    except NoCredentialsError as error:
        raise UserError(
            f"no credentials to {action}; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE"
        ) from error
    except (BotoCoreError, fatal, ValueError) as error:
        raise UserError(f"cannot {action}: {' '.join(str(error).split())}") from error


Location = Path | S3Path


def locate(text: str) -> Location:
    """The file or folder that the user named."""
    if not text.lower().startswith(SCHEME):
        return Path(text).expanduser()
    try:
        from s3fs import S3FileSystem
    except ImportError as error:
        raise UserError(
            "s3:// needs the s3 extra: run `pip install '.[s3]'` in menuset's source folder"
        ) from error
    if not (path := text[len(SCHEME) :].strip("/")):
        raise UserError(f"{text} names no bucket")
    return S3Path(S3FileSystem(skip_instance_cache=True), path)


def read_start(path: Location, limit: int) -> bytes:
    if isinstance(path, S3Path):
        return path.read_bytes(limit)
    with path.open("rb") as file:
        return file.read(limit)
