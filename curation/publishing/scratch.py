"""The folder in which a public copy is made. It is beside the release, as /tmp is often too small."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout

from menuset.workspace import Workspace

PREFIX = ".publishing-"


@contextmanager
def scratch_folder(workspace: Workspace) -> Iterator[Path]:
    folder = workspace.datasets / f"{PREFIX}{uuid4().hex}"
    with _owning(folder):
        folder.mkdir(mode=0o700)
        yield folder


def remove_abandoned_copies(workspace: Workspace) -> None:
    """A running command holds its folder's lock, and a killed one does not."""
    for folder in workspace.datasets.glob(f"{PREFIX}*/"):
        with suppress(Timeout), _owning(folder):
            pass


@contextmanager
def _owning(folder: Path) -> Iterator[None]:
    """Lock the folder, and remove it afterwards."""
    lock = folder.with_name(f"{folder.name}.lock")
    lock_holder = FileLock(lock, blocking=False)
    lock_holder.acquire()
    try:
        yield
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        lock_holder.release()
        lock.unlink(missing_ok=True)
