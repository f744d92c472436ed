"""Paths that are local or on S3, and S3's failures as one line."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from upath import UPath

from menuset.errors import UserError

SCHEME = "s3://"

Location = Path | UPath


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


def reading(path: Location) -> AbstractContextManager[None]:
    return explained(f"read {path}", PermissionError) if isinstance(path, UPath) else nullcontext()


def locate(text: str) -> Location:
    """The file or folder that the user named."""
    return s3_path(text) if text.lower().startswith(SCHEME) else Path(text).expanduser()


def s3_path(url: str, **options: Any) -> UPath:
    if not (path := url[len(SCHEME) :].strip("/")):
        raise UserError(f"{url} names no bucket")
    require_plain_name(path)
    if not find_spec("s3fs"):
        raise UserError("s3:// needs the s3 extra: run `pip install '.[s3]'` in menuset's source folder")
    found = UPath(SCHEME + path, skip_instance_cache=True, default_cache_type="none", **options)
    _ = found.fs  # Once it is made, paths made from this one share it and its listings.
    return found


def require_plain_name(path: str) -> None:
    """universal-pathlib reads `::` as a chain of file systems, and would go to another folder."""
    if "::" in path:
        raise UserError(f"cannot use {SCHEME}{path}; rename it without the `::`")


def folder_name(path: Location) -> str:
    return path.resolve().name or path.drive  # A bucket is a drive.


def read_start(path: Location, limit: int) -> bytes:
    with reading(path), path.open("rb") as file:
        return file.read(limit)
