"""The date or time in a file's name. Messengers strip EXIF, but name their files so."""

import re
import time
from contextlib import suppress
from datetime import UTC, date, datetime
from pathlib import Path

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
YEAR = r"(?P<year>(?:19|20)\d\d)"
MONTH_NAME = rf"(?P<month>{'|'.join(MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
DATES = [
    re.compile(pattern)
    for pattern in (
        rf"(?<!\d){YEAR}(?P<mark>[-_. ])(?P<month>\d\d)(?P=mark)(?P<day>\d\d)(?=\D|$|\d{{6}})",
        r"(?<!\d)(?P<year>20[0-4]\d)(?P<month>\d\d)(?P<day>\d\d)(?=(?:\d{6}|\d{9})?(?!\d))",
        rf"(?<!\d){YEAR}[年년] ?(?P<month>\d\d?)[月월] ?(?P<day>\d\d?)[日일]",
        rf"(?<![a-z]){MONTH_NAME}[-_ ](?P<day>\d\d?),?[-_ ]{YEAR}(?!\d)",
        rf"(?<!\d)(?P<day>\d\d?)[-_ ]{MONTH_NAME}[-_ ]{YEAR}(?!\d)",
        # The day comes first with dots, and in Telegram's exports. Elsewhere only a day over 12 tells.
        rf"(?<![\d.])(?P<day>\d\d)\.(?P<month>\d\d)\.{YEAR}(?!\d)",
        rf"@(?P<day>\d\d)-(?P<month>\d\d)-{YEAR}(?!\d)",
        rf"(?<!\d)(?P<day>1[3-9]|[23]\d)-(?P<month>\d\d)-{YEAR}(?!\d)",
        rf"(?<!\d)(?P<month>\d\d)-(?P<day>1[3-9]|[23]\d)-{YEAR}(?!\d)",
    )
]
# What follows a date. Four bare digits are a counter, as are six after a word such as "WA".
TIMES = [
    re.compile(pattern + r"(?:\s?(?P<half>[ap])\.?\s?m(?![a-z]))?")
    for pattern in (
        r"\D{1,12}(?P<hour>\d\d?)(?P<mark>[-_.: ])(?P<minute>\d\d)(?P=mark)(?P<second>\d\d)(?!\d)",
        r"[-_. t]{0,3}(?P<hour>\d\d)(?P<minute>\d\d)(?P<second>\d\d)(?:\d{2,3})?(?!\d)",
        r"\D{1,12}(?P<hour>\d\d?)[.:h](?P<minute>\d\d)(?P<second>)(?!\d)",
    )
]
# Ten digits after any other word are as often an id, as in Snapchat-1733423412.jpg.
UNIX_TIME = re.compile(
    r"(?:(?:fb_img|img|image|photo|picture|mmexport|wx_camera|screenshot)[-_]?)?"
    r"(?P<seconds>\d{10})(?:\d{3})?(?:[-_]\d{1,3}| ?\(\d+\))?"
)
FIRST_UNIX_TIME = datetime(2010, 1, 1, tzinfo=UTC).timestamp()  # Android's counters start at 1000000000.
RANDOM_ID = re.compile(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?=\d*[a-f])[\da-f]{20,}")
NAMED_IN_UTC = re.compile(r"^pxl_|_ios\b")  # By Pixel phones, and by OneDrive.


def time_in_name(name: str) -> datetime | date | None:
    """A time in UTC is given in this machine's zone, as the best guess at the photo's."""
    stem = RANDOM_ID.sub("#", Path(name).stem.lower())
    if (unix := UNIX_TIME.fullmatch(stem)) and FIRST_UNIX_TIME <= int(unix["seconds"]) <= time.time():
        return datetime.fromtimestamp(int(unix["seconds"]))
    for found in (found for pattern in DATES for found in pattern.finditer(stem)):
        month = int(found["month"]) if found["month"].isdigit() else MONTHS.index(found["month"]) + 1
        with suppress(ValueError):
            day = date(int(found["year"]), month, int(found["day"]))
            if not (moment := _moment(day, stem[found.end() :])):
                return day
            in_utc = NAMED_IN_UTC.search(stem)
            return moment.replace(tzinfo=UTC).astimezone().replace(tzinfo=None) if in_utc else moment
    return None


def _moment(day: date, rest: str) -> datetime | None:
    for found in filter(None, (pattern.match(rest) for pattern in TIMES)):
        hour = int(found["hour"])
        if found["half"] and hour <= 12:
            hour = hour % 12 + 12 * (found["half"] == "p")
        with suppress(ValueError):
            return datetime(
                day.year, day.month, day.day, hour, int(found["minute"]), int(found["second"] or 0)
            )
    return None
