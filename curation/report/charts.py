"""The numbers behind the charts that the macros in `parts.html` draw."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

MAX_BINS = 10
MAP_WIDTH, MAP_HEIGHT = 720, 420
MAP_CELL = 7  # Places this close share a dot, which bounds the size of the plot.
SMALLEST_SPAN = 0.0005  # Degrees; about 50 metres.


def round_step(least: float) -> float:
    """The first of 1, 2, 5, 10, 20 and so on, at any power of ten, that is at least this."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)


@dataclass(frozen=True)
class Columns:
    """A column chart: each series has a value for each label."""

    labels: list[str]
    series: Mapping[str, list[int]]

    @property
    def ticks(self) -> range:
        most = max((value for values in self.series.values() for value in values), default=0)
        step = int(round_step(max(most / 5, 1)))
        return range(0, max(most, 1) + step, step)


def histogram(series: Mapping[str, pd.Series]) -> Columns:
    """Counts of whole numbers from 1, in bins of one width. The last bin takes a long tail."""
    values = np.concatenate([counts.to_numpy(int) for counts in series.values()])
    if not len(values):
        return Columns([], {})
    usual = np.quantile(values, 0.95, method="higher")
    width = int(round_step(max(usual / MAX_BINS, 1)))
    starts = range(1, min(values.max(), width * MAX_BINS + 1) + 1, width)
    labels = [f"{start}–{start + width - 1}" if width > 1 else str(start) for start in starts]
    if values.max() >= starts[-1] + width:
        labels[-1] = f"{starts[-1]}+"
    return Columns(
        labels, {name: np.histogram(counts, [*starts, np.inf])[0].tolist() for name, counts in series.items()}
    )


@dataclass(frozen=True)
class Dot:
    x: float
    y: float
    name: str
    places: int
    has_photos: bool


@dataclass(frozen=True)
class PlacePlot:
    dots: list[Dot]
    meridians: dict[str, float]  # Label to position.
    parallels: dict[str, float]
    width: int = MAP_WIDTH
    height: int = MAP_HEIGHT

    @property
    def has_room_for_names(self) -> bool:
        return all(abs(a.x - b.x) > 100 or abs(a.y - b.y) > 40 for a, b in combinations(self.dots, 2))


def place_plot(places: pd.DataFrame) -> PlacePlot | None:
    """Rows with `name`, `latitude`, `longitude` and `has_photos`, at one scale north and east."""
    places = places[places["latitude"].between(-90, 90) & places["longitude"].between(-180, 180)]
    if places.empty:
        return None
    latitude, longitude = places["latitude"], places["longitude"]
    north, east = (latitude.min() + latitude.max()) / 2, (longitude.min() + longitude.max()) / 2
    squeeze = max(math.cos(math.radians(north)), 0.1)
    span = max(np.ptp(latitude), np.ptp(longitude) * squeeze * MAP_HEIGHT / MAP_WIDTH, SMALLEST_SPAN)
    scale = 0.8 * MAP_HEIGHT / span
    places = places.assign(
        x=MAP_WIDTH / 2 + (longitude - east) * scale * squeeze,
        y=MAP_HEIGHT / 2 - (latitude - north) * scale,
        name=places["name"].fillna(""),
    )
    cells = places.groupby([places["x"] // MAP_CELL, places["y"] // MAP_CELL]).agg(
        x=("x", "mean"),
        y=("y", "mean"),
        name=("name", "first"),
        places=("name", "size"),
        has_photos=("has_photos", "any"),
    )
    cells = cells.round(1).sort_values("has_photos", kind="stable")
    return PlacePlot(
        [Dot(*cell) for cell in cells.itertuples(index=False)],
        _grid_lines(east, scale * squeeze, MAP_WIDTH, "EW", 180),
        _grid_lines(north, -scale, MAP_HEIGHT, "NS", 90),
    )


def _grid_lines(centre: float, scale: float, length: int, sides: str, limit: int) -> dict[str, float]:
    reach = 0.44 * length / abs(scale)
    step = round_step(reach / 3)
    numbers = range(math.ceil((centre - reach) / step), math.floor((centre + reach) / step) + 1)
    return {
        f"{abs(degrees):.8g}°{sides[degrees < 0]}": round(length / 2 + (degrees - centre) * scale, 1)
        for degrees in (number * float(step) for number in numbers)
        if abs(degrees) <= limit
    }
