"""Finding the "unavailable" card that a host redirects its dead photo links to."""

import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from urllib.parse import parse_qsl, unquote, urlsplit

from PIL import Image

# This many unrelated links do not lead to one real photo. Two may be its aliases, so its looks decide.
SURELY_DEAD_LINKS = 3
# Of a card's pixels, at least this share have one of its few commonest colours.
CARD_COLOURS, CARD_SHARE = 4, 0.85
MAX_CARD_PIXELS = 4_000_000
CARD_NAME = re.compile(
    r"(?<![a-z0-9])(unavailable|not[-_ ]?(available|found)|placeholder|removed|deleted|expired|hotlink\w*"
    r"|(no|default|missing|broken)[-_ ]?(image|photo|picture|img|pic)|coming[-_ ]?soon)(?![a-z])",
    re.I,
)
EXTENSION = re.compile(r"(\.(jpe?g|png|webp|avif|gif|heic|tiff?|bmp))+$")
# Words that say which rendition of a photo it is, and not which photo.
RENDITION = re.compile(
    r"\d+x\d*|x\d+|[wh]\d{2,4}|\d{2,4}(w|px)|x*[sml]|sm|md|lg|small|medium|large|big|full|orig(inal)?"
    r"|thumb(nail)?s?|scaled|preview|image|img|photo"
)
RENDITION_PARAMETER = re.compile(r"[whqv]|width|height|size|quality|format|fm|fit|dpr|utm_\w+")


def dead_link_cards(redirects: Iterable[tuple[str, str, str]], read: Callable[[str], bytes]) -> set[str]:
    """The ids of cards, given each redirected link, where it ended, and the id of the photo there."""
    names: dict[tuple[str, str], set[frozenset[str]]] = defaultdict(set)
    cards, named_by_a_link = set(), set()
    for link, target, photo_id in redirects:
        path, name = unquote(urlsplit(target).path), _name(link)
        if CARD_NAME.search("/".join(path.split("/")[-2:])) and not CARD_NAME.search(unquote(link)):
            cards.add(photo_id)
        elif path == unquote(urlsplit(link).path) or (name and name <= _words(path)):
            named_by_a_link.add((photo_id, path))
        else:
            names[photo_id, path].add(_without_width(name))
    for (photo_id, path), found in names.items():
        is_sure = _count_unrelated(found) >= SURELY_DEAD_LINKS and (photo_id, path) not in named_by_a_link
        if is_sure or (len(found) > 1 and _looks_like_a_card(read(photo_id))):
            cards.add(photo_id)
    return cards


def _words(text: str) -> frozenset[str]:
    words = re.findall(r"[^\W_]+", EXTENSION.sub("", text.lower()))
    return frozenset(word for word in words if not RENDITION.fullmatch(word))


def _name(link: str) -> frozenset[str]:
    """The words that tell the link's photo from the host's others."""
    parts = urlsplit(link)
    name = next(filter(None, map(_words, reversed(unquote(parts.path).split("/")))), frozenset[str]())
    if EXTENSION.search(parts.path.lower()):
        return name
    values = (value for key, value in parse_qsl(parts.query) if not RENDITION_PARAMETER.fullmatch(key))
    return name.union(*map(_words, values))


def _count_unrelated(names: set[frozenset[str]]) -> int:
    """Counts no further than matters. `soup` and `soup-old` are related."""
    unrelated: list[frozenset[str]] = []
    for name in sorted(names, key=lambda name: (len(name), sorted(name))):
        if len(unrelated) < SURELY_DEAD_LINKS and not any(other and other <= name for other in unrelated):
            unrelated.append(name)
    return len(unrelated)


def _without_width(name: frozenset[str]) -> frozenset[str]:
    return (
        name - {word for word in name if re.fullmatch(r"[1-9]\d{1,2}0|256|512|768|1024|2048", word)} or name
    )


def _looks_like_a_card(content: bytes) -> bool:
    try:
        with Image.open(io.BytesIO(content), formats=("JPEG", "PNG", "GIF", "WEBP")) as image:
            if image.width * image.height > MAX_CARD_PIXELS:
                return False
            sample = image.convert("RGB").resize((64, 64), Image.Resampling.NEAREST)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return False  # Curation gives it a reason of its own.
    counts = sorted(count for count, _ in sample.point(lambda level: level // 8).getcolors(64 * 64) or [])
    return sum(counts[-CARD_COLOURS:]) >= CARD_SHARE * sum(counts)
