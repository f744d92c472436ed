"""`dvc repro` on a city whose menus mostly have no photos, beside that on the menus with photos alone.

Usage: python benchmarks/city.py PICTURED NAMES FOLDER [RESTAURANTS, or 2000]
PICTURED holds items.csv, as for real_menus.py. Its photos are dealt to a twentieth of the restaurants.
NAMES is a CSV file of real dishes, with `name`, `section` and `description`, from which the other menus are
made, with no name twice.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from harness import Cost, timed

from crawler.names import clean_name, is_broken, name_key

DISHES, PHOTOS, PICTURED_ONE_IN = 50, 5, 20
WARM_UP_MENUS = 4
COLUMNS = ["restaurant", "dish", "section", "description", "photo", "latitude", "longitude"]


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


def repro(menus: pd.DataFrame, workspace: Path) -> Cost:
    timed("curate", "init", ".", cwd=workspace)
    placed(menus).to_csv(workspace / "menus.csv", index=False)
    timed("crawl", "table", "menus.csv", cwd=workspace)
    return timed("dvc", "repro", cwd=workspace)


def main() -> None:
    pictured, names, folder = (Path(each).resolve() for each in sys.argv[1:4])
    restaurants = int(sys.argv[4]) if sys.argv[4:] else 2_000
    if folder.exists():
        sys.exit(f"{folder} exists; name a new folder")
    real, count = real_dishes(names), restaurants // PICTURED_ONE_IN
    few = pictured_menus(pictured, real, count)
    city = pd.concat([few, other_menus(real, count, restaurants - count)])
    # Not timed: what is downloaded, exported or embedded once for a machine.
    repro(pictured_menus(pictured, real, WARM_UP_MENUS), folder / "warm-up")
    alone, whole = repro(few, folder / "alone"), repro(city, folder / "city")
    print(f"Alone, {len(few):,} dishes: {alone}\nThe city, {len(city):,} dishes: {whole}")
    print(f"The city takes {whole.seconds / alone.seconds:.2f} times as long")


if __name__ == "__main__":
    main()
