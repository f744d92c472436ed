"""The words in the name of a photo's file."""

import re
from urllib.parse import unquote, urlsplit

EXTENSIONS = r"\.(?:jpe?g|png|webp|avif|gif|heic|tiff?|bmp)"
# The last in an address, since one that resizes a photo holds the photo's own.
FILE = re.compile(rf"([^/\\=]+?)(?:{EXTENSIONS})+(?![^\W_])", re.I)
# Sizes, and the hashes that site builders add.
MACHINE_MADE = re.compile(
    r"(?<![^\W_])(\d+x\d*|[wh]\d{2,4}|\d+(w|px)|v\d|e\d{10,}|(?=[a-f]*\d)[\da-f]{6,})(?![^\W_])", re.I
)
JOINT = re.compile(r"(?<=[a-zà-ÿ])(?=[A-ZÀ-Þ])|(?<=[^\W\d])(?=\d)|(?<=\d)(?=[^\W\d])")


def file_words(source: str) -> str:
    """`/a/PadThai_2-300x200.webp?v=1` gives "Pad Thai 2"."""
    if "://" in source:
        parts = urlsplit(source)
        path = unquote(unquote(parts.path))
        source = path if FILE.search(path) else f"{path}?{unquote(unquote(parts.query))}"
    name = next(reversed(FILE.findall(source)), "")
    return " ".join(re.sub(r"[-_+.~@]", " ", JOINT.sub(" ", MACHINE_MADE.sub(" ", name))).split())
