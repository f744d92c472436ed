"""Turning names into token ids.

Loading all 256,000 pieces of the vocabulary would take a large part of one prediction's time. Byte-pair
encoding only ever builds substrings of its input, so a tokenizer cut down to those gives the same ids.
"""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from tokenizers import Tokenizer

from recognition.encoder.checkpoints import TOKENS

SPACE = "▁"


def save_vocabulary(tokenizer_file: Path, folder: Path) -> None:
    """Split `tokenizer.json` into two tables that filter quickly, and its small remainder."""
    settings = json.loads(tokenizer_file.read_bytes())
    vocabulary, merges = settings["model"]["vocab"], settings["model"]["merges"]
    pieces = {"piece": list(vocabulary), "id": list(vocabulary.values())}
    pq.write_table(pa.table(pieces), folder / "pieces.parquet")
    pq.write_table(pa.table({"piece": list(map("".join, merges)), "pair": merges}), folder / "merges.parquet")
    always = [token["content"] for token in settings["added_tokens"]] + [f"<0x{b:02X}>" for b in range(256)]
    settings["model"].update(vocab={p: vocabulary[p] for p in always if p in vocabulary}, merges=[])
    (folder / "tokenizer.json").write_text(json.dumps(settings))


class Vocabulary:
    def __init__(self, folder: Path) -> None:
        self.settings = json.loads((folder / "tokenizer.json").read_bytes())
        self.pieces = pq.ParquetFile(folder / "pieces.parquet").read()
        self.merges = pq.ParquetFile(folder / "merges.parquet").read()
        self.longest = pc.max(pc.utf8_length(self.pieces["piece"])).as_py()

    def token_ids(self, names: Sequence[str]) -> np.ndarray:
        """A row for each name: lower-cased, and cut or padded to the length used in training."""
        texts = [name.lower()[: TOKENS * self.longest] for name in names]
        tokenizer = self._tokenizer_for([text.replace(" ", SPACE) for text in texts])
        tokenizer.enable_truncation(TOKENS)
        return np.array([tokenizer.encode(text).ids for text in texts], np.int64).reshape(-1, TOKENS)

    def _tokenizer_for(self, texts: list[str]) -> Tokenizer:
        substrings = {
            text[start:end]
            for text in texts
            for start in range(len(text))
            for end in range(start + 1, min(start + self.longest, len(text)) + 1)
        }
        wanted = pa.array(substrings, pa.string())
        pieces, merges = (
            table.filter(pc.is_in(table["piece"], wanted)).to_pydict() for table in (self.pieces, self.merges)
        )
        model = self.settings["model"]
        vocabulary = model["vocab"] | dict(zip(pieces["piece"], pieces["id"], strict=True))
        model = model | {"vocab": vocabulary, "merges": merges["pair"]}
        return Tokenizer.from_str(json.dumps(self.settings | {"model": model}))
