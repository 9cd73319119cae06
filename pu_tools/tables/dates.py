"""Dates and times of day, in their usual spellings."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_MONTH = (
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
# With points, a short year needs its zeros: 1.2.10 is a version.
_YEAR_LAST = r"\d\d?[-/]\d\d?[-/]\d\d(?:\d\d)?|\d\d?\. ?\d\d?\. ?\d{4}|\d\d\.\d\d\.\d\d"
_DAYS = [
    r"\d{4}[-/.]\d\d?[-/.]\d\d?",  # 2024-01-31
    r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])",  # 20240131
    _YEAR_LAST,  # 31.01.2024, 1/31/24
    rf"{_DAY}(?: of)?[-/ ]?{_MONTH}[-/, ]*\d\d(?:\d\d)?",  # 31 Jan 2024
    rf"{_MONTH}[-/ ]{_DAY}[-/, ]+\d\d(?:\d\d)?",  # January 31st, 2024
    rf"\d{{4}}[-/ ]{_MONTH}[-/ ]\d\d?",  # 2024-Jan-31
    rf"(?:19|20)\d\d-(?:0[1-9]|1[0-2])|{_MONTH}[- ]\d{{4}}",  # 2024-01, Jan 2024
]
_WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? "
TIME = (
    r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))? ?(?:(?P<half>[ap])\.?m\.?)?"
    r" ?(?:z|utc|gmt)?(?:(?P<sign>[-+])(?P<zone_hour>\d\d):?(?P<zone_minute>\d\d)?)?(?: ?[a-z]{3,4})?"
)
DATE = rf"(?:{_WEEKDAY})?(?P<day>{'|'.join(_DAYS)})(?:(?:,? (?:at )?|[t:]){TIME})?"
SERIAL = r"[2-5]\d{4}(?:\.\d+)?"  # a spreadsheet's count of days, from 1954 to 2064
_DAY_ZERO = pd.Timestamp("1899-12-30")
_MONTHS, _LONGEST_MONTH = 12, 31


class Order(NamedTuple):
    """What a file's dates such as 01/02/2024 show of the order of their parts."""

    day_first: bool | None  # None if no date shows it
    either_way: str | None  # a date that the order changes
    doubt: str | None  # that no option settles


def order_of(words: pd.Series) -> Order:
    days = _parts(words, DATE)["day"].drop_duplicates()
    days = days[days.str.fullmatch(_YEAR_LAST)]
    parts = _parts(days, r"(?P<first>\d+)\D+(?P<second>\d+)\D+(?P<last>\d+)")
    first, second, last = (_number(parts[name]) for name in parts)
    as_day_first, as_month_first = second <= _MONTHS, first <= _MONTHS
    day_first, month_first = (
        (as_day_first & ~as_month_first).any(),
        (as_month_first & ~as_day_first).any(),
    )
    doubt = None
    if day_first and month_first:
        doubt = "some dates have the day first, and others the month"
    elif (
        day_first
        and last.max() <= _LONGEST_MONTH
        and last.nunique() > max(first.nunique(), _MONTHS)
    ):
        doubt = f"{days.iloc[0]!r} may have the year first; write years with four digits"
    either_way = min(days[as_day_first & as_month_first & (first != second)], default=None)
    return Order(bool(day_first) if day_first or month_first else None, either_way, doubt)


def dates(words: pd.Series, day_first: bool) -> pd.Series:
    """In UTC if they name their offset, and NaT for what is no date."""
    parts = _parts(words, DATE)
    position, days = pd.factorize(parts["day"].fillna(""))  # few, and slow to parse
    midnights = pd.to_datetime(_unmistakable(days, day_first), "coerce", format="mixed")
    moments = midnights.as_unit("us")[position] + pd.to_timedelta(_seconds(parts).fillna(0), "s")
    serials = pd.to_timedelta(_number(words.where(words.str.fullmatch(SERIAL))), "D").dt.round("s")
    return moments.dt.as_unit("us").fillna((_DAY_ZERO + serials).dt.as_unit("us"))


def hours(words: pd.Series) -> pd.Series:
    """Times of day as hours since midnight, and NaN for what is no time."""
    return _seconds(_parts(words, TIME)) / 3600


def _parts(words: pd.Series, pattern: str) -> pd.DataFrame:
    """Like ``str.extract``, but without a loop in Python."""
    matches = pc.extract_regex(pa.array(words), f"^{pattern}$")
    names = [field.name for field in matches.type]
    return pa.table(matches.flatten(), names).to_pandas().set_axis(words.index)


def _unmistakable(days: pd.Index, day_first: bool) -> pd.Index:
    """With the month before the day, and a short year from 1950 to 2049, as spreadsheets read it."""
    swapped = days.str.replace(r"^(\d+)(\D+)(\d+)", r"\3\2\1", regex=True)
    days = days.where(~(days.str.fullmatch(_YEAR_LAST) & day_first), swapped)
    centuries = np.where(days.str.contains(r"[5-9]\d$"), " 19", " 20")
    in_full = days.str[:-2].str.rstrip("-/., ") + centuries + days.str[-2:]
    days = days.where(days.str.contains(r"\d{4}|^$"), in_full)
    return days.str.replace(r"[-./] ?", " ", regex=True)


def _seconds(parts: pd.DataFrame) -> pd.Series:
    hour = _number(parts["hour"])
    hour = hour.mask(parts["half"].isin(["a", "p"]), hour % 12 + 12 * (parts["half"] == "p"))
    offset = 60 * _number(parts["zone_hour"]).fillna(0) + _number(parts["zone_minute"]).fillna(0)
    minutes = 60 * hour + _number(parts["minute"]) - offset.mask(parts["sign"] == "-", -offset)
    return 60 * minutes + _number(parts["second"].str.replace(",", ".")).fillna(0)


def _number(digits: pd.Series) -> pd.Series:
    return digits.mask(digits == "").astype("float64[pyarrow]").astype(float)
