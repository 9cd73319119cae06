"""The classifiers that tell P from U. Their mistakes differ, so their blend beats each one.

benchmarks/constants.py sets the numbers here, by trying each one higher and lower.
"""

from typing import Any

from lightgbm import LGBMClassifier
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.utils import get_tags

from ..errors import InputError
from .committee import Scorer
from .kernel_ridge import MaternRidge
from .trees import Trees


def _logistic(C: float) -> LogisticRegression:
    return LogisticRegression(C=C, class_weight="balanced", tol=1e-3, max_iter=1000)


_BOOSTING = LGBMClassifier(
    n_estimators=100,
    num_leaves=8,
    extra_trees=True,
    colsample_bytree=0.5,
    min_child_samples=10,
    reg_lambda=5,
    is_unbalance=True,
    max_bin=63,
    force_col_wise=True,
    n_jobs=1,
    verbose=-1,
)
FIRST_ROUND = {
    "linear": Scorer(_logistic(0.03), "dense"),
    "selective": Scorer(_logistic(0.03), "telling"),
    "words": Scorer(_logistic(3), "words"),
    "codes": Scorer(_logistic(0.3), "codes"),
    "kernel": Scorer(MaternRidge(1e-3), "narrow"),
    "boosting": Scorer(_BOOSTING, "narrow"),
    "forest": Scorer(Trees(25, "best", 3, 0.6), "narrow"),
}
# Relabelled rows are less noisy, so these may fit more closely.
SECOND_ROUND = {
    "kernel, relabelled": Scorer(MaternRidge(3e-4), "narrow"),
    "trees, relabelled": Scorer(Trees(20, "random", 2, 1.0), "narrow"),
}


def users_scorer(estimator: Any) -> Scorer:
    """A classifier that encodes columns by itself gets the table as it came."""
    if not any(hasattr(estimator, name) for name in ("predict_proba", "decision_function")):
        raise InputError(
            "estimator must be a scikit-learn classifier with predict_proba or decision_function, "
            f"not {estimator!r}."
        )
    parts = [estimator, *estimator.get_params().values()]
    if any(_reads_tables(part) for part in parts if hasattr(part, "__sklearn_tags__")):
        return Scorer(estimator, "table")
    return Scorer(estimator, "everything" if get_tags(estimator).input_tags.sparse else "dense")


def _reads_tables(step: Any) -> bool:
    takes = get_tags(step).input_tags
    return isinstance(step, ColumnTransformer) or takes.string or takes.categorical
