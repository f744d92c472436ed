"""Pictures of dishes drawn by code. A dish has its own colours and pieces; all else is chance."""

import colorsys
import io
import math
from random import Random

from PIL import Image, ImageDraw

WIDTH, HEIGHT = 320, 240
Point = tuple[float, float]


def draw_dish(dish: str, seed: str) -> bytes:
    """A JPEG that depends only on the arguments."""
    look, chance = Random(dish), Random(seed)
    picture = _table(chance)
    canvas = ImageDraw.Draw(picture)

    # No outline is regular: equal circles or squares would match as keypoints between pictures.
    x, y = chance.uniform(0.25, 0.75) * WIDTH, chance.uniform(0.3, 0.7) * HEIGHT
    radius = chance.uniform(65, 105)
    plate = _colour(chance.random(), 0.15, chance.choice((0.2, 0.6, 0.95)))
    canvas.polygon(_blob(chance, (x, y), radius, corners=40, stretch=1.2, roughness=0.02), fill=plate)
    for _ingredient in range(3):
        hue, saturation = look.uniform(-0.05, 0.33), look.uniform(0.5, 1)
        size, corners, stretch = look.uniform(6, 18), look.randint(3, 10), look.uniform(1, 2.5)
        for _piece in range(round(chance.uniform(120, 220) / size)):
            angle, distance = chance.uniform(0, math.tau), 0.7 * radius * math.sqrt(chance.random())
            centre = (x + distance * math.cos(angle), y + distance * math.sin(angle))
            piece = _blob(chance, centre, size * chance.uniform(0.6, 1.3), corners, stretch, roughness=0.3)
            canvas.polygon(piece, fill=_colour(hue, saturation, chance.uniform(0.5, 1)))
    return _jpeg(picture, quality=85)


def resized_copy(jpeg: bytes) -> bytes:
    return _jpeg(Image.open(io.BytesIO(jpeg)).resize((WIDTH * 4 // 5, HEIGHT * 4 // 5)), quality=65)


def _table(chance: Random) -> Image.Image:
    """Broad patches of light and shade set perceptual hashes apart; scattered crumbs do so for keypoints."""
    columns, rows = chance.randint(6, 10), chance.randint(5, 8)
    hue = chance.random()
    shades = (
        _colour(hue + chance.uniform(0, 0.1), 0.35, chance.uniform(0.15, 1)) for _ in range(columns * rows)
    )
    patches = Image.frombytes("RGB", (columns, rows), b"".join(map(bytes, shades)))
    table = patches.resize((WIDTH, HEIGHT), Image.Resampling.BICUBIC)
    canvas = ImageDraw.Draw(table)
    stretch = chance.uniform(1, 4)
    for _ in range(chance.randint(15, 50)):
        centre = (chance.uniform(0, WIDTH), chance.uniform(0, HEIGHT))
        crumb = _blob(chance, centre, chance.uniform(2, 8), chance.randint(3, 6), stretch, roughness=0.5)
        canvas.polygon(crumb, fill=_colour(hue, 0.3, chance.random()))
    return table


def _blob(
    chance: Random, centre: Point, radius: float, corners: int, stretch: float, roughness: float
) -> list[Point]:
    turn = chance.uniform(0, math.tau)
    cos, sin = math.cos(turn), math.sin(turn)
    points = []
    for corner in range(corners):
        angle, reach = math.tau * corner / corners, radius * chance.uniform(1 - roughness, 1 + roughness)
        along, across = reach * stretch * math.cos(angle), reach * math.sin(angle)
        points.append((centre[0] + along * cos - across * sin, centre[1] + along * sin + across * cos))
    return points


def _colour(hue: float, saturation: float, value: float) -> tuple[int, ...]:
    return tuple(round(255 * channel) for channel in colorsys.hsv_to_rgb(hue % 1, saturation, value))


def _jpeg(picture: Image.Image, quality: int) -> bytes:
    buffer = io.BytesIO()
    picture.save(buffer, "JPEG", quality=quality)
    return buffer.getvalue()
