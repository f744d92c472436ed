"""Which licences let anyone pass a photo on."""

import re

CC0, PUBLIC_DOMAIN = "CC0-1.0", "PDM-1.0"
CREATIVE_COMMONS = r"(?:cc|(?:https?)?(?:www)?creativecommons(?:org)?(?:licenses|publicdomain)?)"
# Matched against letters and digits alone, so that "CC BY-SA 4.0" and its URL both count.
NO_RIGHTS = re.compile(
    rf"(?:(?:cc)?{CREATIVE_COMMONS}(0|zero)|{CREATIVE_COMMONS}(?:mark|pdm?)|pdm?|publicdomain(?:mark)?)"
    r"(?:10)?(?:universal)?"
)
ATTRIBUTION = re.compile(
    rf"{CREATIVE_COMMONS}(?:by|attribution)(sa|sharealike)?"
    r"(?:(\d)(\d)?(?:[123]0|25)*"
    r"(?:(?!n[cd])([a-z]{2}|igo)|international|unported|migrated(?:withdisclaimers)?)?)?"
)


def open_license(text: str) -> str | None:
    """The SPDX-style id of a licence that allows any reuse. NonCommercial and NoDerivatives do not."""
    name = re.sub(r"[\W_]", "", text.lower())
    if match := NO_RIGHTS.fullmatch(name):
        return CC0 if match[1] else PUBLIC_DOMAIN
    if not (match := ATTRIBUTION.fullmatch(name)):
        return None
    share_alike, major, minor, country = match.groups()
    parts = ("CC-BY", share_alike and "SA", major and f"{major}.{minor or 0}", country)
    return "-".join(filter(None, parts)).upper()
