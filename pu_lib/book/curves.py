"""The paper's kind of figure, for any comparison of learners."""

from collections.abc import Sequence
from itertools import cycle
from math import ceil
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..errors import InputError
from ..experiments.analysis import curves
from ..theory.checks import check_choice
from .palette import LEARNERS, OTHERS

AXES = {
    "prior": "class prior",
    "n_p": "positive rows",
    "n_n": "negative rows",
    "n_u": "unlabeled rows",
}
_MOST_COLUMNS = 3


def plot_comparison(rows: pd.DataFrame, x: str | None = None) -> Figure:
    """Draw each learner's mean test error and its standard error, in a panel for each data set.

    Parameters
    ----------
    rows : DataFrame
        From :func:`compare_learners`, :func:`load_comparison` or :func:`load_results`. Designs
        are never averaged together, so a data set may have only one at each value of ``x``.
    x : {"prior", "n_p", "n_n", "n_u"}, optional
        The horizontal axis. By default, the one that varies. With one design, the learners
        stand side by side.

    Returns
    -------
    matplotlib.figure.Figure
        The figure, to show, change or save.

    Examples
    --------
    >>> from pu_lib import load_results, plot_comparison
    >>> figure = plot_comparison(load_results("figure2").query("dataset in ['banana', 'magic']"))
    >>> [(panel.get_title(), panel.get_xlabel()) for panel in figure.axes]
    [('banana', 'unlabeled rows'), ('magic', 'unlabeled rows')]
    """
    rows = _with_learners(rows)
    x = _axis(rows, x)
    styles, panels = _styles(rows["learner"].unique()), rows.groupby("dataset", sort=False)
    wide, tall = min(len(panels), _MOST_COLUMNS), ceil(len(panels) / _MOST_COLUMNS)
    figure = plt.figure(figsize=(3 + 2 * wide, 1 + 2.2 * tall), layout="constrained")
    handles: dict[str, Any] = {}
    for i, (dataset, own) in enumerate(panels):
        panel = figure.add_subplot(tall, wide, i + 1, title=dataset)
        panel.set_ylabel("" if i % wide else "test error")
        panel.spines[["top", "right"]].set_visible(False)
        handles |= _draw_curves(panel, own, x, styles) if x else _draw_points(panel, own, styles)
    labels = [styles[name]["label"] for name in handles]
    figure.legend(
        handles.values(), labels, loc="outside lower center", ncols=wide + 2, frameon=False
    )
    return figure


def _draw_curves(panel: Axes, rows: pd.DataFrame, x: str, styles: dict[str, Any]) -> dict[str, Any]:
    table = curves(rows, x, by="learner")
    panel.set_xlabel(AXES[x])
    return {
        name: panel.errorbar(table.index, table["mean", name], table["sem", name], **styles[name])
        for name in rows["learner"].unique()
    }


def _draw_points(panel: Axes, rows: pd.DataFrame, styles: dict[str, Any]) -> dict[str, Any]:
    panel.set(xticks=[], xlim=(-1, rows["learner"].nunique()))
    return {
        name: panel.errorbar(i, errors.mean(), errors.sem(), linestyle="", **styles[name])
        for i, (name, errors) in enumerate(rows.groupby("learner", sort=False)["error"])
    }


def _with_learners(rows: Any) -> pd.DataFrame:
    """In the paper's figures, the risk names the learner."""
    if isinstance(rows, pd.DataFrame) and not rows.empty:
        named = rows if "learner" in rows else rows.rename(columns={"risk": "learner"})
        if {"dataset", "learner", "error"} <= set(named):
            return named
    raise InputError("rows must be a table from compare_learners, with at least one row.")


def _axis(rows: pd.DataFrame, x: str | None) -> str | None:
    """The column along which the designs lie, or None if each data set has only one."""
    known = [name for name in AXES if name in rows]

    def varying_within(*groups: str) -> list[str]:
        counts = rows.groupby(list(groups))[known].nunique()
        return [name for name in known if counts[name].max() > 1]

    if x is None:
        varying = varying_within("dataset")
        if len(varying) > 1:
            raise InputError(f"The designs vary in {' and '.join(varying)}. Choose one as x.")
        return varying[0] if varying else None
    if others := varying_within("dataset", check_choice("x", x, known)):
        raise InputError(
            f"At one value of {x}, the designs differ in {' and '.join(others)}. Choose among "
            f'them first, as in rows.query("{others[0]} == {rows[others[0]].iloc[0]}").'
        )
    return x


def _styles(names: Sequence[str]) -> dict[str, dict[str, Any]]:
    """The book's learners look as they do there, and the others take the colours that are left."""
    colors, markers = cycle(OTHERS), cycle("DvPX*<>")
    styles = {}
    for name in names:
        own = LEARNERS.get(name) or {"color": next(colors), "marker": next(markers), "label": name}
        styles[name] = {"markersize": 4, "linewidth": 1.2} | own
    return styles
