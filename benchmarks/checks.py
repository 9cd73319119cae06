"""The count and the list, before and after random checks, beside a plain sample and ppi-python."""

import warnings
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from ppi_py import ppi_mean_ci
from scipy.stats import binomtest, gmean
from threadpoolctl import threadpool_limits

from pu_lib import Shortlist, count_hidden, shortlist

from . import tables
from .measure import markdown, with_error
from .tables import DEVELOPMENT, LABELLINGS, UNTUNED

CHECKS, DRAWS, SAMPLES = 200, 3, 100  # SAMPLES sets of checks for each draw of the known positives
OURS, PLAIN = "Ours", "A plain sample"
Row = dict[str, Any]


def _ppi(eta: np.ndarray, rows: np.ndarray, answers: np.ndarray, weights: Any) -> np.ndarray:
    """PPI++, which tunes how far it trusts the probabilities. Its interval is symmetric."""
    low, high = np.ravel(ppi_mean_ci(answers, eta[rows], eta, alpha=0.1, w=weights))
    return len(eta) * np.array([(low + high) / 2, low, high])


def _counts(result: Shortlist, truth: np.ndarray, draw: int) -> Iterator[Row]:
    eta, truth = result.probability[result.unlabeled], truth[result.unlabeled].astype(float)
    rng, hidden = np.random.default_rng(draw), truth.sum()
    one_check = len(truth) * truth.var(ddof=1)  # a plain n have the variance one_check (N/n − 1)
    for _ in range(SAMPLES):
        chances = result.draw_checks(CHECKS, rng)[result.unlabeled]
        drawn, plain = np.flatnonzero(chances > 0), rng.choice(len(truth), CHECKS, replace=False)
        wilson = binomtest(int(truth[plain].sum()), CHECKS).proportion_ci(0.9, "wilson")
        estimates = {
            OURS: count_hidden(np.where(chances > 0, truth, np.nan), chances),
            PLAIN: len(truth) * np.array([truth[plain].mean(), *wilson]),
            "ppi-python": _ppi(eta, plain, truth[plain], None),
            "ppi-python, on our rows": _ppi(eta, drawn, truth[drawn], 1 / chances[drawn]),
        }
        for method, (value, low, high) in estimates.items():
            yield {
                "method": method,
                "size": len(truth),
                "error": (value - hidden) ** 2 / one_check,
                "covered": low <= hidden <= high,
                "width": (high - low) / hidden,
            }


def _list(result: Shortlist, truth: np.ndarray) -> Row:
    """Judged on the rows that it was chosen from, so a checked row earns nothing."""
    ranked = truth[result.unlabeled][np.argsort(result.rank[result.unlabeled])]
    hits = np.r_[0, ranked.cumsum()]
    f1 = 2 * hits / np.maximum(np.arange(len(hits)) + hits[-1], 1)
    hidden, recall = truth[~result.known].sum(), result.recall
    return {
        "basis": result.basis,
        "regret": f1.max() - f1[result.k],
        "promise": abs(result.expected("precision") - hits[result.k] / max(result.k, 1)),
        "recall holds": recall.low <= hits[result.k] / max(hits[-1], 1) <= recall.high,
        "count holds": hidden <= result.hidden.high,
        "factor": result.hidden.value / hidden,
        "typical": result.typical,
    }


def _one_draw(name: str, labelling: str, draw: int) -> tuple[list[Row], list[Row]]:
    (table, truth), y = tables.load(name), tables.labelled(name, labelling, draw)
    before = shortlist(table, y)
    chances = before.draw_checks(CHECKS, draw)
    after = shortlist(table, y, answers=np.where(chances > 0, truth, np.nan), chances=chances)
    return list(_counts(before, truth, draw)), [_list(before, truth), _list(after, truth)]


@cache
def _results() -> tuple[pd.DataFrame, pd.DataFrame]:
    counts, lists = [], []
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for name, labelling, draw in product(UNTUNED | DEVELOPMENT, LABELLINGS, range(DRAWS)):
            kind = "untuned" if name in UNTUNED else "development"
            case = {"Tables": kind, "Labels": labelling, "Table": name}
            its_counts, its_lists = _one_draw(name, labelling, draw)
            counts += [case | row for row in its_counts]
            lists += [case | row for row in its_lists]
    return pd.DataFrame(counts), pd.DataFrame(lists)


def _by_table() -> pd.DataFrame:
    """With ``worth``: the size of a plain sample with the same mean squared error, over CHECKS."""
    means = _results()[0].groupby(["Tables", "Labels", "method", "Table"], sort=False).mean()
    return means.assign(worth=means["size"] / (means["error"] + 1) / CHECKS).reset_index()


def _cases(results: pd.DataFrame) -> Iterator[tuple[Row, pd.DataFrame]]:
    for (kind, labelling), rows in results.groupby(["Tables", "Labels"], sort=False):
        yield {"Tables": kind, "Labels": labelling}, rows


def _so_many(marks: pd.Series) -> str:
    return f"{marks.sum()} of {len(marks)}"


def ceiling() -> str:
    rows = []
    for case, lists in _cases(_results()[1].query("basis == 'ceiling'")):
        factor = "{1:.2f} ({0:.2f} to {2:.2f})".format(*lists["factor"].quantile([0.25, 0.5, 0.75]))
        rows.append(
            case
            | {"Ceiling over the truth": factor}
            | {"Its upper limit holds": _so_many(lists["count holds"])}
            | {"The recall's interval holds": _so_many(lists["recall holds"])}
        )
    return markdown(rows)


def rivals() -> str:
    rows = []
    for case, results in _cases(_by_table()):
        plain = results.loc[results["method"] == PLAIN, "width"].to_numpy()
        for method, own in results.query("method != @PLAIN").groupby("method", sort=False):
            rows.append(
                case
                | {
                    "Method": method,
                    "Worth": f"{gmean(own['worth']):.1f}× ({own['worth'].min():.1f})",
                    "Coverage": f"{own['covered'].mean():.0%} ({own['covered'].min():.0%})",
                    "Width": f"{gmean(own['width'] / plain):.2f}",
                }
            )
    return markdown(rows)


def lists() -> str:
    rows = []
    for case, results in _cases(_results()[1]):
        for basis, own in results.groupby("basis", sort=False):
            verdicts = " / ".join(
                str(sum(v is w for v in own["typical"])) for w in (True, None, False)
            )
            rows.append(
                case
                | {
                    "Checks": CHECKS if basis == "checked" else 0,
                    "F1 behind the best cut": with_error(own["regret"], 3),
                    "Promised precision is off by": with_error(own["promise"], 3),
                    "Typical: yes / open / no": verdicts if basis == "checked" else "",
                }
            )
    return markdown(rows)
