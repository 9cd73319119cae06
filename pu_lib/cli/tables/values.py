"""What a column's cells mean: words, numbers in either decimal convention, or labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .reading import MISSING, Table, listed, normal

_YES = {"1", "true", "t", "yes", "y", "positive", "pos", "p", "x", "+"}
_NO = {
    "0",
    "-1",
    "false",
    "f",
    "no",
    "n",
    "negative",
    "neg",
    "u",
    "unlabeled",
    "unlabelled",
    "unknown",
}
_CURRENCY = r"[$€£¥₹]|\b(?:usd|eur|gbp|chf)\b"


@dataclass(frozen=True)
class Cells:
    """A table, with the options that say how to read it."""

    table: Table
    decimal: str | None = None
    missing: Sequence[str] = ()

    @property
    def blanks(self) -> set[str]:
        return MISSING | set(map(normal, self.missing))

    def words(self, column: int) -> pd.Series:
        """Lower case and trimmed, with NaN for a missing value."""
        text = self.table.cells[column].astype(str).fillna("")
        words = text.str.strip().str.lower()
        if (odd := words.str.contains(r"[^ -~]|  ")).any():
            words[odd] = text[odd].map(normal)
        return words.mask(words.isin(self.blanks))

    def numbers(self, column: int) -> pd.Series:
        """NaN wherever the cell is not a number."""
        cells = self.table.cells[column]
        if cells.dtype.kind in "iuf" and not self.missing:
            return pd.Series(cells.to_numpy(float, na_value=np.nan), cells.index)
        words = self.words(column)
        if self.decimal:
            return _parse(words, self.decimal)
        if mark := _evident_mark(words.dropna().head(2000)):
            return _parse(words, mark)
        point, comma = _parse(words, "."), _parse(words, ",")
        differing = (point != comma) & point.notna() & comma.notna()
        if not differing.any():
            return point.fillna(comma)
        everything = self.table.cells.head(200).astype(str).stack().dropna().str.strip()
        mark = _evident_mark(everything) or ("." if self.table.separator in (",", None) else None)
        if mark is None:
            problem = "may have decimals or thousands; say which with --decimal '.' or ','"
            raise self.table.error(column, differing.idxmax(), problem)
        return point if mark == "." else comma

    def probabilities(self, column: int, needed: np.ndarray) -> np.ndarray:
        values = self.numbers(column)
        if (bad := ~values.between(0, 1) & needed).any():
            raise self.table.error(column, bad.idxmax(), "is not a probability from 0 to 1")
        return values.to_numpy()

    def labels(
        self, column: int, positive: str | None, negative: str | None
    ) -> tuple[np.ndarray, np.ndarray, str]:
        """Which rows are known positives and known negatives, and a sentence on how it read."""
        text = self.table.cells[column].astype(str).fillna("")
        named = [_label(value) for value in (positive, negative) if value is not None]
        blank = self.blanks - set(named)
        labels = text.map({value: _label(value) for value in text.unique()})
        labels = labels.mask(labels.isin(blank), "")
        values = [value for value in labels.value_counts().index if value]
        place = f"{self.table.path}, column {self.table.names[column]!r}"
        if positive is None:
            rest = [value for value in values if value not in _NO and value not in named]
            if len(rest) != 1 or not (rest[0] in _YES or len(values) == 1 + len(named)):
                has = f"the values {listed(values)}" if values else "only blanks"
                raise ValueError(f"{place} has {has}; name the positive one with --positive.")
            positive = rest[0]
        meanings = {_label(positive): "positive"}
        if negative is not None and meanings.setdefault(_label(negative), "negative") != "negative":
            raise ValueError("--positive and --negative name the same value.")
        for value in meanings.keys() - set(labels):
            raise ValueError(f"{place} has no value {value!r}; it has {listed(values) or 'none'}.")
        counts = labels.value_counts()
        shown = [*meanings, *(value for value in counts.index if value not in meanings)]
        parts = [
            f"{repr(value[:40]) if value else 'blank'} as {meanings.get(value, 'unlabeled')} "
            f"({counts[value]:,})"
            for value in shown[:8]
        ] + ["all else as unlabeled"] * (len(shown) > 8)
        meaning = labels.map(meanings).to_numpy()
        sentence = f"Read {self.table.names[column]!r}: {', '.join(parts)}."
        return meaning == "positive", meaning == "negative", sentence


def _label(value: str) -> str:
    """1, +1, 1.0 and 1,00 are one label."""
    word = normal(value).replace("−", "-").removesuffix(".")
    whole, _, zeros = word.replace(",", ".").partition(".")
    return whole.removeprefix("+") if whole[-1:].isdigit() and not zeros.strip("0") else word


def _parse(words: pd.Series, mark: str) -> pd.Series:
    """With ``mark`` before the decimals, and allowing thousands, currencies and percentages."""
    plain = rf"[-+]?(?:\d+[{mark}]?\d*|[{mark}]\d+)(?:e[-+]?\d+)?"
    if (valid := words.str.fullmatch(plain)).sum() == words.count():
        return words.str.replace(",", ".").astype("float64[pyarrow]").astype(float)
    percent = words.str.endswith("%")
    words = (
        words.str.replace(rf"{_CURRENCY}|%$|^'", "", regex=True).str.replace("−", "-").str.strip()
    )
    words = words.str.replace(r"^\((.*)\)$|^(.*\d)-$", r"-\1\2", regex=True).str.replace("- ", "-")
    group = "[{} '’]".format("," if mark == "." else ".")
    grouped = words.str.fullmatch(
        rf"[-+]?[1-9]\d{{0,2}}(?:{group}\d\d)*(?:{group}\d{{3}})+(?:[{mark}]\d*)?"
    )
    valid = grouped | words.str.fullmatch(plain)
    digits = words.where(valid).str.replace(group, "", regex=True).str.replace(",", ".")
    return (digits + np.where(percent & ~digits.str.contains("e"), "e-2", "")).astype(float)


def _evident_mark(words: pd.Series) -> str | None:
    """The decimal mark, if some numbers can be read only one way."""
    words = words.str.lower()
    lead = _parse(words, ".").count() - _parse(words, ",").count()
    return "." if lead > 0 else "," if lead < 0 else None
