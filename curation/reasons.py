"""Every reason for which curation rejects a record."""

from dataclasses import dataclass
from enum import StrEnum


class Reason(StrEnum):
    meaning: str
    overridable: bool  # Whether `keep` in overrides.csv undoes it.

    def __new__(cls, value: str, meaning: str = "", overridable: bool = True) -> "Reason":
        member = str.__new__(cls, value)
        member._value_, member.meaning, member.overridable = value, meaning, overridable
        return member

    EMPTY_NAME = "empty_name", "Nothing of the name is left once it is cleaned.", False
    BROKEN_NAME = "broken_name", "The name has lost characters that cannot be recovered."
    MERGED = "merged", "Another spelling of a dish in the same restaurant, which got its photos.", False
    UNDECODABLE = "undecodable", "The file is not an image that can be read.", False
    TRUNCATED = "truncated", "The file ends before the picture does.", False
    TOO_LARGE = "too_large", "The picture has more pixels than the limit.", False
    TOO_SMALL = "too_small", "The picture is too small to show a dish."
    BLANK = "blank", "The picture is one flat colour."
    BLURRY = "blurry", "Its sharpness is under images.min_sharpness."
    TOO_DARK = "too_dark", "Its brightness is under images.min_brightness."
    TOO_BRIGHT = "too_bright", "Its brightness is over images.max_brightness."
    FILTERED = "filtered", "One of images.filters rejected it."
    EXACT_DUPLICATE = (
        "exact_duplicate",
        "The same file is under this dish, or with this restaurant, already.",
        False,
    )
    DUPLICATE = "duplicate", "A copy of a better photo of this dish, or an untagged copy of another photo."
    VARIANT = "variant", "A variant of another dish's name that shares its pictures, and was merged into it."
    AMBIGUOUS = "ambiguous", "The picture is filed under unrelated names."
    PLACEHOLDER = "placeholder", "The picture stands in for many different dishes."
    SHARED = "shared", "Another branch of the chain has the picture, which is stored once for all.", False
    TOO_FEW_PHOTOS = "too_few_photos", "The dish stays on its menu, and its photos go to few_photos."
    SPLIT_LEAK = "split_leak", "A copy of the picture is in another split.", False
    SPLIT_CONFLICT = (
        "split_conflict",
        "It is pinned to one split, and now belongs with another's photos.",
        False,
    )
    DISH_REJECTED = "dish_rejected", "Its dish was rejected.", False
    RESTAURANT_REJECTED = "restaurant_rejected", "Its restaurant was rejected.", False
    DROPPED = "dropped", "Listed as `drop` in overrides.csv.", False
    TAKEDOWN = "takedown", "Listed as `takedown` in overrides.csv.", False


@dataclass(frozen=True)
class Rejection:
    reason: Reason
    detail: str = ""
