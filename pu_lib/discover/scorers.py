"""The classifiers that tell P from U. Their mistakes differ, so their blend beats each one.

benchmarks/constants.py tries the numbers here higher and lower, and leaves out each scorer. The
trees are as many, and their bins as fine, as the time allows.
"""

from typing import Any

from lightgbm import LGBMClassifier
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import RidgeClassifier
from sklearn.utils import get_tags

from ..errors import InputError
from .committee import Scorer
from .kernel_ridge import MaternRidge
from .lasso import Lasso
from .trees import Trees


def _ridge(alpha: float) -> RidgeClassifier:
    return RidgeClassifier(alpha, class_weight="balanced")


def _boosting(**settings: Any) -> LGBMClassifier:
    return LGBMClassifier(
        reg_lambda=5.0,
        colsample_bytree=0.8,
        is_unbalance=True,
        force_col_wise=True,  # LightGBM would otherwise choose by timing, and results could vary
        n_jobs=1,  # on bags this small, threads cost more than they save
        verbose=-1,
        **settings,
    )


# Random thresholds make the bags' mean smooth. The best ones find a class that has sharp edges.
_SMOOTH = _boosting(
    extra_trees=True, n_estimators=80, num_leaves=16, min_child_samples=5, max_bin=63
)
_SHARP = _boosting(
    learning_rate=0.15, n_estimators=30, num_leaves=6, min_child_samples=10, max_bin=127
)
FIRST_ROUND = {
    "linear": Scorer(_ridge(800.0), "dense"),
    "lasso": Scorer(Lasso(z=3.0), "telling"),
    "words": Scorer(_ridge(1.3), "words"),
    "codes": Scorer(_ridge(8.0), "codes"),
    "kernel": Scorer(MaternRidge(lam=1e-3), "narrow"),
    "smooth boosting": Scorer(_SMOOTH, "narrow"),
    "sharp boosting": Scorer(_SHARP, "narrow"),
    "forest": Scorer(Trees(count=25, splitter="best", leaf=3, share=0.6), "narrow"),
}
# Relabelled rows are less noisy, so these fit more closely. The hidden positives now count, so the
# labelled ones need less weight.
SECOND_ROUND = {
    "kernel, relabelled": Scorer(MaternRidge(lam=3e-4, balance=0.5), "narrow"),
    "trees, relabelled": Scorer(
        Trees(count=20, splitter="random", leaf=2, share=1.0, balance=0.5), "narrow"
    ),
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
