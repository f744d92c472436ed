"""Telling by its names that a picture which stands beside no dish is no photo."""

import re
from urllib.parse import unquote, urlsplit

from bs4 import Tag

from crawler.extract.link_words import MAP_OR_WIDGET_HOST


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])({words.replace(' ', '|')})(?![a-z])", re.I)


NO_PHOTO = _any_of(
    r"[a-z]*(?<!cata)logo[a-z]* wordmark maps? staticmap qr(code)? patterns? textures? ornaments?"
    r" avatars? captcha tripadvisor michelin trustpilot app.?store google.?play paypal mastercard certificate"
)
# As a JPEG, "instagram-3" or "star-anise" is a photo.
DRAWING = _any_of(
    r"facebook instagram twitter whatsapp youtube tiktok yelp google uber.?eats doordash grubhub deliveroo"
    r" just.?eat wolt glovo lieferando foodora visa payments? flags? arrows? stars? quotes? shapes? borders?"
    r" frames? deco\w* overlay shadow bullet button btn close prev next marker pin awards? seal stamp social"
    r" illustrations? line wave brush sprite"
)
HOLDER = _any_of("logos? brand avatar map flag ornament badges?")
CALLED = _any_of(r"logo\w* map qr badge flag avatar tripadvisor")
WIDGET_HOST = re.compile(r"(^|\.)(gravatar|googleapis(?<!storage\.googleapis)|mapbox|facebook|flagcdn)\.com$")
WORD_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")
MAY_BE_DRAWING = re.compile(r"\.(png|webp)$", re.I)


def is_ornament_file(url: str) -> bool:
    parts = urlsplit(url)
    host, end = parts.hostname or "", "/".join(unquote(parts.path).split("/")[-2:])
    if MAP_OR_WIDGET_HOST.search(host) or WIDGET_HOST.search(host):
        return True
    words = WORD_JOINT.sub("-", end.rpartition("/")[2])
    return bool(NO_PHOTO.search(end) or (MAY_BE_DRAWING.search(end) and DRAWING.search(words)))


def is_called_ornament(alt_text: str) -> bool:
    return bool(CALLED.search(alt_text))


def is_ornament_holder(tag: Tag) -> bool:
    names = (str(name) for name in (*tag.get_attribute_list("class"), tag.get("id")) if name)
    # A class such as "bg-brand-dark" or "has-logo" only describes it.
    return any(
        HOLDER.fullmatch(re.split(r"[-_]", name)[-1])
        and not name.startswith(("bg-", "text-", "has-", "border-"))
        for name in names
    )
