"""The encoder beside SigLIP 2 in plain transformers, on a GPU if there is one. Loading is not timed.

Usage: python benchmarks/embedding.py PHOTOS [PHOTOS_A_DISH]
PHOTOS holds <restaurant>/<dish>/ folders.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import PEERS, peer, timed

from menuset.workspace import Workspace
from recognition.encoder import bulk_encoder
from recognition.encoder.base import unit_rows
from recognition.encoder.checkpoints import BASE


def main() -> None:
    dishes = sorted(path for path in Path(sys.argv[1]).resolve().glob("*/*") if path.is_dir())
    each = int(sys.argv[2]) if len(sys.argv) > 2 else 2
    photos = [photo for dish in dishes for photo in sorted(dish.iterdir())[:each]]
    python = peer("transformers", "torch", "torchvision", "transformers", "pillow") / "python"
    with tempfile.TemporaryDirectory() as scratch:
        (listing := Path(scratch, "photos.txt")).write_text("\n".join(map(str, photos)))
        timed(
            python, PEERS.resolve() / "plain_siglip.py", BASE.name, BASE.revision, listing, cwd=Path(scratch)
        )
        plain = dict(np.load(Path(scratch, "plain.npz")))

    encoder = bulk_encoder(Workspace())
    encoder.embed_photos([photos[0].read_bytes()])
    start = time.perf_counter()
    ours = encoder.embed_photos([photo.read_bytes() for photo in photos])
    seconds = time.perf_counter() - start

    theirs, names = unit_rows(plain["vectors"]), encoder.embed_names([dish.name for dish in dishes])
    right = np.array([dishes.index(photo.parent) for photo in photos])
    for name, vectors, took in (("transformers", theirs, plain["seconds"]), ("menuset", ours, seconds)):
        top1 = ((vectors @ names.T).argmax(axis=1) == right).mean()
        print(f"{name}: {len(photos) / took:.2f}/s, top-1 among {len(dishes)} names {top1:.3f}")
    cosines = (ours * theirs).sum(axis=1)
    print(f"{len(photos)} photos: mean cosine {cosines.mean():.4f}, lowest {cosines.min():.4f}")


if __name__ == "__main__":
    main()
