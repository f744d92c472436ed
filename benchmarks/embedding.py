"""The encoder beside SigLIP 2 in plain transformers, on a GPU if there is one. Loading is not timed.

Usage: python benchmarks/embedding.py PICTURED
PICTURED is as for real_menus.py. Both sides' photos are ranked against menuset's text vectors.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from harness import PEERS, peer, timed
from real_menus import places, typed_menu

from menuset.workspace import Workspace
from recognition.encoder import bulk_encoder
from recognition.encoder.base import unit_rows
from recognition.encoder.checkpoints import BASE
from recognition.models.default import Default


def main() -> None:
    folder, encoder = Path(sys.argv[1]).resolve(), bulk_encoder(Workspace())
    rows = pd.read_csv(folder / "items.csv", dtype="str")
    menus = [typed_menu(menu, encoder) for _, menu in rows.groupby("restaurant")]
    photos = [folder / photo for shown, _, _ in menus for photo in shown["photo"]]
    python = peer("transformers", "torch", "torchvision", "transformers", "pillow") / "python"
    with tempfile.TemporaryDirectory() as scratch:
        (listing := Path(scratch, "photos.txt")).write_text("\n".join(map(str, photos)))
        script = PEERS.resolve() / "plain_siglip.py"
        timed(python, script, BASE.name, BASE.revision, listing, cwd=Path(scratch))
        plain = dict(np.load(Path(scratch, "plain.npz")))

    encoder.embed_photos([photos[0].read_bytes()])
    start = time.perf_counter()
    ours = encoder.embed_photos([photo.read_bytes() for photo in photos])
    seconds = time.perf_counter() - start

    theirs, model = unit_rows(plain["vectors"]), Default()
    ends = np.cumsum([len(right) for _, _, right in menus])
    for name, vectors, took in (("transformers", theirs, plain["seconds"]), ("menuset", ours, seconds)):
        ranks = [
            places(model.score(own, model.encode_items(items)), right)
            for own, (_, items, right) in zip(np.split(vectors, ends[:-1]), menus, strict=True)
        ]
        print(f"{name}: {len(photos) / took:.2f}/s, top-1 {(np.concatenate(ranks) == 1).mean():.3f}")
    cosines = (ours * theirs).sum(axis=1)
    print(f"{len(photos)} photos: mean cosine {cosines.mean():.4f}, lowest {cosines.min():.4f}")


if __name__ == "__main__":
    main()
