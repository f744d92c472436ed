"""The part of a URL that may be published.

No list of secrets' names can be complete. So a parameter passes only if its name and its value are both
known to say which picture is meant, or at what size.
"""

import re
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import unquote, unquote_plus


class Loss(StrEnum):
    """Why a URL cannot be a link."""

    LOGIN = "a login in the URL"
    PARAMETER = "a URL parameter that may be a secret"
    PATH = "a part of the URL's path that may be a secret"


class PublicUrl(NamedTuple):
    text: str
    loss: Loss | None  # Set if it lost something that the server may need.


PARTS = re.compile(
    r"((?:[a-zA-Z][\w+.-]*:)?//)?([^/?#]*@)?([^/?#]*)([^?#]*)(?:\?([^#]*))?(?:#.*)?", re.DOTALL
)
MOST_NESTING = 4
TRACKING = re.compile(r"utm_\w+|fbclid|gclid|msclkid|igshid|mc_[ce]id|y_source|ixid")

NUMBERS = r"(?:-?\d{1,5}(?:\.\d{1,16})?(?:px|[whp%])?(?:[,:x* ]{1,2}|$)){0,6}"
WORDS = (
    r"(?:(?:[a-z]{1,12}|[A-Z][a-z]{1,9}|[A-Z]{1,4}|\d{1,5}(?:\.\d+)?[a-z]{0,2}|\d+x\d+)(?:[,:_ /-]|$)){0,6}"
)
PICTURE = r"[^?#&=;@]+\.(?i:jpe?g|png|webp|avif|gif|heic|tiff?|bmp)"
HASH = r"[0-9a-f]{6,64}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
FILE_NAMES = "key file filename f name path img image photo pic src source url u id title"
SHAPES = (
    (
        "w h q s x y width height maxwidth maxheight max-w max-h min-w min-h mw mh wid hei qlt imwidth sw sh "
        "quality dpr ar rect resize fit crop size sz scale zoom blur sharp usm rot rotate pad fp-x fp-y fp-z "
        "ssl lossless progressive sat con bri exp download dl raw",
        NUMBERS + "|auto|true|false",
    ),
    (
        "format fm fmt f ext output auto fit crop mode rmode size quality cs strip gravity g anchor position "
        "orient flip alt type variant style preset impolicy optimize enable disable lang hl locale onerror "
        "metadata tr content-type",
        WORDS,
    ),
    ("bg background pad_color fill-color", r"#?[0-9a-fA-F]{3,8}|[a-z]{3,11}"),
    ("v ver version rev t ts timestamp cb updated updatedat mtime _", r"v?[\d.-]{1,20}"),
    ("v ver version rev", HASH),
    ("id n p page page_id curid oldid photo photo_id photoid image image_id imageid img item", r"\d{1,18}"),
    (FILE_NAMES, PICTURE),
    ("ixlib", r"[a-z]+-[\d.]+"),  # imgix's client library.
    ("dpl", r"dpl_\w{20,32}"),  # Next.js's build.
    ("itok", r"[\w-]{8}"),  # Drupal's mark on a resized copy, the same for every visitor.
)
KNOWN_PARAMETERS = [(frozenset(names.split()), re.compile(shape, re.ASCII)) for names, shape in SHAPES]

# Where a random folder name is the picture's public name.
RANDOM_FOLDER_HOSTS = re.compile(
    r"(?:^|\.)(?:yelpcdn\.com|squarespace(?:-cdn)?\.com|wixstatic\.com|googleusercontent\.com|ctfassets\.net"
    r"|wikimedia\.org|staticflickr\.com|flickr\.com|datocms-assets\.com|framerusercontent\.com|mktgcdn\.com)$"
)
RANDOM_FOLDER_PATHS = re.compile(
    r"/(?:bphoto|content/v1|wikipedia/commons)/"
    r"|/[\w-]{43}/(?:resize|rs):"  # imgproxy's signature of a size, the same for every visitor.
)
# A second line of defence, for a path, where a secret can look just like a hash.
SECRET_WORD = (
    r"(?:(?:access|api|auth|session)[-_]?)?(?:token|key)s?|auth|secret|sig|signature|signed|hmac|jwt|sid"
    r"|j?session(?:[-_]?id)?s?|password"
)
ANNOUNCES_SECRET = re.compile(SECRET_WORD, re.IGNORECASE)
SECRET_SEGMENT = re.compile(
    r"eyJ[\w-]{12}|aHR0c[\w-]{8}"  # JSON or a URL in base64.
    r"|\([A-Z]\(\w+\)\)|^bot\d+:"  # ASP.NET's sessions, and Telegram's keys.
    r"|@(?!\d(?:\.\d+)?x\b)[\w-]+\.[a-zA-Z]|:[^@]*@"  # An e-mail address or a login, but not a@2x.jpg.
    rf"|^(?i:{SECRET_WORD})[:_-](?=[^.]*\d)[^\W_]{{8}}"
)
GOOGLE_SIZE = re.compile(r"=[swh]\d+(?:-[a-z]{1,3}\d*)*$")


def public_url(url: str, depth: int = 0) -> PublicUrl:
    scheme, login, host, path, query = PARTS.fullmatch(url).groups("")  # type: ignore[union-attr]
    host, _, session = host.partition(";")
    pairs = [pair for pair in query.split("&") if pair and not TRACKING.fullmatch(pair.partition("=")[0])]
    kept = [pair for pair in pairs if _is_known(pair, host, depth)]
    public_path = _public_path(path, host, depth)
    losses = {Loss.LOGIN: login, Loss.PARAMETER: kept != pairs or session, Loss.PATH: public_path != path}
    text = f"{scheme}{host}{public_path}" + (f"?{'&'.join(kept)}" if kept else "")
    return PublicUrl(text, next((loss for loss, is_lost in losses.items() if is_lost), None))


def _is_known(pair: str, host: str, depth: int) -> bool:
    name, equals, value = (unquote_plus(part) for part in pair.partition("="))
    if not equals:
        return bool(re.fullmatch(r"\d{1,14}|\d+x\d+", name))  # A time that busts caches, or a size.
    name = name.lower()
    if name == "s" and host.endswith(".imgix.net") and re.fullmatch(r"[0-9a-f]{32}", value):
        return True  # It only stops others from choosing sizes, and never expires.
    if name in FILE_NAMES.split() and re.search(r"/|%[0-9a-fA-F]{2}", value):
        return _is_whole(value if "/" in value else unquote(value), depth)
    is_shaped = any(name in names and shape.fullmatch(value) for names, shape in KNOWN_PARAMETERS)
    return is_shaped and not SECRET_SEGMENT.search(value)


def _is_whole(nested: str, depth: int) -> bool:
    """Whether a URL or path inside another has nothing to lose."""
    url = nested if re.match(r"(?:https?:)?/", nested) else f"/{nested}"
    is_picture = url == nested or re.fullmatch(PICTURE, nested)
    return bool(is_picture) and depth < MOST_NESTING and public_url(url, depth + 1).text == url


def _public_path(path: str, host: str, depth: int) -> str:
    may_be_random = bool(RANDOM_FOLDER_HOSTS.search(host.lower()) or RANDOM_FOLDER_PATHS.match(path))
    segments = path.split("/")
    kept = segments[:1]
    for position, (before, segment) in enumerate(pairwise(segments), 2):
        if ";" in segment and ("=" in segment.partition(";")[2] or _is_random(segment.partition(";")[2])):
            segment = segment.partition(";")[0]
        text = unquote(segment)
        is_file = position == len(segments) or re.fullmatch(PICTURE, text)
        if ANNOUNCES_SECRET.fullmatch(before) and not re.fullmatch(PICTURE, text) and not text.isdigit():
            continue
        if _is_plain(text, host, depth) and (is_file or may_be_random or not _is_random(text)):
            kept.append(segment)
    return "/".join(kept)


def _is_plain(segment: str, host: str, depth: int) -> bool:
    if re.search(r"/|%[0-9a-fA-F]{2}", segment):
        return _is_whole(segment if re.match(r"https?://|/", segment) else f"/{segment}", depth)
    settings = [part for part in re.split(r"[,&~?#;]", GOOGLE_SIZE.sub("", segment)) if "=" in part]
    return not SECRET_SEGMENT.search(segment) and all(_is_known(pair, host, depth) for pair in settings)


def _is_random(segment: str) -> bool:
    """Neither words, numbers nor a hash in hexadecimal, which is how servers name their folders."""
    rest = re.sub(r"(?<![^\W_])(?:[0-9a-f]{4,}|[0-9A-F]{4,}|\d+x\d+)(?![^\W_])", "", segment)
    for run in re.findall(r"[A-Za-z0-9]{8,}", rest):
        pieces = len(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", run))
        has_inner_digit = re.search(r"[A-Za-z]\d+[A-Za-z]", run)
        if (pieces >= 4 and len(run) < 3 * pieces) or (len(run) >= 12 and has_inner_digit) or len(run) >= 32:
            return True
    return False
