"""Telling from its address that a picture is a blurred preview, and where the real one is."""

import re

# Wix puts a rendition's size, crop and blur after the address of the original.
WIX_RENDITION = re.compile(r"(?<=\w)/v1/(?:fill|fit|crop)/[whxy]_\d.*")
# Options as one part of the path, as Cloudinary, Cloudflare and ImageKit write them.
BLURRING_OPTIONS = re.compile(
    r"/(?:tr:)?(?:[^/?,]+,)*(?:e_blur(?::\d+)?|e_pixelate(?::\d+)?|blur[=_][1-9]\d*|(?<=[:,])bl-[1-9]\d*)"
    r"(?:,[^/?,]+)*(?=/)"
)
BLURRING_PARAMETER = re.compile(
    r"(blur=(?!(0+(\.0*)?|false)?$).*|lqip(=(1|true))?|tr=(.*,)?bl-[1-9].*)", re.I
)
SHRINKING_PARAMETER = re.compile(r"(w|h|q|width|height|quality|px|dpr|resize|fit|size)=.*", re.I)
SIGNATURE = re.compile(r"[?&](s|sig|signature)=|/s--[\w-]+--/", re.I)
PREVIEW_FILE = re.compile(r"(?<![a-z0-9])(lqip|sqip|blur-?up)(?![a-z0-9])", re.I)


def is_preview(url: str) -> bool:
    path, _, query = url.partition("?")
    path = re.sub("%2c", ",", re.sub(r"^(\w+:)?//[^/]*", "", path), flags=re.I)
    return bool(
        BLURRING_OPTIONS.search(path)
        or PREVIEW_FILE.search(path)
        or any(map(BLURRING_PARAMETER.fullmatch, query.split("&")))
    )


def real_picture(url: str) -> str | None:
    """The address without its blur. None for a preview whose original cannot be told from it."""
    url = WIX_RENDITION.sub("", url)
    if not is_preview(url):
        return url
    if SIGNATURE.search(url):
        return None
    path, _, query = url.partition("?")
    kept = "&".join(
        part
        for part in query.split("&")
        if not (BLURRING_PARAMETER.fullmatch(part) or SHRINKING_PARAMETER.fullmatch(part))
    )
    url = BLURRING_OPTIONS.sub("", path) + (f"?{kept}" if kept else "")
    return None if is_preview(url) else url
