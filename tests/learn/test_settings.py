import numpy as np
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV, KFold

from pu_lib import PUClassifier
from pu_lib.learn.settings import set_everywhere


def search(seed=None):
    folds = KFold(3, shuffle=True, random_state=seed)
    return GridSearchCV(RidgeClassifier(), {"alpha": [1, 1e2, 1e4]}, cv=folds, scoring="roc_auc")


def test_a_given_seed_is_replaced_only_on_request():
    model = search(seed=7)
    set_everywhere(model, {"random_state": 1}, overwrite=False)
    assert (model.cv.random_state, model.estimator.random_state) == (7, 1)
    set_everywhere(model, {"random_state": 2}, overwrite=True)
    assert (model.cv.random_state, model.estimator.random_state) == (2, 2)


def test_the_seed_of_a_pu_classifier_reaches_its_estimators_splitter():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 8))
    y = (X[:, 0] + rng.normal(size=400) > 0.5) & (rng.random(400) < 0.5)
    estimator = search()
    first, second = (PUClassifier(estimator=estimator).fit(X, y) for _ in range(2))
    np.testing.assert_array_equal(first.training_proba_, second.training_proba_)
    assert estimator.cv.random_state is None
