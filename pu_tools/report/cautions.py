"""What the reader must know before any number, the gravest first."""

from pu_lib import Shortlist
from pu_lib.discover.pu_classifier import FEW_POSITIVES

from .run import Run
from .wording import as_given, counted, number, percent

_MOST = 0.5  # of the rows: a longer list saves less work than it leaves


def cautions(run: Run) -> list[str]:
    return [
        *about_the_model(run.result),
        *_about_the_list(run),
        *_about_the_count(run),
        *run.warnings,
    ]


def about_the_model(result: Shortlist) -> list[str]:
    lines, known = [], int(result.known.sum())
    if result.weak:
        lines.append(
            "The columns tell almost nothing: the known positives look much like the other rows, "
            "so the ranking is little better than chance. Add columns that tell them apart."
        )
    if known < FEW_POSITIVES:
        lines.append(
            f"There are only {known} known positives, too few to rely on. "
            "The ranking may change a lot when more are labelled."
        )
    return lines


def _about_the_list(run: Run) -> list[str]:
    goal, k, ranked = run.result.goal, run.listing.k, run.listing.ranked
    if not len(ranked):
        return []
    if not k:
        cause = "no row is likely enough to be worth following up"
        if goal.gain and goal.cost:
            cause = "no row is likely enough to repay its cost"
        return [
            f"The list is empty: {cause}. That does not show that there is nothing to find. "
            "--top N lists the N likeliest rows anyway."
        ]
    if goal.top is None and k > _MOST * len(ranked):
        text = f"The list holds {percent(k / len(ranked))} of the rows, so it saves little work."
        if run.at_best:
            text += (
                " Either most rows are positives or the columns tell little, "
                "and only checks can say."
            )
        return [f"{text} --top N lists only the N likeliest."]
    return []


def _about_the_count(run: Run) -> list[str]:
    result, lines = run.result, []
    if result.typical is False:
        lines.append(
            "The known positives were not typical: those that the checks found look different. "
            "The count allows for that, but the ranking may miss other kinds of positives."
        )
    prior, ceiling = result.model.prior, result.model.prior_estimate_.high
    if result.basis == "given" and prior and prior > ceiling and not result.found:
        lines.append(
            f"The given prior of {as_given(prior)} is more than the table allows for positives like "
            f"the known ones (at most {ceiling:.2g}). Either it is too high, or many positives are "
            "of another kind. In both cases the list will do worse than it promises."
        )
    if unanswered := int(result.unanswered.sum()):
        drawn = counted(unanswered + result.checked, "row")
        effect = "That widens the count's interval." if result.checked else "So there is no count."
        lines.append(
            f"Of the {drawn} drawn for checking, {number(unanswered)} "
            f"{'has' if unanswered == 1 else 'have'} no answer. {effect}"
        )
    return lines
