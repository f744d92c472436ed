"""When an emoji is part of a dish's name, and when it only decorates it."""

import re
import unicodedata
from collections.abc import Collection
from itertools import combinations

SYMBOL = re.compile("[\u2300-\u23ff\u25a0-\u27bf\u2b00-\u2bff\U0001f000-\U0001f3fa\U0001f400-\U0001faff]")
# Menus use these to praise a dish or to say whom it suits, and not alike in every list.
BADGES = frozenset("★☆⭐🌟✨💫✪✩✦✧🆕👍👌❤♥♡💖💯🏆🥇👑✅✓✔☑😋😍🤤🎉●○◆◇■□▲►▶")
# A flag is two of these.
FLAG = re.compile("[\U0001f1e6-\U0001f1ff]{2}")


def emoji_keys(names: Collection[str]) -> dict[str, str]:
    """What to add to the key of names that share one, where their emoji disagree: "Taco 🐔" and "Taco 🐄".

    Leaving emoji out contradicts nothing, so "Pad Thai" and "Pad Thai 🌶" get none.
    """
    marks = {name: _emoji(name) for name in names}
    distinct = set(marks.values())
    if all(first <= second or second <= first for first, second in combinations(distinct, 2)):
        return {}
    keys = {}
    for name, own in marks.items():
        # "Taco 🐔" and "Taco 🐔🌶" are still one. A name that several extend is neither of them.
        fuller = [other for other in distinct if own <= other and not any(other < o for o in distinct)]
        keys[name] = "".join(sorted(_plainest(fuller[0], distinct) if len(fuller) == 1 else own))
    return keys


def _plainest(marks: frozenset[str], distinct: set[frozenset[str]]) -> frozenset[str]:
    """The fewest emoji that a name uses for this dish alone, so that a new decoration keeps its key."""
    rivals = [other for other in distinct if not other <= marks]
    own = [other for other in distinct if other <= marks and not any(other <= rival for rival in rivals)]
    return min(own, key=lambda other: (len(other), sorted(other)))


def _emoji(name: str) -> frozenset[str]:
    symbols = {c for c in SYMBOL.findall(FLAG.sub("", name)) if unicodedata.category(c)[0] not in "LMN"}
    return frozenset({*FLAG.findall(name), *symbols} - BADGES)
