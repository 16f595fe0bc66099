"""Times, however they are written. The pauses between messages decide what a cache saves."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from memsim.readers.fields import as_text
from memsim.readers.notices import Notices, quoted

YEAR_2200 = 7_258_118_400
DAYS_TO_1970 = 25_569  # from the day that spreadsheets count from
NUMERIC_DATE = re.compile(r"(?<![\d:./-])(\d\d?)[-/.](\d\d?)[-/.]\d\d")
HOW_TO_WRITE = "Write times with the year first, as in 2026-03-31 14:05"


class Dates:
    """The stamps of one file. Any of them may settle whether the day or the month comes first.

    `in_order` says that the format always has the oldest first, which can settle it too.
    """

    def __init__(self, stamps: Sequence[Any], in_order: bool = False) -> None:
        dates = [x for s in stamps if isinstance(s, str) and (x := NUMERIC_DATE.search(s))]
        has_day_first, has_month_first = (any(int(x[n]) > 12 for x in dates) for n in (1, 2))
        self.day_first = has_day_first if has_day_first != has_month_first else None
        if in_order and dates and not has_day_first and not has_month_first:
            rising = [order for order in (True, False) if _rise(stamps, order)]
            self.day_first = rising[0] if len(rising) == 1 else None
        # The readings that remain possible.
        self.orders = [True, False] if dates and self.day_first is None else [self.day_first]
        self._read: dict[str, float | None] = {}

    def seconds(self, stamp: Any) -> float | None:
        """Unix seconds, if the stamp can be read in only one way."""
        if not isinstance(stamp, str):
            return time_of(stamp)
        if stamp not in self._read:
            self._read[stamp] = seconds_of(stamp, self.day_first)
        return self._read[stamp]

    def unclear(self, stamps: Iterable[Any], notices: Notices) -> str:
        """Why a chat with these stamps cannot be billed, or nothing if all of them were read."""
        written = (x for x in stamps if isinstance(x, str) and re.search(r"[1-9]", x))
        stamp = next((x for x in written if self.seconds(x) is None), None)
        if stamp is None:
            return ""
        if seconds_of(stamp, day_first=True) is None:
            why = f"memsim cannot read the time {quoted(stamp)}"
        else:
            why = f"{quoted(stamp)} could have the day or the month first"
        notices.add(f"Cannot bill # chat(s) whose times are unclear. {HOW_TO_WRITE}", why)
        return f"The bill depends on the pauses between messages, and {why}. {HOW_TO_WRITE}."


def _rise(stamps: Sequence[Any], day_first: bool) -> bool:
    times = [seconds_of(stamp, day_first) or 0 for stamp in stamps]
    days = [time // 86_400 for time in times]  # within a day, a clock may be put back
    return days == sorted(days)


def stamp_of(fields: Mapping[str, Any]) -> Any:
    """A record's time as it is written, with its date if that has a field of its own."""
    time, date = as_text(fields.get("time")), as_text(fields.get("date"))
    if date and len(time) <= 12 and not re.fullmatch(r"\d{9,}", time):
        return f"{date} {time}".strip()
    return fields.get("time")


def seconds_of(stamp: Any, day_first: bool | None = None) -> float | None:
    """Like `time_of`, for a cell, which may also hold a spreadsheet's count of days."""
    if isinstance(stamp, str) and re.fullmatch(r"[3-7]\d{4}([.,]\d+)?", stamp):
        return float(round((float(stamp.replace(",", ".")) - DAYS_TO_1970) * 86_400))
    return time_of(stamp, day_first)


def time_of(value: Any, day_first: bool | None = None) -> float | None:
    """Unix seconds, from a number or a written date. With no zone, the date is in UTC.

    A date such as 01/02/2024 is read only if `day_first` says which way round it is.
    """
    while isinstance(value, dict) and len(value) == 1:  # MongoDB's {"$date": ...}
        [value] = value.values()
    if isinstance(value, str):
        value = value.strip()
        if not re.fullmatch(r"\d{9,19}([.,]\d+)?", value):
            return _written_time(value, day_first) if 6 <= len(value) <= 60 else None
        value = float(value.replace(",", "."))
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    units = (1, 10**3, 10**6, 10**9)  # logs also count milli-, micro- and nanoseconds
    return next((value / unit for unit in units if 0 <= value < YEAR_2200 * unit), None)


def _written_time(text: str, day_first: bool | None) -> float | None:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        if re.match(r"\d{4}", text):  # after a year, the month always comes before the day
            day_first = False
        elif day_first is None and re.match(r"\d\d?\.\d\d?\.\d\d", text):  # dots: the day does
            day_first = True
        orders = (True, False) if day_first is None else (day_first,)
        readings = {_parse(text, order) for order in orders}
        return readings.pop() if len(readings) == 1 else None
    return _seconds(moment)


def _parse(text: str, day_first: bool) -> float | None:
    from dateutil import parser  # type: ignore[import-untyped, unused-ignore]

    def zone(name: str | None, offset: int | None) -> int:
        if name and offset is None:
            raise ValueError("zone names such as IST are ambiguous")
        return offset or 0

    # In "GMT+2" people mean two hours ahead; dateutil reads it the POSIX way, as behind.
    text = re.sub(r"(GMT|UTC)(?=[+-]\d)|\(.*\)", " ", text)
    try:
        # The parser fills in a missing day or year from its default: two defaults show that up.
        one, other = (
            parser.parse(text, default=datetime(n + 2000, n, n), dayfirst=day_first, tzinfos=zone)
            for n in (1, 3)
        )
        return _seconds(one) if one == other else None
    except (ValueError, ArithmeticError):
        return None


def _seconds(moment: datetime) -> float | None:
    seconds = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    return seconds if 0 <= seconds < YEAR_2200 else None
