"""Which dish each of a restaurant's photos shows, going by its captions, alt texts and file names."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

from crawler.names import plain_text
from crawler.names.captions import words_of
from crawler.names.menu_names import MenuNames, Reading

MAX_TEXT = 300  # A longer one is the page's prose.
REPEATED = 3  # Wording on this many photos describes the site.
MOST_OF_A_DISH = 4  # Beyond this, a bare name on most of the photos does too.


@dataclass
class PhotoTexts:
    captions: set[str] = field(default_factory=set)  # And alt texts.
    file_names: set[str] = field(default_factory=set)  # As `file_words` gives them.


def dishes_shown(photos: Mapping[str, PhotoTexts], menu: MenuNames) -> dict[str, str]:
    """The dish's name for each photo that has one."""
    caption_uses = Counter(each for texts in photos.values() for each in set(map(_wording, texts.captions)))
    file_uses = Counter(each for texts in photos.values() for each in set(map(_wording, texts.file_names)))
    read = cache(lambda text: menu.read(plain_text(text)) if len(text) <= MAX_TEXT else Reading())

    def readings(texts: set[str], uses: Counter[str]) -> list[Reading]:
        most = max(MOST_OF_A_DISH, len(photos) / 2)
        counted = ((read(text), uses[_wording(text)]) for text in texts)
        return [each for each, count in counted if count < REPEATED or (each.is_bare and count <= most)]

    found = {}
    for photo, texts in photos.items():
        captions, files = readings(texts.captions, caption_uses), readings(texts.file_names, file_uses)
        # Files are reused under their old names. But a caption on two photos may have been pasted.
        is_own = all(caption_uses[_wording(text)] == 1 for text in texts.captions if read(text).name)
        if name := _agreed(captions if is_own and any(each.name for each in captions) else captions + files):
            found[photo] = name
    return found


def _agreed(readings: list[Reading]) -> str | None:
    """The one name that they give, unless another of them speaks of something else."""
    names = {reading.name for reading in readings if reading.name}
    if len(names) != 1:
        return None
    words = set(words_of(name := names.pop()))
    return name if all(each.name or each.subjects <= words for each in readings) else None


def _wording(text: str) -> str:
    return " ".join(re.sub(r"[\d\W_]+", " ", text.casefold()).split())
