"""Drawing a page in Chromium. `chromium` and what it drives need the `browser` extra; the rest does not."""

import shutil
from importlib.util import find_spec

MAX_OPEN_PAGES = 3  # A Ray node with more CPUs opens one for each.
PROGRAMS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)


def find_program() -> str | None:
    return next(filter(None, map(shutil.which, PROGRAMS)), None)


def is_available() -> bool:
    return bool(find_spec("playwright") and find_program())
