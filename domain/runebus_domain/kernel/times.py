"""A time in a content file: one of TOML's own, or the same in quotes."""

import calendar
import re
from typing import Any

from runebus_domain.kernel.content import ContentError

_TIME = re.compile(
    r"(\d{4})-(\d\d)-(\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d)(\.\d+)?)? ?(Z|UTC|([+-])(\d\d):?([0-5]\d))?)?",
    re.ASCII | re.IGNORECASE,
)


def read_time(value: Any, file: str, key: str) -> int:
    """In ms since 1970. A date alone is the start of that day in UTC."""
    text = str(value).strip()
    if (found := _TIME.fullmatch(text)) is None:
        cause = (
            f"expected a date such as 2027-03-01, or a time such as 2027-03-01T18:00:00Z, not {text[:48]!r}"
        )
        raise ContentError(file, f"{key}: {cause}")
    year, month, day, hour, minute, second = (int(part or 0) for part in found.groups()[:6])
    fraction, zone, sign, zone_hours, zone_minutes = found.groups()[6:]
    is_day = year >= 1970 and 1 <= month <= 12 and 1 <= day <= calendar.monthrange(year, month)[1]
    if not (is_day and max(hour, int(zone_hours or 0)) < 24 and max(minute, second) < 60):
        raise ContentError(file, f"{key}: there is no such time, or it is before 1970: {text}")
    if found[4] and not zone:
        raise ContentError(
            file, f"{key}: {text} has no time zone; add Z for UTC, or an offset such as +01:00"
        )
    ahead = int(f"{sign}1") * (int(zone_hours) * 60 + int(zone_minutes)) if sign else 0
    seconds = calendar.timegm((year, month, day, hour, minute - ahead, second))
    return seconds * 1000 + round(float(fraction or 0) * 1000)
