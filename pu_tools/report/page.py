"""A shortlist as one self-contained HTML page."""

import io
from importlib.resources import files

import numpy as np

from pu_lib.decide.rules import expected_utility
from pu_lib.discover.shortlisting import Shortlist


def page(result: Shortlist, name: str, sentences: list[str], notes: list[str]) -> str:
    import jinja2

    estimate, n = result.model.prior_estimate_, result.unlabeled.sum()
    priors = sorted({*np.linspace(estimate.low, estimate.high, 5), result.model.prior_})
    cases = [
        {"prior": prior, "hidden": prior * n, "decision": result.under(prior)} for prior in priors
    ]
    source = files(__package__).joinpath("page.html").read_text("utf-8")
    return jinja2.Template(source, autoescape=True).render(
        name=name, findings=sentences, notes=notes, result=result, cases=cases, plots=_plots(result)
    )


def _plots(result: Shortlist) -> list[str]:
    """As SVG, which holds none of the user's text."""
    import matplotlib
    from matplotlib.figure import Figure

    from pu_lib.book.palette import BLACK, GREY, GUIDE, ORANGE

    model, eta = result.model, result.probability[result.unlabeled]
    known = model.training_proba_[result.selected & ~result.unlabeled, model.labels_.positive_index]
    figures = [Figure((7, 2.8), layout="constrained") for _ in range(2)]
    scores, curve = (figure.subplots() for figure in figures)
    bins = np.linspace(0, 1, 26).tolist()
    first, second = (np.full(len(values), 1 / len(values)) for values in (eta, known))
    scores.hist(eta, bins, weights=first, label="unlabeled rows", color=GREY, alpha=0.6)
    scores.hist(known, bins, weights=second, label="known positives", color=ORANGE, histtype="step")
    if result.k:
        scores.axvline(eta[result.selected[result.unlabeled]].min(), label="the cut", **GUIDE)
    scores.set(xlabel="probability of being positive", ylabel="share of the rows")
    scores.legend(frameon=False)

    utility = expected_utility(eta, result.metric, result.method)
    lengths = np.unique(np.linspace(0, min(len(eta), 4 * result.k + 20), 500).astype(int))
    curve.plot(lengths, utility[lengths], color=BLACK)
    curve.plot(result.k, result.utility, "o", color=ORANGE)
    curve.set(xlabel="rows on the shortlist", ylabel="expected metric")

    drawings = []
    for figure in figures:
        figure.axes[0].spines[["top", "right"]].set_visible(False)
        with matplotlib.rc_context({"svg.hashsalt": "pu"}), io.StringIO() as file:
            figure.savefig(
                file, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
            )
            drawings.append("<svg" + file.getvalue().partition("<svg")[2])
    return drawings
