"""A shortlist in a few sentences."""

from pu_lib.discover.shortlisting import Shortlist


def findings(result: Shortlist) -> list[str]:
    model, n, (hidden, low, high) = result.model, result.unlabeled.sum(), result.hidden
    estimate = f"{hidden:,.0f} (90% interval {low:,.0f} to {high:,.0f})"
    if model.prior is None:
        first = f"about {estimate}, a prior of {model.prior_:.3g}"
    else:
        first = f"{n * model.prior_:,.0f} by the given prior; the data suggest {estimate}"
    lines = [f"Hidden positives among {n:,} unlabeled rows: {first}."]
    lines.append(
        f"Shortlist: {result.k:,} rows, for an expected {result.metric} of {result.utility:.3f}."
    )
    if model.prior is None and 20 * hidden < (result.selected & ~result.unlabeled).sum():
        lines.append(
            "Almost no unlabeled row resembles the most distinctive known positives. If those are "
            "only the obvious cases, the estimate is too low: give --prior instead."
        )
    if result.k:
        precision, recall, f1 = map(result.expected, ("precision", "recall", "f1"))
        lines.append(f"Expected precision {precision:.3f}, recall {recall:.3f}, F1 {f1:.3f}.")
    return [*lines, "All of this assumes that the known positives are typical of the hidden ones."]
