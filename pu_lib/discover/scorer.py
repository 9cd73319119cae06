"""Scores that rank rows by how positive they look: kernel ridge regression plus extra trees.

The ridge is smooth and the trees are local, so their mistakes differ. Both give each training row
a score that did not see it, in closed form for the ridge and out of bag for the trees.
"""

from collections.abc import Iterator

import numpy as np
from scipy.stats import rankdata
from sklearn.tree import ExtraTreeRegressor
from sklearn.utils import gen_batches

from ..learn.kernel_map import median_gamma, squared_distances

_GAMMA_FACTORS = (1 / 4, 1, 4, 16)
_LAMS = np.array([1e-1, 3e-2, 1e-2, 3e-3, 1e-3, 3e-4, 1e-4])


class Basis:
    """Matérn-3/2 kernels of several widths, centred on some of the rows (Nyström's method)."""

    def __init__(self, X: np.ndarray, positive: np.ndarray, rng: np.random.RandomState) -> None:
        self.X, self.positive = X, positive
        size = int(np.clip(7 * np.sqrt(len(X)), 300, 500))
        first = rng.permutation(np.flatnonzero(positive))[: size // 2]
        self.centres = X[np.append(first, rng.permutation(np.flatnonzero(~positive)))[:size]]
        self.gamma = median_gamma(squared_distances(self.centres, self.centres))
        self.projections = []
        for kernel in _kernels(self.centres, self.centres, self.gamma):
            values, vectors = np.linalg.eigh(kernel)
            kept = values > 1e-7 * values[-1]
            self.projections.append(vectors[:, kept] / np.sqrt(values[kept]))
        kernels = zip(_kernels(X, self.centres, self.gamma), self.projections, strict=True)
        self.features = [kernel @ projection for kernel, projection in kernels]


def _kernels(X: np.ndarray, centres: np.ndarray, gamma: float) -> Iterator[np.ndarray]:
    distances = np.sqrt(6 * gamma * squared_distances(X, centres))
    for factor in _GAMMA_FACTORS:
        r = np.minimum(distances * np.sqrt(factor), 100)
        yield (1 + r) * np.exp(-r)


class Scorer:
    """Regress a target on the rows of ``basis``, and keep their out-of-sample scores.

    The target is 1 on the positives. On the other rows it is 0, or, if ``target`` is given, their
    probability of being positive. Such soft targets are less noisy, so the fit can be closer.
    """

    def __init__(
        self, basis: Basis, rng: np.random.RandomState, target: np.ndarray | None = None
    ) -> None:
        self.centres, self.gamma, self.soft = basis.centres, basis.gamma, target is not None
        target = basis.positive.astype(float) if target is None else target
        ridge = self._fit_ridge(basis, target)
        forest = self._fit_forest(basis.X, basis.positive, target, rng)
        self.weights = 1 / np.maximum([ridge.std(), forest.std()], 1e-3)
        self.out_of_sample = self.weights @ [ridge, forest]

    def __call__(self, X: np.ndarray) -> np.ndarray:
        ridge, rows = np.full(len(X), self.intercept), X.astype(np.float32, order="C")
        for block in gen_batches(len(X), 64):  # small blocks stay in the processor's cache
            kernels = zip(_kernels(X[block], self.centres, self.gamma), self.coefs, strict=True)
            ridge[block] += sum(kernel @ coef for kernel, coef in kernels)
        forest = sum(tree.predict(rows, check_input=False) for tree in self.trees) / len(self.trees)
        return self.weights @ [ridge, forest]

    def _fit_ridge(self, basis: Basis, target: np.ndarray) -> np.ndarray:
        """Fit every width and penalty, and blend them by how well each does on left-out rows."""
        positive = basis.positive
        balance = max((~positive).sum() / positive.sum(), 1) ** (0.5 if self.soft else 1)
        weight = np.where(positive, balance, 1.0)
        weight /= weight.sum()
        mean = weight @ target
        coefs, intercepts, left_out = [], [], []
        for F in basis.features:
            centre = weight @ F
            weighted = (F - centre) * np.sqrt(weight)[:, None]
            values, vectors = np.linalg.eigh(weighted.T @ weighted)
            Z, shrink = (F - centre) @ vectors, 1 / (values[:, None] + _LAMS)
            solution = (Z.T @ (weight * (target - mean)))[:, None] * shrink
            leverage = weight[:, None] * (Z**2 @ shrink + 1)
            residual = (target - mean)[:, None] - Z @ solution
            left_out.append(target[:, None] - residual / (1 - leverage))
            coefs.append(vectors @ solution)
            intercepts.append(mean - centre @ coefs[-1])
        scores = np.hstack(left_out)
        if self.soft:  # the soft targets were made from the positives, which would flatter the AUC
            merit = -np.log(weight @ (scores - target[:, None]) ** 2 + 1e-12) / 0.05
        else:
            merit = auc(scores, positive) / 0.01
        blend = np.exp(merit - merit.max())
        blend /= blend.sum()
        parts = zip(basis.projections, coefs, blend.reshape(len(coefs), -1), strict=True)
        self.coefs = [projection @ (coef @ share) for projection, coef, share in parts]
        self.intercept = np.hstack(intercepts) @ blend
        return scores @ blend

    def _fit_forest(
        self, X: np.ndarray, positive: np.ndarray, target: np.ndarray, rng: np.random.RandomState
    ) -> np.ndarray:
        """Each tree sees most of the positives and a share of the unlabeled rows."""
        rows = X.astype(np.float32, order="C")
        n_p, n_u = positive.sum(), (~positive).sum()
        most = 0.6 if self.soft else 0.4
        shares = 0.8, min(most, most * 10 * max(n_p, 100) / n_u)
        count = 100 if self.soft or len(X) > 5000 else 250
        # Taking each row's bags from its own shuffle leaves every row out equally often.
        turn = rng.rand(count, len(X)).argsort(axis=0) / count
        bags = turn < np.where(positive, *shares)
        bags = bags[bags.any(axis=1)]
        balance = max(shares[1] * n_u / (shares[0] * n_p), 1) ** (0.5 if self.soft else 1)
        weight = np.where(positive, balance, 1.0)
        self.trees, total = [], np.zeros(len(X))
        for bag in bags:
            tree = ExtraTreeRegressor(
                min_samples_leaf=2 if self.soft else min(5, 1 + len(X) // 20),
                max_features=min(max(2, int(1.2 * np.sqrt(X.shape[1]))), X.shape[1]),
                random_state=rng,
            )
            self.trees.append(tree.fit(rows[bag], target[bag], weight[bag], check_input=False))
            total[~bag] += tree.predict(rows[~bag], check_input=False)
        return total / (~bags).sum(axis=0).clip(1)


def auc(scores: np.ndarray, positive: np.ndarray) -> np.ndarray:
    """The chance that a positive outscores one of the other rows, for each column of scores."""
    mean_rank = rankdata(scores, axis=0)[positive].mean(axis=0)
    return (mean_rank - (positive.sum() + 1) / 2) / (~positive).sum()
