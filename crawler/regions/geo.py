"""Points and boxes on the globe, in degrees."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from menuset.errors import UserError

EARTH_RADIUS_M = 6_371_000

Point = tuple[float, float]  # Latitude and longitude.


def distance_m(lat1: Any, lon1: Any, lat2: Any, lon2: Any) -> Any:
    """Great-circle distance in metres, between floats or arrays."""
    lat1, lon1, lat2, lon2 = map(np.radians, (lat1, lon1, lat2, lon2))
    half = np.sin((lat2 - lat1) / 2) ** 2 + np.cos(lat1) * np.cos(lat2) * np.sin((lon2 - lon1) / 2) ** 2
    return 2 * EARTH_RADIUS_M * np.arcsin(np.sqrt(np.minimum(half, 1)))


def xyz_m(latitude: Any, longitude: Any) -> np.ndarray:
    """Metres from the Earth's centre along three axes, in which a k-d tree finds neighbours."""
    north, east = np.radians(latitude), np.radians(longitude)
    parts = (np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north))
    return EARTH_RADIUS_M * np.stack(parts, axis=-1)


def parse_degrees(text: str) -> list[float]:
    """The numbers of a typed list, or none if it holds anything else."""
    try:
        return [float(part) for part in re.split(r"\s*[,;]\s*|\s+", text.replace("−", "-").strip("()[] \t"))]
    except ValueError:
        return []


def parse_point(text: str) -> tuple[float, float]:
    match parse_degrees(text):
        case [latitude, longitude] if abs(latitude) <= 90 and abs(longitude) <= 180:
            return latitude, longitude
    raise UserError(
        f"{text!r} is not a point; give LAT,LON in degrees, latitude first, such as 37.77,-122.42"
    )


@dataclass(frozen=True)
class BoundingBox:
    """Never crosses the 180th meridian."""

    south: float
    west: float
    north: float
    east: float

    @classmethod
    def around(cls, latitude: float, longitude: float, metres: float) -> "BoundingBox":
        height = float(np.degrees(metres / EARTH_RADIUS_M))
        width = height / float(np.cos(np.radians(latitude)))
        south, north = max(latitude - height, -90), min(latitude + height, 90)
        west, east = max(longitude - width, -180), min(longitude + width, 180)
        return cls(*(round(edge, 4) for edge in (south, west, north, east)))

    def contains(self, latitude: float, longitude: float) -> bool:
        return self.south <= latitude <= self.north and self.west <= longitude <= self.east

    @property
    def center(self) -> tuple[float, float]:
        return (self.south + self.north) / 2, (self.west + self.east) / 2

    @property
    def radius_m(self) -> float:
        """From the centre to the farthest corner."""
        return float(max(distance_m(*self.center, edge, self.east) for edge in (self.south, self.north)))

    def quarters(self) -> list["BoundingBox"]:
        return self.grid(2, 2)

    def grid(self, rows: int, columns: int) -> list["BoundingBox"]:
        lats = np.linspace(self.south, self.north, rows + 1).round(7).tolist()
        lons = np.linspace(self.west, self.east, columns + 1).round(7).tolist()
        return [
            BoundingBox(lats[r], lons[c], lats[r + 1], lons[c + 1])
            for r in range(rows)
            for c in range(columns)
        ]
