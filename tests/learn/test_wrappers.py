"""A PU model inside any wrapper is treated as the PU model that it is, or refused."""

import logging

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import BaggingClassifier, StackingClassifier, VotingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from pu_lib import (
    ElkanNotoClassifier,
    InputError,
    MetricClassifier,
    PUClassifier,
    RampClassifier,
    draw_samples,
    population_threshold,
    pu_score,
    pu_scorer,
)

DATA = draw_samples("twonorm", 0.3, 80, 1, 300)
X, Y = DATA.training_set("pu")
WORDS = np.where(Y, "known", "unknown")  # the positive label sorts first


class Own(ClassifierMixin, BaseEstimator):
    """A user's wrapper: the model is no parameter of it, and is kept in a closure."""

    def __init__(self, make, power=1):
        self.make = make
        self.power = power

    def fit(self, X, y):
        model = self.make().fit(X, y)
        self.classes_, self._parts = model.classes_, {"model": [lambda: model]}
        return self

    def predict_proba(self, X):
        proba = self._parts["model"][0]().predict_proba(X)
        proba **= self.power
        return proba

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


def own(model, power=1):
    kind, parameters = type(model), model.get_params()
    return Own(lambda: kind(**parameters), power)


FAITHFUL = {
    "search": lambda model, y: GridSearchCV(model, {}, cv=2),
    "pipeline": lambda model, y: make_pipeline(FunctionTransformer(), model),
    "nested": lambda model, y: GridSearchCV(
        make_pipeline(MetricClassifier(model)), {}, cv=2, scoring=pu_scorer()
    ),
    "frozen": lambda model, y: FrozenEstimator(model.fit(X, y)),
    "own": lambda model, y: own(model),
}
ALTERING = {
    "calibrated": lambda model: CalibratedClassifierCV(model, cv=2),
    "calibrated ramp": lambda model: CalibratedClassifierCV(RampClassifier(prior=0.3), cv=2),
    "bagging": lambda model: BaggingClassifier(model, 2, random_state=0),
    "voting": lambda model: VotingClassifier(
        [("pu", model), ("naive", LogisticRegression())], voting="soft"
    ),
    "stacking": lambda model: StackingClassifier([("pu", model)], LogisticRegression(), cv=2),
    "own": lambda model: own(model, power=2),
}


@pytest.mark.parametrize("wrap", FAITHFUL.values(), ids=FAITHFUL)
@pytest.mark.parametrize(("y", "positive"), [(Y, None), (WORDS, "known")], ids=["numbers", "text"])
def test_a_wrapper_that_passes_on_the_probabilities_changes_nothing(wrap, y, positive):
    model = ElkanNotoClassifier(pos_label=positive)
    plain = MetricClassifier(model).fit(X, y)
    wrapped = MetricClassifier(wrap(clone(model), y)).fit(X, y)
    assert wrapped.threshold_ == plain.threshold_
    assert (wrapped.predict(X) == plain.predict(X)).all()
    for metric in "f1", "auc":
        assert pu_scorer(metric)(wrapped, X, y) == pu_scorer(metric)(plain, X, y) > 0.7
    with pytest.raises(InputError, match="Unlabeled rows are not negatives"):
        wrapped.score(X, y)


def test_a_searched_model_still_finds_the_hidden_positives():
    search = GridSearchCV(
        PUClassifier(), {"prior": [0.02, 0.3]}, scoring=pu_scorer("f1", 0.3), cv=2
    )
    tuned = MetricClassifier(search).fit(X, Y)
    true_f1 = f1_score(DATA.hidden == 1, tuned.predict(DATA.unlabeled))
    assert true_f1 > 0.85
    assert tuned.threshold_ == MetricClassifier(PUClassifier(0.3)).fit(X, Y).threshold_
    assert pu_scorer("f1")(tuned, X, Y) == pu_score(Y, tuned.predict(X), "f1", 0.3)


@pytest.mark.parametrize("wrap", ALTERING.values(), ids=ALTERING)
@pytest.mark.parametrize("rule", ["population", "etu"])
def test_a_wrapper_that_alters_the_probabilities_is_refused(wrap, rule):
    with pytest.raises(InputError, match="holds a PU model"):
        MetricClassifier(wrap(ElkanNotoClassifier()), rule=rule).fit(X, Y)


@pytest.mark.parametrize("wrap", ALTERING.values(), ids=ALTERING)
def test_the_scorer_judges_any_wrapper_by_its_predictions(wrap):
    fit = wrap(ElkanNotoClassifier()).fit(X, Y)
    assert pu_scorer("f1", 0.3)(fit, X, Y) == pu_score(Y, fit.predict(X), "f1", 0.3)


def test_the_scorer_finds_the_prior_and_the_label_inside_an_ensemble():
    members = RampClassifier(prior=0.3, lam=1, pos_label=0)  # bagging numbers the sorted labels
    fit = BaggingClassifier(members, 3, random_state=0).fit(X, WORDS)
    expected = pu_score(WORDS, fit.predict(X), "f1", 0.3, "known")
    assert pu_scorer("f1")(fit, X, WORDS) == expected > 0.7


def test_the_scorer_does_not_guess():
    bagged = BaggingClassifier(ElkanNotoClassifier(), 2, random_state=0).fit(X, Y)
    with pytest.raises(InputError, match="several priors"):
        pu_scorer()(bagged, X, Y)
    naive = LogisticRegression().fit(X, WORDS)
    with pytest.raises(InputError, match="no prior"):
        pu_scorer()(naive, X, WORDS)
    expected = pu_score(Y, naive.predict(X) == "known", "f1", 0.3)
    assert pu_scorer("f1", 0.3, "known")(naive, X, WORDS) == expected
    with pytest.raises(InputError, match="NU or PNU"):
        pu_scorer()(RampClassifier("nu", 0.3).fit(X, Y), X, Y)


@pytest.mark.parametrize(
    "model",
    [
        MetricClassifier(LogisticRegression()),
        RampClassifier("pn", 0.3),
        BaggingClassifier(RampClassifier(prior=0.3), 2, random_state=0),
    ],
)
def test_the_scorer_does_not_take_the_last_word_for_the_positives(model):
    with pytest.raises(InputError, match="set pos_label"):
        pu_scorer("f1", 0.3)(model.fit(X, WORDS), X, WORDS)


def test_auc_is_the_whole_curve_however_it_is_spelt():
    fit = ElkanNotoClassifier().fit(X, Y)
    expected = pu_score(Y, fit.predict_proba(X)[:, 1], "auc", fit.prior_)
    assert pu_scorer("AUC")(fit, X, Y) == expected != pu_scorer("am")(fit, X, Y)


def test_ordinary_models_are_not_taken_for_pu_models():
    logger = logging.Logger("shared")
    logger.last_model = ElkanNotoClassifier()
    make = lambda: logger and LogisticRegression()  # noqa: E731
    expected = MetricClassifier(LogisticRegression()).fit(X, Y).threshold_
    assert MetricClassifier(Own(make)).fit(X, Y).threshold_ == expected
    supervised = MetricClassifier(CalibratedClassifierCV(RampClassifier("pn", 0.3), cv=2))
    assert supervised.fit(X, Y).score(X, Y) == pytest.approx(f1_score(Y, supervised.predict(X)))


@pytest.mark.parametrize(("population", "rows"), [("unlabeled", Y == 0), ("all", Y >= 0)])
def test_the_threshold_is_for_the_models_population(population, rows):
    model = ElkanNotoClassifier(population=population)
    expected = population_threshold(model.fit(X, Y).training_proba_[rows, 1])
    assert MetricClassifier(model).fit(X, Y).utility_ == expected.utility


def test_blanks_reach_the_pu_model():
    tuned = MetricClassifier(ElkanNotoClassifier(pos_label="yes")).fit(X, np.where(Y, "yes", None))
    expected = MetricClassifier(ElkanNotoClassifier()).fit(X, Y).predict(X)
    assert ((tuned.predict(X) == "yes") == expected).all()


def test_arguments_that_a_pu_model_would_ignore_are_refused():
    with pytest.raises(InputError, match="own pos_label"):
        MetricClassifier(ElkanNotoClassifier(), pos_label=0).fit(X, 1 - Y)
    with pytest.raises(InputError, match="groups"):
        MetricClassifier(ElkanNotoClassifier()).fit(X, Y, groups=np.arange(len(Y)) % 5)
    with pytest.raises(InputError, match="corrected twice"):
        ElkanNotoClassifier(make_pipeline(ElkanNotoClassifier())).fit(X, Y)
