"""`pu plan`: which learner has the tightest bound, and what to collect next."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from pu_lib.errors import InputError

if TYPE_CHECKING:
    from pu_lib.theory.comparison import BoundComparison

CAVEAT = "This compares upper bounds on the estimation error, not the errors themselves."
_MOST = 10**15


def plan(
    prior: Annotated[float, typer.Option(help="The share of positives among unlabeled rows.")],
    positives: Annotated[int, typer.Option(help="Rows known to be positive.")],
    negatives: Annotated[int, typer.Option(help="Rows known to be negative.")],
    unlabeled: Annotated[int, typer.Option(help="Rows without a label.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Say which of PN, PU and NU learning has the tightest bound, and what to collect next."""
    from pu_lib.theory.comparison import compare_bounds

    for name, count in ("positives", positives), ("negatives", negatives), ("unlabeled", unlabeled):
        if not 1 <= count <= _MOST:
            raise InputError(f"--{name} must be at least 1 and at most {_MOST:.0e}, got {count}.")
    comparison = compare_bounds(prior, positives, negatives, unlabeled)
    if as_json:
        print(json.dumps(asdict(comparison) | {"note": CAVEAT}, indent=2))
    else:
        print(_describe(comparison, unlabeled))


def _describe(comparison: "BoundComparison", unlabeled: int) -> str:
    alphas = {"pn": "", "pu": f"{comparison.alpha_pu:.4f}", "nu": f"{comparison.alpha_nu:.4f}"}
    table = [
        f"  {k.upper()}  {v:8.4f}  {alphas[k]:>8}".rstrip() for k, v in comparison.bounds.items()
    ]
    challenger, needed = (comparison.challenger or "").upper(), comparison.tipping_point
    if needed is None:
        outlook = "No number of unlabeled rows would put PU or NU ahead of PN."
    elif comparison.best == "pn":
        outlook = (
            f"{challenger} would be tighter from {needed:,} unlabeled rows: "
            f"{needed - unlabeled:,} more than you have."
        )
    else:
        outlook = f"{challenger} is tighter than PN from {needed:,} unlabeled rows."
    reason = (
        "they can tip the comparison"
        if needed and comparison.best == "pn"
        else f"row for row, they lower the {comparison.best.upper()} bound most"
    )
    return "\n".join(
        [
            f"{comparison.best.upper()} learning has the tightest bound.",
            f"\n{'bound':>14}{'alpha':>10}",
            *table,
            f"\n{outlook}",
            f"Collect {comparison.collect} rows next: {reason}.",
            CAVEAT,
        ]
    )
