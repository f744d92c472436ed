"""A worker's part of the one pass: each photo's measures and features. It imports only what that needs."""

from itertools import chain
from typing import Any

from curation.decoding import decode
from curation.duplicates.features import SIDE, describe_greys, one_thread, working_grey
from curation.photos.inspection import inspected

# Smaller photos are seldom kept. `dedupe` describes those that are.
SHORTEST_DESCRIBED = 64


@one_thread()
def look_at_photos(contents: list[bytes]) -> list[dict[str, Any]]:
    rows, greys = [], {}
    for number, (row, image) in enumerate(chain.from_iterable(inspected(contents))):
        if image is not None and (side := min(row["width"], row["height"])) >= SHORTEST_DESCRIBED:
            # A photo that is too small to be halved decodes to the same pixels for both.
            greys[number] = working_grey(
                image if side < 2 * SIDE else decode(contents[number], at_least=SIDE)
            )
        rows.append(row)
    for number, features in zip(greys, describe_greys(list(greys.values())), strict=True):
        rows[number] |= features
    return rows
