"""The files that file managers leave in any folder that they show."""

from pathlib import PurePosixPath

NAMES = {
    ".ds_store",
    "thumbs.db",
    "ehthumbs.db",
    "desktop.ini",
    ".directory",
    ".localized",
    "__macosx",
    "icon\r",
}


def is_clutter(relative_path: str) -> bool:
    return any(part.lower() in NAMES or part.startswith("._") for part in PurePosixPath(relative_path).parts)
