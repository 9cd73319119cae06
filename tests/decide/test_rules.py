import pickle
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sk

from pu_lib import InputError, Metric, best_decision, expected_utility, population_threshold
from pu_lib.decide import counts, laplace
from pu_lib.decide.metrics import as_metric

METHODS = ["exact", "second-order", "first-order"]
METRICS = [
    *("f1", "f2", "f0.5", "f1e-6", "f1e6", "jaccard", "accuracy", "am", "gmean", "precision"),
    Metric.f_beta(1, at_zero=0),
    Metric.precision(0.1),
    Metric.linear_fractional((0.1, 2, -0.5, -0.3), (0.2, 0.5, 1, 2)),
    Metric.linear_fractional((0.1, 2, -0.5, -0.3), (0.2, 0.5, 1, 0)),
    Metric.linear_fractional((0, 2, 0.5, 0), (0, 1, 1, 0)),
    Metric.linear_fractional((0, 2, 0.5, 0.3), (0, 0, 1, 1), at_zero=0.7),
    Metric.linear_fractional((0, 1, 0, 0), (0, -4, 2, 3)),  # Tversky, past the fast method
    Metric.linear_fractional((0, 1, 0, 0), (0, 0, 0, 1)),  # recall
    lambda u, v, p: np.minimum(u / p, u / v),
]
edges = st.sampled_from([0.0, 1.0, 0.5, 1e-300, 1e-9, 1 - 1e-9, 1 - 1e-16])
etas = st.lists(st.floats(0, 1) | edges, max_size=7)


def by_enumeration(eta, metric):
    eta, n = np.sort(eta)[::-1], len(eta)
    y = np.array(list(product([0, 1], repeat=n))).reshape(2**n, n)
    tp, k = np.column_stack([np.zeros(len(y)), y.cumsum(axis=1)]), np.arange(n + 1)
    fn = tp[:, -1:] - tp
    values = as_metric(metric).of_counts(tp, k - tp, fn, n - k - fn)
    return np.where(y, eta, 1 - eta).prod(axis=1) @ values


@pytest.mark.parametrize("metric", METRICS)
@given(etas)
def test_exact_equals_enumeration(metric, eta):
    assert expected_utility(eta, metric) == pytest.approx(by_enumeration(eta, metric), abs=1e-12)


@pytest.mark.parametrize(
    ("eta", "metric", "expected"),
    [
        ([0.1, 0.6, 0.4, 0.9], "f1", [0.0216, 0.61884, 0.73356, 0.731274, 0.640907]),
        ([0.9, 0.6, 0.4, 0.1], "jaccard", [0.0216, 0.5016, 0.63, 0.6175, 0.5]),
        ([0.3, 0.2], "f1", [0.56, 0.28, 0.313333]),
        ([0.45] * 3, "F1", [0.166375, 0.330188, 0.47715, 0.562613]),
    ],
)
def test_known_values(eta, metric, expected):
    assert expected_utility(eta, metric) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("metric", ["f1", "f0.1", "f10", "jaccard"])
@pytest.mark.parametrize("shape", [(1, 1), (0.01, 0.01), (0.05, 50), (50, 0.05)])
def test_the_two_exact_methods_agree_on_longer_input(metric, shape):
    eta = np.sort(np.random.default_rng(0).beta(*shape, 1000))[::-1].copy()
    assert laplace.applies(as_metric(metric))
    slow = counts.expected_utility(eta, as_metric(metric))
    assert expected_utility(eta, metric) == pytest.approx(slow, abs=1e-12)


@pytest.mark.parametrize("metric", ["am", "gmean"])
@pytest.mark.parametrize("shape", [(1, 1), (1, 20), (20, 1)])
def test_thinning_the_counts_of_a_smooth_metric_changes_nothing(metric, shape):
    eta = np.random.default_rng(0).beta(*shape, 1500)
    every_count = expected_utility(eta, replace(as_metric(metric), smooth=False))
    assert expected_utility(eta, metric) == pytest.approx(every_count, abs=1e-12)


@pytest.mark.parametrize("metric", ["f1", "jaccard"])
def test_rounding_does_not_build_up_over_a_million_rows(metric):
    eta = np.random.default_rng(0).random(10**6)
    gap = expected_utility(eta, metric) - expected_utility(eta, metric, "second-order")
    assert np.abs(gap[:-10_000]).max() < 1e-11


def test_numerical_derivatives_match_the_formula():
    eta = np.random.default_rng(0).random(50)
    own = expected_utility(eta, lambda u, v, p: u / (v + p - u), "second-order")
    assert own == pytest.approx(expected_utility(eta, "jaccard", "second-order"), abs=1e-9)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("metric", ["f1", "jaccard", "accuracy", "am", "auc", "gmean"])
def test_certain_and_empty_input(metric, method):
    for eta in [], [0] * 5, [1] * 5, [0, 1, 1, 0]:
        decision = best_decision(eta, metric, method)
        assert decision.selected.tolist() == [bool(p) for p in eta]
        assert (decision.k, decision.utility) == (sum(eta), pytest.approx(1))
        best = population_threshold(eta, metric)
        assert (np.array(eta) >= best.threshold).tolist() == decision.selected.tolist()


@given(etas, st.sampled_from(METHODS), st.sampled_from(["f1", "gmean", "precision"]), st.randoms())
def test_row_order_changes_only_which_tied_rows_are_taken(eta, method, metric, random):
    first, shuffled = best_decision(eta, metric, method), random.sample(eta, len(eta))
    second = best_decision(shuffled, metric, method)
    assert (first.k, first.utility) == (second.k, second.utility)
    assert np.isfinite(first.utility)
    assert set(np.flatnonzero(first.selected)) == set(
        np.argsort(-np.array(eta), kind="stable")[: first.k]
    )


def test_ties_go_to_the_shortest_selection_and_the_earliest_rows():
    assert best_decision([0.5] * 9 + [0.8], "accuracy").k == 1
    assert best_decision([0.2, 0.7, 0.7], "precision").selected.tolist() == [False, True, False]


def test_the_value_at_zero_over_zero_can_change_the_optimum():
    assert best_decision([0.3, 0.2]).k == 0
    assert best_decision([0.3, 0.2], Metric.f_beta(at_zero=0)).k == 2


def test_dtypes_and_layouts():
    eta = np.array([0.75, 9, 0.5, 9, 0.125, 9], np.float32)[::2]
    eta.flags.writeable = False
    assert expected_utility(eta).tolist() == expected_utility([0.75, 0.5, 0.125]).tolist()


def test_a_function_of_plain_numbers_works_too():
    own = expected_utility([0.3, 0.2], lambda u, v, p: 2 * u / (v + p) if v + p else 1)
    assert own == pytest.approx(expected_utility([0.3, 0.2]))


@given(st.lists(st.tuples(st.integers(0, 5), st.booleans()), min_size=1, max_size=12))
def test_the_threshold_is_the_best_cut_and_reproduces_its_score(rows):
    scores, y = map(np.array, zip(*rows, strict=True))
    best = population_threshold(scores, "f2", y)

    def f2(threshold):
        return float(
            Metric.f_beta(2)(
                np.mean((scores >= threshold) & y), np.mean(scores >= threshold), y.mean()
            )
        )

    assert best.utility == pytest.approx(f2(best.threshold))
    assert best.utility == pytest.approx(max(map(f2, range(7))))


def test_a_threshold_between_neighbouring_floats():
    scores = np.array([0.5, np.nextafter(0.5, 1)])
    assert (scores >= population_threshold(scores, y=[-1, 1]).threshold).tolist() == [False, True]


def test_metrics_match_scikit_learn():
    truth, guess = np.repeat([1, 0, 1, 0], [2, 1, 2, 4]), np.repeat([1, 1, 0, 0], [2, 1, 2, 4])
    expected = {
        "f2": sk.fbeta_score(truth, guess, beta=2),
        "jaccard": sk.jaccard_score(truth, guess),
        "accuracy": sk.accuracy_score(truth, guess),
        "am": sk.balanced_accuracy_score(truth, guess),
        "auc": sk.roc_auc_score(truth, guess),
        "g-mean": np.sqrt(sk.recall_score(truth, guess, average=None).prod()),
        "precision": sk.precision_score(truth, guess),
    }
    for name, value in expected.items():
        assert pickle.loads(pickle.dumps(as_metric(name)))(2 / 9, 3 / 9, 4 / 9) == pytest.approx(
            value
        )
    assert as_metric("f2").of_counts(2, 1, 2, 0) == pytest.approx(0.5263, abs=1e-4)
    assert as_metric("f1").of_counts(0, [1, 0], 2, [1, 2]).tolist() == [0, 0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: best_decision([0.1, 0.2, np.nan]), "Row 2 .* nan"),
        (lambda: expected_utility([0.1, 1.5]), "Row 1 .* 1.5"),
        (lambda: population_threshold([-0.1]), "Row 0"),
        (lambda: population_threshold([0.1], y=[2]), "Row 0 of y"),
        (lambda: population_threshold([0.1], y=[1, 0]), "y has 2"),
        (lambda: best_decision([[0.1, 0.9]]), "shape"),
        (lambda: best_decision([0.1], "f0"), "beta"),
        (lambda: best_decision([0.1], "recal"), "metric must be"),
        (lambda: best_decision([0.1], method="fast"), "method must be"),
        (lambda: best_decision([0.1], lambda u, v, p: (v - u) * (p - u)), "not monotone"),
        (lambda: best_decision([0.1], lambda u, v, p: u / (v - u)), "infinite"),
        (lambda: best_decision(np.zeros(50_001), "gmean"), "second-order"),
        (lambda: Metric.precision(-0.1), "denominator"),
        (lambda: best_decision(["high", "low"]), "eta must be an array of numbers"),
        (lambda: best_decision([0.1, [0.2, 0.3]]), "eta must be an array of numbers"),
        (lambda: population_threshold([0.1], y=["yes"]), "y must be an array of numbers"),
        (lambda: Metric.linear_fractional((0, 1, 0), (1, 0, 0)), "four finite coefficients"),
        (lambda: Metric.linear_fractional((0, 1, 0), (1, 0, 0, 0)), "coefficients must be"),
        (lambda: Metric.jaccard()([0.1, 0.2], [0.3] * 3, 0.5), "shapes of u, v, p do not match"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()
