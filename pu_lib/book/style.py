"""What every chapter draws and writes with: one plot style, tables, and quoted numbers."""

import logging
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import HTML, display

from . import CONFIRMATIONS, QUOTES
from .palette import OTHERS

logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)  # "building the font cache"


def use_style() -> None:
    import matplotlib.pyplot as plt

    plt.close(plt.figure())  # start the notebook's backend first, since it sets a style of its own
    plt.rcParams.update(
        {
            "axes.prop_cycle": plt.cycler(color=OTHERS),
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlesize": "medium",
            "figure.constrained_layout.use": True,
            "figure.dpi": 140,
            "figure.facecolor": "white",
            "figure.figsize": (7, 3.2),
            "font.size": 9.5,
            "legend.frameon": False,
            "lines.linewidth": 1.5,
            "lines.markersize": 3.5,
        }
    )
    np.set_printoptions(precision=4, suppress=True, legacy="1.25")


def number(value: Any, digits: int = 3) -> str:
    """Whole numbers in full, and others to a few significant digits."""
    if isinstance(value, str | bool | np.bool_):
        return str(value)
    if value is None or value != value:
        return "–"
    if isinstance(value, Integral) or 1000 <= abs(value) < 1e9:
        return f"{value:,.0f}".replace("-", "−")
    mantissa, _, exponent = f"{value + 0:.{digits}g}".replace("inf", "∞").partition("e")
    power = str(int(exponent or 0)).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return mantissa.replace("-", "−") + (f" × 10{power}" if exponent else "")


def quote(**values: Any) -> None:
    """Offer computed values to the prose, where the build puts each in place of ``{{name}}``."""
    shown = {name: number(value) for name, value in values.items()}
    display({QUOTES: shown, "text/plain": ", ".join(map(" = ".join, shown.items()))}, raw=True)


def confirm(**conditions: Any) -> None:
    """Check the sentences that say what an output shows. Each ends with ``{{name?}}``.

    A false condition fails the build. Under a reader's own parameters it marks the sentence.
    """
    results = {name: bool(holds) for name, holds in conditions.items()}
    failed = ", ".join(name.replace("_", " ") for name, holds in results.items() if not holds)
    message = f"Unlike the text, this run does not show: {failed}." if failed else ""
    display({CONFIRMATIONS: results, "text/plain": message}, raw=True)


def table(rows: Any, digits: int = 3) -> HTML:
    """Show whatever ``pandas.DataFrame`` accepts, without its index."""
    cells = pd.DataFrame(rows).astype(object).map(number, digits=digits)
    return HTML(cells.to_html(index=False, border=0, justify="right"))
