"""Dates and times of day, in their usual spellings."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_MONTH = (
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_YEAR_LAST = (
    r"\d\d?[-/]\d\d?[-/]\d\d(?:\d\d)?|\d\d?\. ?\d\d?\. ?\d{4}|\d\d\.\d\d\.\d\d"  # not 1.2.10
)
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
DATE = rf"(?:{_WEEKDAY})?(?P<day>{'|'.join(_DAYS)})(?:(?:,? (?:at )?|t){TIME})?"
_MONTHS = 12


def either_way(words: pd.Series) -> pd.Series:
    """Which dates change if the day and the month change places."""
    first, second = _leading_pair(words)
    return (first != second) & (first <= _MONTHS) & (second <= _MONTHS)


def evident_orders(words: pd.Series) -> set[bool]:
    """Holds True if some date must have its day first, and False if some must have its month."""
    first, second = _leading_pair(words)
    shown = {True: first > _MONTHS, False: second > _MONTHS}
    possible = (first <= _MONTHS) | (second <= _MONTHS)
    return {day_first for day_first, rows in shown.items() if (rows & possible).any()}


def dates(words: pd.Series, day_first: bool) -> pd.Series:
    """In UTC if they name their offset, and NaT for what is no date."""
    parts = _parts(words, DATE)
    position, days = pd.factorize(parts["day"].fillna(""))  # few, and slow to parse
    swapped = days.str.fullmatch(_YEAR_LAST) & day_first
    days = days.where(~swapped, days.str.replace(r"^(\d+)(\D+)(\d+)", r"\3\2\1", regex=True))
    midnights = pd.to_datetime(
        days.str.replace(r"[./] ?", " ", regex=True), "coerce", format="mixed"
    )
    moments = midnights.as_unit("us")[position] + pd.to_timedelta(_seconds(parts).fillna(0), "s")
    return moments.dt.as_unit("us")


def hours(words: pd.Series) -> pd.Series:
    """Times of day as hours since midnight, and NaN for what is no time."""
    return _seconds(_parts(words, TIME)) / 3600


def _parts(words: pd.Series, pattern: str) -> pd.DataFrame:
    """Like ``str.extract``, but without a loop in Python."""
    matches = pc.extract_regex(pa.array(words), f"^{pattern}$")
    names = [field.name for field in matches.type]
    return pa.table(matches.flatten(), names).to_pandas().set_axis(words.index)


def _leading_pair(words: pd.Series) -> tuple[pd.Series, pd.Series]:
    days = _parts(words, DATE)["day"]
    parts = _parts(days.where(days.str.fullmatch(_YEAR_LAST)), r"(?P<a>\d+)\D+(?P<b>\d+)\D.*")
    return _number(parts["a"]), _number(parts["b"])


def _seconds(parts: pd.DataFrame) -> pd.Series:
    hour = _number(parts["hour"])
    hour = hour.mask(parts["half"].isin(["a", "p"]), hour % 12 + 12 * (parts["half"] == "p"))
    offset = 60 * _number(parts["zone_hour"]).fillna(0) + _number(parts["zone_minute"]).fillna(0)
    minutes = 60 * hour + _number(parts["minute"]) - offset.mask(parts["sign"] == "-", -offset)
    return 60 * minutes + _number(parts["second"].str.replace(",", ".")).fillna(0)


def _number(digits: pd.Series) -> pd.Series:
    return digits.mask(digits == "").astype("float64[pyarrow]").astype(float)
