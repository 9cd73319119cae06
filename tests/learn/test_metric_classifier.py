import numpy as np
import pytest
from sklearn import config_context
from sklearn.datasets import make_classification, make_multilabel_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, fbeta_score
from sklearn.model_selection import (
    GroupKFold,
    GroupShuffleSplit,
    LeaveOneGroupOut,
    RepeatedStratifiedKFold,
    ShuffleSplit,
    StratifiedGroupKFold,
    StratifiedShuffleSplit,
    TimeSeriesSplit,
)
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import MultiOutputClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC

from pu_lib import InputError, MetricClassifier, best_decision, population_threshold

X, Y = make_classification(400, weights=[0.8], flip_y=0.1, random_state=0)
GROUPS = np.arange(400) % 8
ROWS, LABELS = make_multilabel_classification(400, n_classes=4, n_labels=1, random_state=0)


def test_the_etu_rule_decides_for_the_batch():
    model = MetricClassifier(LogisticRegression(), "f2", "etu").fit(X, Y)
    assert (model.predict(X) == best_decision(model.predict_proba(X)[:, 1], "f2").selected).all()
    assert model.score(X, Y) == pytest.approx(fbeta_score(Y, model.predict(X), beta=2))


def test_the_stored_model_and_threshold_reproduce_the_stored_score():
    model = MetricClassifier(LogisticRegression(), cv=None).fit(X, Y)
    eta, chosen = model.predict_proba(X)[:, 1], model.predict(X)
    assert model.utility_ == pytest.approx(2 * eta @ chosen / (eta.sum() + chosen.sum()))


@pytest.mark.parametrize("rule", ["population", "etu"])
def test_pos_label_picks_the_class_to_find(rule):
    words = np.where(Y, "fraud", "honest")
    named = MetricClassifier(LogisticRegression(), rule=rule, pos_label="fraud").fit(X, words)
    plain = MetricClassifier(LogisticRegression(), rule=rule).fit(X, Y)
    assert ((named.predict(X) == "fraud") == plain.predict(X)).all()


def test_the_wrapped_model_needs_probabilities():
    with pytest.raises(ValueError, match="LinearSVC has no predict_proba"):
        MetricClassifier(LinearSVC()).fit(X, Y)


def pooled_threshold(folds):
    eta, truth = [], []
    for train, test in folds:
        eta.extend(LogisticRegression().fit(X[train], Y[train]).predict_proba(X[test])[:, 1])
        truth.extend(Y[test])
    return population_threshold(eta, "f1", truth).threshold


@pytest.mark.parametrize(
    ("splitter", "groups"),
    [
        (GroupKFold(4), GROUPS),
        (LeaveOneGroupOut(), GROUPS),
        (GroupShuffleSplit(3, random_state=0), GROUPS),
        (ShuffleSplit(3, test_size=0.5, random_state=0), None),
        (RepeatedStratifiedKFold(n_splits=2, n_repeats=2, random_state=0), None),
        (TimeSeriesSplit(3), None),
    ],
)
def test_any_splitter_or_its_folds_choose_the_threshold(splitter, groups):
    expected = pooled_threshold(splitter.split(X, Y, groups))
    as_lists = [(train.tolist(), test.tolist()) for train, test in splitter.split(X, Y, groups)]
    for cv in splitter, as_lists:
        model = MetricClassifier(LogisticRegression(), cv=cv).fit(X, Y, groups=groups)
        assert model.threshold_ == pytest.approx(expected)


@pytest.mark.parametrize(
    ("cv", "groups", "splitter"),
    [
        (0.3, None, StratifiedShuffleSplit(1, test_size=0.3, random_state=0)),
        (4, GROUPS, StratifiedGroupKFold(4, shuffle=True, random_state=0)),
    ],
)
def test_a_number_stands_for_a_splitter(cv, groups, splitter):
    model = MetricClassifier(LogisticRegression(), cv=cv).fit(X, Y, groups=groups)
    assert model.threshold_ == pytest.approx(pooled_threshold(splitter.split(X, Y, groups)))


def test_a_prefit_model_is_kept_and_all_the_rows_are_held_out():
    fitted = LogisticRegression().fit(X[:200], Y[:200])
    model = MetricClassifier(fitted, cv="prefit").fit(X[200:], Y[200:])
    assert model.threshold_ == pooled_threshold([(np.arange(200), np.arange(200, 400))])
    assert model.utility_ == pytest.approx(model.score(X[200:], Y[200:]))
    with pytest.raises(InputError, match="the estimator has"):
        model.fit(X, Y + 1)


@pytest.mark.parametrize(
    ("cv", "groups", "message"),
    [
        (GroupKFold(4), None, "'groups' parameter"),
        (0.3, GROUPS, "would split the groups"),
        (LeaveOneGroupOut(), Y, "only one class"),
        ("five", None, "five"),
    ],
)
def test_folds_that_cannot_work(cv, groups, message):
    with pytest.raises(InputError, match=message):
        MetricClassifier(LogisticRegression(), cv=cv).fit(X, Y, groups=groups)


def test_precomputed_distances_are_split_on_both_axes():
    distances = np.linalg.norm(X[:, None] - X, axis=2)
    given = MetricClassifier(KNeighborsClassifier(metric="precomputed")).fit(distances, Y)
    plain = MetricClassifier(KNeighborsClassifier()).fit(X, Y)
    assert (given.threshold_, given.utility_) == (plain.threshold_, plain.utility_)


@pytest.mark.parametrize("rule", ["population", "etu"])
@pytest.mark.parametrize("wrapper", [OneVsRestClassifier, MultiOutputClassifier])
def test_each_label_gets_its_own_decision(wrapper, rule):
    model = MetricClassifier(LogisticRegression(C=0.001), rule=rule)
    predicted = wrapper(model).fit(ROWS, LABELS).predict(ROWS)
    for label, answers in zip(LABELS.T, predicted.T, strict=True):
        assert (answers == model.fit(ROWS, label).predict(ROWS)).all()
    untuned = wrapper(model.estimator).fit(ROWS, LABELS).predict(ROWS)
    ours, theirs = (f1_score(LABELS, p, average="macro") for p in (predicted, untuned))
    assert ours > theirs + 0.2


@pytest.mark.filterwarnings("ignore:Label")
def test_a_constant_first_label_does_not_move_the_others():
    wrapper = OneVsRestClassifier(MetricClassifier(LogisticRegression(C=0.001)))
    expected = wrapper.fit(ROWS, LABELS).predict(ROWS)
    padded = np.column_stack([np.zeros(400, int), LABELS])
    assert (wrapper.fit(ROWS, padded).predict(ROWS)[:, 1:] == expected).all()


@pytest.mark.parametrize("wrapper", [OneVsRestClassifier, MultiOutputClassifier])
def test_groups_are_routed_to_each_label(wrapper):
    model = MetricClassifier(LogisticRegression(), cv=GroupKFold(4))
    with config_context(enable_metadata_routing=True):
        fitted = wrapper(model).fit(X, np.column_stack([Y, Y]), groups=GROUPS)
    expected = pooled_threshold(GroupKFold(4).split(X, Y, GROUPS))
    assert [each.threshold_ for each in fitted.estimators_] == pytest.approx([expected] * 2)
