"""`dvc repro` on a city whose menus mostly have no photos, beside that on the menus with photos alone.

Usage: python benchmarks/city.py PICTURED NAMES FOLDER [RESTAURANTS, or 2000]
PICTURED holds items.csv, as for real_menus.py. Its photos are dealt to a twentieth of the restaurants.
NAMES is a CSV file of real dishes, with `name`, `section` and `description`, from which the other menus are
made, with no name twice. The encoder is a toy that notes its inputs; the real one's time is added at the end.
"""

import os
import resource
import subprocess
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from harness import QUIET, timed

from crawler.names import clean_name, is_broken, name_key

DISHES, PHOTOS, PICTURED_ONE_IN = 50, 5, 20
# The base encoder's CPU seconds for one input.
REAL_SECONDS = {"photo": 0.25, "text": 0.09}
COLUMNS = ["restaurant", "dish", "section", "description", "photo", "latitude", "longitude"]
ENCODER = """
import zlib

import numpy as np


def noted(kind, contents):
    with open("inputs.txt", "a") as file:
        file.writelines(f"{kind} {zlib.crc32(each)} {len(each)}\\n" for each in contents)
    return [np.random.default_rng(zlib.crc32(each)).normal(size=768) for each in contents]


class Counting:
    def embed_images(self, images):
        return noted("photo", [image.tobytes() for image in images])

    def embed_texts(self, texts):
        return noted("text", [text.encode() for text in texts])
"""


def real_dishes(path: Path) -> pd.DataFrame:
    dishes = pd.read_csv(path, dtype="str").dropna(subset="name")
    dishes = dishes[~dishes["name"].map(is_broken)]
    dishes = dishes.assign(dish=dishes["name"].map(clean_name)).dropna(subset="dish")
    return dishes[~dishes["dish"].map(name_key).duplicated()][["dish", "section", "description"]]


def pictured_menus(folder: Path, real: pd.DataFrame, count: int) -> pd.DataFrame:
    """Each has a few of the real pictured dishes, and real dishes without photos."""
    shown = pd.read_csv(folder / "items.csv", dtype="str").dropna(subset="photo")
    shown = shown.iloc[:: max(1, len(shown) // (count * PHOTOS))].head(count * PHOTOS)
    shown["photo"] = [str(folder / photo) for photo in shown["photo"]]
    shown["restaurant"] = np.arange(len(shown)) * count // len(shown)
    lacking = DISHES - shown.groupby("restaurant").size()
    others = real.head(lacking.sum()).assign(restaurant=np.repeat(lacking.index, lacking))
    return pd.concat([shown, others])


def other_menus(real: pd.DataFrame, first: int, count: int) -> pd.DataFrame:
    """There are too few real names, so each is a real dish with another as its side."""
    rng, wanted = np.random.default_rng(0), count * DISHES
    mains = real.iloc[rng.integers(len(real), size=2 * wanted)]
    sides = rng.choice(real["dish"][real["dish"].str.len() < 16].to_numpy(), len(mains))
    dishes = mains.assign(dish=mains["dish"] + " with " + sides)
    dishes = dishes[~dishes["dish"].map(name_key).duplicated()].head(wanted)
    return dishes.assign(restaurant=first + np.arange(wanted) // DISHES)


def placed(menus: pd.DataFrame) -> pd.DataFrame:
    """On a grid, about 100 m apart."""
    number = menus["restaurant"]
    return menus.assign(
        restaurant="Kitchen " + number.astype("str"),
        latitude=43 + number // 50 / 1000,
        longitude=-73 + number % 50 / 750,
    )[COLUMNS]


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def repro(menus: pd.DataFrame, workspace: Path) -> tuple[pd.Series, Counter[str]]:
    """The CPU seconds of each stage and of the whole, and the encoder's inputs."""
    os.environ["XDG_CACHE_HOME"] = str(workspace.with_name(f"{workspace.name}-cache"))
    timed("curate", "init", ".", cwd=workspace)
    placed(menus).to_csv(workspace / "menus.csv", index=False)
    timed("crawl", "table", "menus.csv", cwd=workspace)
    (workspace / "counting.py").write_text(ENCODER)
    params = yaml.safe_load((workspace / "params.yaml").read_text())
    params["embed"]["encoder"] = "counting:Counting"
    (workspace / "params.yaml").write_text(yaml.safe_dump(params))

    # DVC runs each stage in $SHELL, so this one notes the shell's `times` after each.
    shell = workspace / "timing-shell"
    shell.write_text('#!/bin/bash\neval "${@: -1}" || exit\n{ echo "${@: -1}"; times; } >> times.txt\n')
    shell.chmod(0o755)
    environment = {key: value for key, value in os.environ.items() if key != "MENUSET_CACHE"} | QUIET
    start = children_seconds()
    with (workspace / "log.txt").open("w") as log:
        command, environment["SHELL"] = ["dvc", "repro"], str(shell)
        subprocess.run(command, cwd=workspace, env=environment, stdout=log, stderr=log, check=True)
    whole, lines = children_seconds() - start, (workspace / "times.txt").read_text().splitlines()
    seconds = {
        command.split()[1]: sum(pd.Timedelta(each).total_seconds() for each in times.split())
        for command, times in zip(lines[::3], lines[2::3], strict=True)
    }
    return pd.Series(seconds | {"dvc repro": whole}), Counter(
        (workspace / "inputs.txt").read_text().splitlines()
    )


def main() -> None:
    pictured, names, folder = (Path(each).resolve() for each in sys.argv[1:4])
    restaurants = int(sys.argv[4]) if sys.argv[4:] else 2_000
    if folder.exists():
        sys.exit(f"{folder} exists; name a new folder")
    real, count = real_dishes(names), restaurants // PICTURED_ONE_IN
    few = pictured_menus(pictured, real, count)
    city = pd.concat([few, other_menus(real, count, restaurants - count)])
    seconds, inputs, both = {}, {}, {"alone": few, "city": city}
    with ProcessPoolExecutor(2) as pool:
        runs = {name: pool.submit(repro, menus, folder / name) for name, menus in both.items()}
    for name, menus in both.items():
        seconds[name], inputs[name] = runs[name].result()
        kinds = Counter(line.split()[0] for line in inputs[name].elements())
        real_cost = sum(REAL_SECONDS[kind] * number for kind, number in kinds.items())
        seconds[name]["with the real encoder, by arithmetic"] = seconds[name]["dvc repro"] + real_cost
        print(f"{name}: {len(menus):,} dishes; embedded {dict(kinds)}", flush=True)
    table = pd.DataFrame(seconds).eval("extra = city - alone").eval("allowed = 1.3 * alone + 60")
    table.loc[table.index[:-2], "allowed"] = np.nan
    print(f"CPU seconds\n{table.round(1).to_string(na_rep='')}")
    differing = (inputs["city"] - inputs["alone"]).total(), (inputs["alone"] - inputs["city"]).total()
    print("Inputs embedded only for the city: {:,}. Only alone: {:,}.".format(*differing))


if __name__ == "__main__":
    main()
