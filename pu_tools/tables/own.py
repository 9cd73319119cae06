"""The columns that the commands add, and how they are recognised when a file comes back."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from pu_lib.discover.stamps import edited

from .table import Table, normal
from .values import Values

RESULTS = "probability", "selected", "rank", "reasons"
SHEET = "chance", "answer"

Family = dict[str, int]  # the positions of columns that share a prefix, by their bare names


@dataclass(frozen=True)
class OwnColumns:
    """One name may be a coincidence, so a column is ours only in the company of its fellows."""

    table: Table
    results: list[Family]  # of `pu predict`
    sheets: list[Family]  # of `pu check`; follow-ups have answers but no chances
    decisions: list[int]  # of `pu decide`, and the probabilities that they rest on

    @property
    def positions(self) -> set[int]:
        families = self.results + self.sheets
        return {j for family in families for j in family.values()}.union(self.decisions)

    @property
    def answers(self) -> list[int]:
        return [sheet["answer"] for sheet in self.sheets if "answer" in sheet]

    @property
    def renewable(self) -> list[str]:
        """The names of the earlier results, which `pu predict` may write again."""
        return [self.table.names[j] for family in self.results for j in family.values()]

    def result_names(self, prefix: str) -> list[str]:
        """Spelled as in the table, if it has them, so that new results replace the old."""
        spelling = {normal(name): name for name in self.renewable}
        return [spelling.get(normal(prefix + bare), prefix + bare) for bare in RESULTS]

    def settled(self, probability: int) -> np.ndarray:
        """The rows that were known when this column was written, since they got no rank."""
        for family in self.results:
            if family.get("probability") == probability and "rank" in family:
                return ~self.table.filled(family["rank"])
        return np.zeros(len(self.table.cells), bool)


def own_columns(table: Table, foreign: Collection[int] = ()) -> OwnColumns:
    """``foreign`` are those that the user has claimed."""
    by_prefix: dict[str, Family] = defaultdict(dict)
    for j, name in enumerate(map(normal, table.names)):
        for bare in (*RESULTS, *SHEET):
            if name.endswith(bare) and j not in foreign:
                by_prefix[name.removesuffix(bare)].setdefault(bare, j)

    results, sheets, decisions = [], [], []
    for family in by_prefix.values():
        result, sheet = ({n: family[n] for n in names if n in family} for names in (RESULTS, SHEET))
        if is_result := len(result) >= len(RESULTS) - 1:  # the user may have deleted one
            results.append(result)
        elif {"probability", "selected"} <= result.keys():
            decisions.append(result["probability"])
        in_company = "answer" in sheet and (is_result or "chance" in sheet)
        has_blanks = not any(table.filled(j).all() for j in sheet.values())
        if (in_company and has_blanks) or _has_stamps(table, sheet):
            sheets.append(sheet)
    if results or decisions:
        decisions += [family["selected"] for family in by_prefix.values() if "selected" in family]
    return OwnColumns(table, results, sheets, decisions)


def ranked_and_selected(table: Table, results: Family) -> tuple[np.ndarray, np.ndarray]:
    """Two masks. No row is in either, if one of the two columns has been deleted."""
    if not {"rank", "selected"} <= results.keys():
        return np.zeros(len(table.cells), bool), np.zeros(len(table.cells), bool)
    selected = Values(table).fractions(results["selected"]).to_numpy() == 1
    return table.filled(results["rank"]), selected


def _has_stamps(table: Table, sheet: Family) -> bool:
    """Our chances can be told by their last digits, even if the answers have been renamed."""
    if "chance" not in sheet:
        return False
    chances = Values(table).fractions(sheet["chance"]).dropna().to_numpy()
    return 2 * edited(chances).sum() < len(chances)
