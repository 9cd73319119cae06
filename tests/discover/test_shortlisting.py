"""From a table to a list: what is said without checks, and what checks and follow-ups change."""

import warnings

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import beta
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score

from pu_lib import InputError, WeakEvidenceWarning, count_hidden, shortlist


def sample(known, positive, negative, gap, bias=0, seed=0):
    """Normal classes, ``gap`` apart in the first of five columns. The known positives come first."""
    truth = np.arange(known + positive + negative) < known + positive
    X = np.random.default_rng(seed).normal(size=(len(truth), 5))
    X[:, 0] += gap * truth
    X[:known, 0] += bias
    return X, np.arange(len(truth)) < known, truth


def answers_for(rows, truth):
    return np.where(rows, truth, np.nan)


def checked(result, X, y, truth, n=200, **options):
    chances = np.fmin(result.chances, result.draw_checks(n))
    answers = np.fmin(result.answers, answers_for(chances > 0, truth))
    return shortlist(X, y, answers=answers, chances=chances, **options)


def regret(result, truth):
    """How far the list's F1 is behind the best cut in hindsight."""
    hits = np.r_[0, truth[np.argsort(result.rank)[: result.unlabeled.sum()]].cumsum()]
    f1 = 2 * hits / (np.arange(len(hits)) + hits[-1])
    return f1.max() - f1[result.k]


X, Y, TRUTH = sample(150, 200, 1800, gap=3)


@pytest.fixture(scope="module")
def plain():
    return shortlist(X, Y)


def test_without_checks_the_count_has_no_floor(plain):
    assert (plain.basis, plain.hidden.low, plain.typical, plain.weak) == ("ceiling", 0, None, False)
    assert 150 < plain.hidden.value < 300
    assert plain.hidden.high > 200
    assert regret(plain, TRUTH) < 0.05


def test_recall_and_lift_are_those_of_the_hidden_positives(plain):
    listed = TRUTH[plain.listed]
    hits = 75 * plain.recall.value  # each of the 150 known positives counts as a half
    exact = beta.ppf(0.05, hits, 76 - hits), beta.ppf(0.95, hits + 1, 75 - hits)
    assert plain.recall[1:] == pytest.approx(exact)
    assert plain.recall.value == pytest.approx(listed.sum() / 200, abs=0.1)
    assert plain.lift.value == pytest.approx(listed.mean() / 0.1, rel=0.15)


def test_copies_and_groups_do_not_narrow_the_recall(plain):
    thrice = np.tile(np.arange(len(Y)), 3)
    blurred = X[thrice] + np.random.default_rng(0).normal(0, 0.3, (len(thrice), 5))
    for result in shortlist(X[thrice], Y[thrice]), shortlist(blurred, Y[thrice], groups=thrice):
        assert np.ptp(result.recall) > 0.8 * np.ptp(plain.recall)


def test_the_rank_agrees_with_the_list(plain):
    assert np.isnan(plain.rank[Y]).all()
    assert sorted(plain.rank[~Y]) == list(range(1, 2001))
    assert (plain.listed == (plain.rank <= plain.k)).all()
    assert (np.diff(plain.probability[~Y][np.argsort(plain.rank[~Y])]) <= 0).all()


def test_a_budget_and_a_profit_also_apply_to_new_rows():
    new, _, truth = sample(0, 100, 900, gap=3, seed=1)
    budget = shortlist(X, Y, top=40)
    assert budget.listed.sum() == budget.apply(new).k == 40
    assert truth[budget.apply(new).selected].mean() > 0.9

    money = shortlist(X, Y, gain=10, cost=2)
    assert (money.listed == (money.probability > 0.2) & ~Y).all()
    applied = money.apply(new)
    assert (applied.selected == (applied.probability > 0.2)).all()
    assert applied.utility == pytest.approx(np.sum(10 * truth[applied.selected] - 2), rel=0.4)


def test_rows_that_nobody_could_label_are_likelier(plain):
    new, _, _ = sample(0, 350, 1800, gap=3, seed=1)
    assert plain.probability_of(new, "all").sum() == pytest.approx(
        150 + plain.hidden.value, rel=0.1
    )


def test_your_own_estimator_scores_the_rows():
    result = shortlist(X, Y, estimator=LogisticRegression())
    assert isinstance(result.model.estimator, LogisticRegression)
    assert regret(result, TRUTH) < 0.05


def test_a_given_prior_fixes_the_count_whatever_is_found():
    result = shortlist(X, Y, 0.1, answers=answers_for(np.arange(len(Y)) < 200, TRUTH))
    assert (result.basis, result.hidden, result.found) == ("given", (200, 200, 200), 50)
    assert result.probability[result.unlabeled].sum() == pytest.approx(150)


def test_weak_features_give_no_long_list_with_a_fine_score():
    X, y, truth = sample(500, 225, 4275, gap=0.2)
    with warnings.catch_warnings(action="ignore", category=WeakEvidenceWarning):
        result = shortlist(X, y)
        after = checked(result, X, y, truth)
    assert result.weak
    assert result.k <= 450
    assert result.utility < 0.25
    assert result.hidden.low == 0
    assert after.hidden.low < 225 < after.hidden.high
    assert after.utility < 0.2


def test_a_table_that_really_is_mostly_positive_is_not_called_weak():
    X, y, truth = sample(200, 700, 300, gap=3)
    result = shortlist(X, y)
    assert not result.weak
    assert regret(result, truth) < 0.03


def test_where_no_row_is_sure_the_count_is_only_a_ceiling_until_checked():
    """As with insurance claims: even the riskiest rows are mostly negative."""
    rng = np.random.default_rng(0)
    X = rng.integers(0, 4, (6000, 8)).astype(float)
    truth = rng.random(6000) < expit(0.4 * X[:, 0] + 0.3 * X[:, 1] - 3.9)
    y = truth & (rng.random(6000) < 0.25)
    with warnings.catch_warnings(action="ignore", category=WeakEvidenceWarning):
        result = shortlist(X, y)
        after = checked(result, X, y, truth)
    assert (result.basis, result.hidden.low) == ("ceiling", 0)
    assert result.k < 3000
    assert after.hidden.high < result.hidden.value
    draws = (result.draw_checks(200, seed) for seed in range(100))
    counts = [count_hidden(np.where(drawn > 0, truth, np.nan), drawn) for drawn in draws]
    assert np.mean([low < truth[~y].sum() < high for _, low, high in counts]) > 0.8
    assert after.expected("precision") == pytest.approx(truth[after.listed].mean(), abs=0.07)


def test_checks_expose_and_repair_obvious_labels():
    X, y, truth = sample(300, 900, 2100, gap=3, bias=1)
    before = shortlist(X, y)
    assert before.hidden.low == 0
    assert regret(before, truth) > 0.1

    after = checked(before, X, y, truth)
    assert (after.basis, after.checked, after.typical) == ("checked", 200, False)
    assert after.hidden == count_hidden(after.answers, after.chances)
    draws = [before.draw_checks(200, seed) for seed in range(100)]
    counts = [count_hidden(answers_for(chances > 0, truth), chances) for chances in draws]
    assert sum(low < 900 < high for _, low, high in counts) >= 85
    assert after.probability[~y].sum() == pytest.approx(after.hidden.value)
    assert regret(after, truth) < 0.02
    assert after.expected("precision") == pytest.approx(truth[after.listed].mean(), abs=0.07)
    new, _, _ = sample(0, 900, 2100, gap=3, seed=1)
    assert after.apply(new).probability.sum() == pytest.approx(900, rel=0.15)


def test_checks_override_a_wrong_prior_and_find_typical_labels_typical(plain):
    result = checked(plain, X, Y, TRUTH, 400, prior=0.6)
    assert (result.basis, result.typical) == ("checked", True)
    assert result.found + result.probability[result.unlabeled].sum() == pytest.approx(200, rel=0.2)


def test_following_the_list_up_does_not_empty_it(plain):
    result = shortlist(X, Y, answers=answers_for(plain.rank <= 100, TRUTH))
    assert result.basis == "ceiling"
    assert result.hidden.low == result.found == TRUTH[plain.rank <= 100].sum()
    assert result.hidden.value == pytest.approx(plain.hidden.value, rel=0.1)
    assert not result.listed[plain.rank <= 100].any()
    assert regret(result, TRUTH) < 0.05


def test_follow_ups_teach_the_model_a_kind_that_was_not_known():
    X, y, truth = sample(100, 200, 1800, gap=3)
    X[200:300, :2] += -3, 4
    answers = answers_for((np.arange(len(y)) % 3 == 0) & (X[:, 1] > 2) & ~y, truth)
    before, after = shortlist(X, y), shortlist(X, y, answers=answers)
    still_open = after.unlabeled
    old, new = (
        average_precision_score(truth[still_open], result.probability[still_open])
        for result in (before, after)
    )
    assert new > old + 0.1


def mean_reach(result, margin):
    """Half the interval's width as a share of the count, after the checks that it asks for."""
    draws = (result.draw_checks(result.checks_needed(margin), seed) for seed in range(20))
    sheets = (np.fmin(result.chances, chances)[~Y] for chances in draws)
    counts = [count_hidden(answers_for(sheet > 0, TRUTH[~Y]), sheet) for sheet in sheets]
    return np.ptp(counts, axis=1).mean() / 2 / result.hidden.value


def test_each_round_narrows_the_count_about_as_far_as_was_asked(plain):
    assert mean_reach(plain, 0.25) == pytest.approx(0.25, rel=0.25)
    first = checked(plain, X, Y, TRUTH, 150)
    assert mean_reach(first, 0.15) == pytest.approx(0.15, rel=0.4)
    second = checked(first, X, Y, TRUTH, 300)
    assert second.checked == 450
    assert second.checks_needed(0.3) == 0


def test_sorting_the_sheet_changes_nothing(plain):
    result = checked(plain, X, Y, TRUTH)
    order = np.argsort(result.chances)
    again = shortlist(
        X[order], Y[order], answers=result.answers[order], chances=result.chances[order]
    )
    assert again.hidden == pytest.approx(result.hidden)
    assert again.probability == pytest.approx(result.probability[order], abs=1e-5)


def test_an_untouched_sheet_is_only_reported(plain):
    chances = plain.draw_checks(50)
    result = shortlist(X, Y, chances=chances)
    assert (result.basis, result.hidden) == ("ceiling", plain.hidden)
    assert (result.unanswered == (chances > 0)).all()
    assert not (result.draw_checks(5000) > 0)[chances > 0].any()


def test_checking_every_row_leaves_nothing_to_list(plain):
    result = checked(plain, X, Y, TRUTH, 5000)
    assert (result.hidden, result.k, result.utility) == ((200, 200, 200), 0, 0)
    assert (result.selected == TRUTH).all()
    assert result.checks_needed() == 0
    with pytest.raises(InputError, match="already"):
        result.draw_checks(1)


def test_a_sheet_that_no_longer_fits_the_table_is_refused(plain):
    chances = plain.draw_checks(50)
    answers, row = answers_for(chances > 0, TRUTH), np.nanargmin(chances)
    at_row = np.arange(len(Y)) == row
    with pytest.raises(InputError, match=f"Row {row} of chances .* now has a label"):
        shortlist(X, Y | at_row, chances=chances)
    with pytest.raises(InputError, match="but 2,000 are unlabeled"):
        shortlist(X, Y, answers=answers, chances=np.where(at_row, np.nan, chances))
    with pytest.raises(InputError, match=r"Row 0 of answers .* known positive"):
        shortlist(X, Y, answers=np.zeros(len(Y)))
    with pytest.raises(InputError, match=f"Row {row} of answers .* known negative"):
        shortlist(X, Y, answers=np.ones(len(Y)), known_negative=at_row)
