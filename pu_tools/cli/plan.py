"""`pu plan`: which learner to expect to win, how to mix them, and what to collect next."""

import json
import math
import textwrap
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from pu_lib.errors import InputError

if TYPE_CHECKING:
    from pu_lib.theory.comparison import BoundComparison
    from pu_lib.theory.variances import VarianceComparison

BOUNDS_CAVEAT = "This compares upper bounds on the estimation error, not the errors themselves."
VARIANCES_CAVEAT = (
    "This compares variances, not the errors themselves. It assumes that the prior is right, "
    "that the labelled rows are typical, and that every row is equally noisy."
)
_MOST = 10**15


def plan(
    prior: Annotated[float, typer.Option(help="The share of positives among unlabeled rows.")],
    positives: Annotated[int, typer.Option(help="Rows known to be positive.")],
    negatives: Annotated[int, typer.Option(help="Rows known to be negative.")],
    unlabeled: Annotated[int, typer.Option(help="Rows without a label.")],
    positive_price: Annotated[
        float, typer.Option(help="What one more positive costs; inf if there are no more.")
    ] = 1,
    negative_price: Annotated[float, typer.Option(help="The same for a negative.")] = 1,
    unlabeled_price: Annotated[float, typer.Option(help="The same for an unlabeled row.")] = 1,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Say whether to expect PN, PU or NU to win, how to mix them, and what to collect next."""
    from pu_lib.theory.comparison import compare_bounds
    from pu_lib.theory.variances import compare_variances

    for name, count in ("positives", positives), ("negatives", negatives), ("unlabeled", unlabeled):
        if not 1 <= count <= _MOST:
            raise InputError(f"--{name} must be at least 1 and at most {_MOST:.0e}, got {count}.")
    prices = {"positive": positive_price, "negative": negative_price, "unlabeled": unlabeled_price}
    for kind, price in prices.items():
        if not price > 0:
            hint = " If such rows are free, count all that you can get." if price == 0 else ""
            raise InputError(f"--{kind}-price must be above 0, got {price:g}.{hint}")

    bounds = compare_bounds(prior, positives, negatives, unlabeled)
    variances = compare_variances(prior, positives, negatives, unlabeled, prices=prices)
    if as_json:
        by_variance = asdict(variances) | {"note": VARIANCES_CAVEAT}
        answer = asdict(bounds) | {"note": BOUNDS_CAVEAT, "by_variance": by_variance}
        print(json.dumps(answer, indent=2))
    else:
        paragraphs = [
            _verdict(variances),
            _learners(variances, bounds),
            f"By variance, {_outlook(variances, unlabeled)}.\n"
            f"By the bounds, {_outlook(bounds, unlabeled)}.",
            _purchase(variances, prices),
            textwrap.fill(VARIANCES_CAVEAT, 80),
        ]
        print("\n\n".join(paragraphs))


def _verdict(comparison: "VarianceComparison") -> str:
    best, variances = comparison.best, comparison.variances
    saving = 1 - variances["pnu"] / variances[best] if variances[best] else 0
    worth = f"has {saving:.0%} less variance than" if saving >= 0.01 else "adds almost nothing to"
    return (
        f"Of PN, PU and NU learning, expect {best.upper()} to do best.\n"
        f"PNU uses all three samples. At its best mix, {comparison.mix:z.2f}, "
        f"it {worth} {best.upper()}."
    )


def _learners(variances: "VarianceComparison", bounds: "BoundComparison") -> str:
    alphas = {"pu": bounds.alpha_pu, "nu": bounds.alpha_nu}
    lines = [f"{'variance':>16}{'bound':>11}{'alpha':>11}"]
    for risk, variance in variances.variances.items():
        cells = [variance, *(column[risk] for column in (bounds.bounds, alphas) if risk in column)]
        shown = [f"{cell:#.3g}".removesuffix(".").rjust(11) for cell in cells]
        lines.append(f"  {risk.upper():<3}{''.join(shown)}")
    return "\n".join(lines)


def _outlook(comparison: "VarianceComparison | BoundComparison", unlabeled: int) -> str:
    challenger, needed = (comparison.challenger or "").upper(), comparison.tipping_point
    if needed is None:
        return "no number of unlabeled rows would put PU or NU ahead of PN"
    if comparison.best == "pn":
        return (
            f"{challenger} would pass PN at {needed:,} unlabeled rows: "
            f"{needed - unlabeled:,} more than you have"
        )
    return f"{challenger} is ahead of PN from {needed:,} unlabeled row{'s' * (needed > 1)}"


def _purchase(comparison: "VarianceComparison", prices: dict[str, float]) -> str:
    if comparison.gains[comparison.collect] == 0:
        return "PNU gives unlabeled rows no weight here, so more of them would not help."
    lines = [
        f"Collect {comparison.collect} rows next: for their price, they lower PNU's variance most.",
        f"\n{'price':>21}{'gain a row':>13}{'gain / price':>15}",
    ]
    for kind, gain in comparison.gains.items():
        value = f"{100 * gain / prices[kind]:.3g}%" if math.isfinite(prices[kind]) else "-"
        lines.append(f"  {kind:<9}{prices[kind]:>10g}{100 * gain:>12.3g}%{value:>15}")
    return "\n".join(lines)
