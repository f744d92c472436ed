"""A name's words, and the vectors that they start from."""

import gzip
import unicodedata
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from crawler.names.keys import spaced_words
from menuset.console import progress
from menuset.errors import UserError
from recognition.encoder.base import Encoder, unit_rows
from recognition.prediction.texts import TextEmbedder

WIDTH = 300
MAX_WORDS = 32
# The English file's terms are bare. Of a word in both languages, the earlier prefix wins.
PREFIXES = ("", "/c/en/", "/c/es/")


def words_of(name: str) -> list[str]:
    text = unicodedata.normalize("NFKC", name).lower()
    return spaced_words(text).split()[:MAX_WORDS] or [text]


def vocabulary_of(names: Iterable[str]) -> list[str]:
    return sorted({word for name in names for word in words_of(name)})


def word_rows(names: Iterable[str], vocabulary: list[str]) -> list[list[int]]:
    rows = {word: row for row, word in enumerate(vocabulary)}
    return [[rows[word] for word in words_of(name)] for name in names]


def embed_texts(texts: list[str], encoder: Encoder, cache: Path | None) -> np.ndarray:
    return TextEmbedder(encoder).cached(texts, cache).astype(np.float32)


def random_projection(dimensions: int) -> np.ndarray:
    """Unlike principal axes, it keeps the angles of words far from the training vocabulary too."""
    matrix = np.random.default_rng(0).normal(size=(max(dimensions, WIDTH), WIDTH))
    return np.linalg.qr(matrix)[0][:dimensions].astype(np.float32, "C")


def encoder_vectors(
    words: list[str], centre: np.ndarray, projection: np.ndarray, encoder: Encoder, cache: Path | None
) -> np.ndarray:
    """The encoder's vector for each word, less what all texts share, at Numberbatch's width and length."""
    return unit_rows((embed_texts(words, encoder, cache) - centre) @ projection)


def numberbatch_vectors(words: Sequence[str], path: Path) -> np.ndarray:
    """A word that the file lacks gets a random vector, the same in every run."""
    found = _read_terms(path, {(prefix + word).encode() for word in words for prefix in PREFIXES})
    vectors = np.empty((len(words), WIDTH), np.float32)
    for row, word in enumerate(words):
        known = [found[term] for prefix in PREFIXES if (term := (prefix + word).encode()) in found]
        rng = np.random.default_rng(list(word.encode()))
        vectors[row] = known[0] if known else rng.normal(scale=WIDTH**-0.5, size=WIDTH)
    return vectors


def _read_terms(path: Path, wanted: set[bytes]) -> dict[bytes, np.ndarray]:
    if not path.is_file():
        raise UserError(f"{path}, the file that bolanos.numberbatch names, is missing")
    found = {}
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            header = file.readline(100).split()
            if header[1:] != [b"%d" % WIDTH]:
                raise ValueError(f"its first line is not a count of terms and the width, {WIDTH}")
            count = int(header[0])
            with progress("numberbatch", count) as advance:
                for line in file:
                    term, _, numbers = line.partition(b" ")
                    if term in wanted:
                        found[term] = np.array(numbers.split(), np.float32).reshape(WIDTH)
                    count -= 1
                    advance()
            if count > 0:
                raise ValueError(f"it ends {count:,} lines early")
    except (ValueError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise UserError(f"{path} is not a whole Numberbatch .txt or .txt.gz file: {error}") from error
    return found
