"""Repairs that suit any text: encoding, entities, invisible characters and, where asked, tags."""

import re
import unicodedata

from ftfy import fixes

from crawler.names.mojibake import is_garbled, ungarble

MAX_LAYERS = 8
AMPERSAND = re.compile(r"&(?:amp;)+|&amp\b", re.IGNORECASE)
INVISIBLE = re.compile(
    r"[\x00-\x08\x0e-\x1b\x7f\x81\x8d\x8f\x90\x9d\xad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f\ufeff\ufffc]"
)
# Joiners shape Persian and Indic letters, and emoji. After anything else they do nothing.
IDLE_JOINER = re.compile(
    r"(?<![\u0600-\u109f\u1780-\u18af\u2600-\u2bff\ufe0f\U0001f000-\U0001faff])[\u200c\u200d]+"
)

INLINE = "a|abbr|b|big|cite|code|del|em|font|i|ins|label|mark|nobr|s|small|span|strike|strong|sub|sup|u|wbr"
BLOCK = (
    "article|blockquote|body|br|button|center|dd|div|dl|dt|figcaption|figure|footer|h[1-6]|header|hr|html"
    "|iframe|img|input|li|link|meta|o:p|ol|p|path|pre|script|section|style|svg|table|tbody|td|th|thead|tr|ul"
)
TAG_END = r"(?:\s[^<>=]*+=[^<>]*+|\s*+/?)>"
HIDDEN = re.compile(rf"<(script|style){TAG_END}.*?(?:</\1\s*>|$)|<!--.*?(?:-->|$)", re.IGNORECASE)
FOOTNOTE_TAG = re.compile(r"<sup>[\d*,) ]{1,12}</sup>(?![/⁄])", re.IGNORECASE)
INLINE_TAG = re.compile(rf"</?(?:{INLINE}){TAG_END}", re.IGNORECASE)
BLOCK_TAG = re.compile(rf"</?(?:{BLOCK}){TAG_END}", re.IGNORECASE)


def mend(text: str) -> str:
    """The text as it was meant, on one line."""
    if text.isascii() and text.isprintable() and "&" not in text:
        return " ".join(text.split())
    for _ in range(MAX_LAYERS):
        damaged, text = text, ungarble(fixes.unescape_html(AMPERSAND.sub("&", text)))
        if text == damaged:
            break
    text = fixes.fix_c1_controls(fixes.fix_surrogates(text))
    visible = INVISIBLE.sub("", text)
    # Tidying what is still garbled would hide the signs of it.
    if not is_garbled(visible) and not re.search(r"[^\W\d][\x81\x8d\x8f\x90\x9d]", text):
        text = fixes.uncurl_quotes(fixes.fix_latin_ligatures(IDLE_JOINER.sub("", visible)))
    return " ".join(unicodedata.normalize("NFC", text).split())


def plain_text(text: str) -> str:
    """Mended, and without HTML tags. Other uses of < and > stay."""
    text = mend(text)
    if "<" not in text:
        return text
    text = FOOTNOTE_TAG.sub("", HIDDEN.sub(" ", text)).replace("><", "> <")
    return mend(BLOCK_TAG.sub(" ", INLINE_TAG.sub("", text)))
