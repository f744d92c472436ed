"""Reading text files that people made."""

from pathlib import Path

from charset_normalizer import from_bytes

from crawler.errors import UserError

# What editors and spreadsheets save. Among all encodings, a short file is often guessed wrongly.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def read_text(path: Path) -> str:
    match = from_bytes(path.read_bytes(), cp_isolation=ENCODINGS, threshold=10).best()
    if match is None:
        raise UserError(f"{path} is not a text file; save it as UTF-8")
    return str(match)
