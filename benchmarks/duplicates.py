"""How many edited copies `dedupe` finds and at what cost.

Usage: python benchmarks/duplicates.py copies EDITOR SEED FOLDER...
       python benchmarks/duplicates.py likeness EDITOR SEED COUNT FOLDER...

Each FOLDER holds <dish>/<photo>. EDITOR is a Python script of yours that makes and scores edited copies:

- `EDITOR make OUT FOLDER... --seed N` writes OUT/images/<dish>/<file>, and OUT/truth.csv with each `file`,
  the `group` that a photo shares with its copy, and the `edit`'s name or "original".
- `EDITOR score OUT KEPT` prints its score for the files that KEPT lists.
- Its `EDITS` maps an edit's name to a function of a Pillow image and a `Random`.
"""

import io
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw

from curation.decoding import decode
from curation.duplicates.features import KEYPOINT, describe_photos
from curation.duplicates.verified_pairs import DescribedPhoto, match


def cpu_seconds(*command: str | Path) -> float:
    before = os.times()
    subprocess.run(command, check=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def copies(tool: Path, seed: str, folders: list[Path]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        cpu_seconds(sys.executable, tool, "make", "made", *folders, "--seed", seed)
        cpu_seconds("crawl", "folder", "made/images")
        cpu_seconds("crawl", "collect")
        costs = {stage: cpu_seconds("curate", stage) for stage in ("text", "images", "dedupe")}
        kept = pd.read_parquet("datasets/stages/dedupe/photos.parquet")["source"]
        Path("kept.txt").write_text("\n".join(kept))
        cpu_seconds(sys.executable, tool, "score", "made", "kept.txt")
        truth = pd.read_csv("made/truth.csv")
        truth["kept"] = truth["file"].isin([Path(source).name for source in kept])
        print("the original was the one kept:")
        print((1 - truth[truth["edit"] != "original"].groupby("edit")["kept"].mean()).round(2).to_string())
        print("lost:", *(group for group, left in truth.groupby("group")["kept"].any().items() if not left))
        print({stage: f"{1000 * cost / len(truth):.1f} CPU ms a photo" for stage, cost in costs.items()})


def recoloured(image: Image.Image, _: Random) -> Image.Image:
    """Another drink in the cup: the middle's hue is turned by 20 degrees."""
    hue, *rest = image.convert("HSV").split()
    turned = Image.merge("HSV", [hue.point(lambda value: (value + 14) % 256), *rest]).convert("RGB")
    mask = Image.new("L", image.size)
    ImageDraw.Draw(mask).ellipse([share * side for share in (0.3, 0.7) for side in image.size], fill=255)
    return Image.composite(turned, image, mask)


def layered(image: Image.Image, _: Random) -> Image.Image:
    """One more patty: a strip across the middle is repeated."""
    width, height = image.size
    taller = Image.new("RGB", (width, height + height // 12))
    taller.paste(image, (0, height // 12))
    taller.paste(image.crop((0, 0, width, height * 2 // 3)))
    return taller


def described(image: Image.Image, quality: int) -> DescribedPhoto:
    image.save(buffer := io.BytesIO(), "JPEG", quality=quality)
    (row,) = describe_photos([buffer.getvalue()])
    return DescribedPhoto(buffer.getvalue(), row["phash"], np.frombuffer(row["keypoints"], KEYPOINT))


def likeness(tool: str, seed: int, count: int, folders: list[str]) -> None:
    """What each kind of copy, and of made look-alike, is taken for."""
    edits = runpy.run_path(tool)["EDITS"] | {"another colour": recoloured, "another layer": layered}
    random, rows = Random(seed), []
    for file in random.sample(sorted(f for folder in folders for f in Path(folder).rglob("*.jpg")), count):
        original = described(image := decode(file.read_bytes()), 85)
        for name, edit in edits.items():
            copy = described(edit(image, random), 35 if name == "recompress" else 85)
            found = match(original, copy, closely=True)
            rows.append((name, found.likeness.name if found else "no match"))
    print(pd.DataFrame(rows, columns=["edit", "verdict"]).value_counts().unstack(fill_value=0))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["copies", tool, seed, *folders]:
            copies(Path(tool).resolve(), seed, [Path(folder).resolve() for folder in folders])
        case ["likeness", tool, seed, count, *folders]:
            likeness(tool, int(seed), int(count), folders)
        case _:
            sys.exit(__doc__)
