"""What cleaning does to real dish names, and to sound names that are damaged on purpose.

Usage: python benchmarks/names.py FOLDER [SEED]

FOLDER holds CSV files with a `name` column. With SEED, 200 names of each outcome are printed, to be labelled.
"""

import csv
import random
import sys
import time
import unicodedata
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from crawler.names import clean_name, is_broken, name_key
from curation.stages.text import judge_name

SAMPLE = 200


def misread(codec: str) -> Callable[[str], str]:
    return lambda name: name.encode().decode(codec, "replace")


western = misread("sloppy-windows-1252")
DAMAGE: dict[str, Callable[[str], str]] = {
    **{f"UTF-8 as {c}": misread(c) for c in ("latin-1", "cp1252", "mac_roman", "cp437", "cp1250", "cp1251")},
    "twice": lambda name: western(western(name)),
    "then upper case": lambda name: western(name).upper(),
    "then lower case": lambda name: western(name).lower(),
    "then spaces tidied": lambda name: " ".join(western(name).split()),
    "cp1252 as UTF-8": lambda name: name.encode("cp1252", "ignore").decode(errors="replace"),
}


def outcome(raw_name: str) -> str:
    name = clean_name(raw_name)
    return "dropped" if judge_name(name) else "unchanged" if name == raw_name else "mended"


def verdict(name: str, damaged: str) -> str:
    back = clean_name(damaged)
    if is_broken(back):
        return "dropped"
    return "right" if folded(back) == folded(name) else "wrong"


def folded(name: str) -> str:
    """Case is set aside, since some damage changes it. Accents are not."""
    return unicodedata.normalize("NFC", name.casefold())


def main(folder: Path, seed: int | None) -> None:
    names: set[str] = set()
    for path in folder.glob("*.csv"):
        with path.open(encoding="utf-8", newline="") as file:
            names |= {row["name"] for row in csv.DictReader(file)}
    classes: dict[str, list[str]] = {"mended": [], "dropped": [], "unchanged": []}
    for name in sorted(names):
        classes[outcome(name)].append(name)
    for title, members in classes.items():
        print(f"{title}: {len(members):,}")
        if seed is not None:
            for name in random.Random(seed).sample(members, min(SAMPLE, len(members))):
                print(f"  {name}" + (f" => {clean_name(name)}" if title == "mended" else ""))

    sound = sorted({n for n in map(clean_name, classes["mended"] + classes["unchanged"]) if not n.isascii()})
    # Names in capitals dominate some lists, and damage to small letters differs.
    sound = sorted({*sound, *(name.capitalize() for name in sound)})
    for title, damage in DAMAGE.items():
        cases = [(name, damaged) for name in sound if not (damaged := damage(name)).isascii()]
        counts = Counter(verdict(*case) for case in cases)
        print(f"{title}: {dict(counts)}, {1 - counts['wrong'] / len(cases):.2%} right or dropped")

    plain = [name for name in classes["unchanged"] if name.isascii()]
    start = time.process_time()
    for name in plain:
        name_key(clean_name(name))
        is_broken(name)
    print(f"A million ASCII names: {(time.process_time() - start) / len(plain) * 1e6:.0f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else None)
