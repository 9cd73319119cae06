"""What the search's two savings on long tables add to its test error. Nothing here is timed.

Each is measured alone, since two searches that choose different candidates differ by points.
The first is dropping candidates after one fold, with the same centres on both sides. The second
is having few centres, at the candidate that the exhaustive search chose with those.
"""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from pu_lib import RampClassifier, RampClassifierCV

from .measure import SEED, markdown, with_error
from .ramp import SEARCHES, percent_error, pu_samples

DRAWS_A_SET = {1000: 6, 3000: 8, 10_000: 4}  # by the number of rows
FIRST_DRAW = SEED + 100  # earlier draws led to the number of centres


def cost() -> str:
    rows = []
    for n, n_draws in DRAWS_A_SET.items():
        draws = product(SEARCHES[n], range(FIRST_DRAW, FIRST_DRAW + n_draws))
        errors = pd.DataFrame([_errors(name, n, seed) for name, seed in draws])
        rows.append(
            {
                "Rows": f"{n:,}",
                "Draws": len(errors),
                "Error, %": f"{errors['default'].mean():.1f}",
                "Fewer fits": with_error(errors["default"] - errors["exhaustive"], 2),
                "Fewer centres": with_error(errors["exhaustive"] - errors["exact"], 2),
                "Both": with_error(errors["default"] - errors["exact"], 2),
            }
        )
    return markdown(rows)


def _errors(dataset: str, n: int, seed: int) -> dict[str, float]:
    samples = pu_samples(dataset, n, seed)
    X, y = samples.training_set("pu")
    search = _RememberingSearch("pu", 0.5)
    search.risks = {}
    default = percent_error(search.fit(X, y), samples)
    exhaustive = percent_error(search.set_params(exhaustive=True).fit(X, y), samples)
    exact = RampClassifier("pu", 0.5, search.lam_, "gaussian", search.gamma_, n_centres="all")
    exact.fit(X, y)
    return {"default": default, "exhaustive": exhaustive, "exact": percent_error(exact, samples)}


class _RememberingSearch(RampClassifierCV):
    """Searching the same rows again, it fits no candidate twice on one fold."""

    risks: dict[tuple[bytes, float, float], np.ndarray]

    def _summed_risks(self, *arguments: Any) -> np.ndarray:
        *data, folds, lam, gamma, on_fit = arguments
        totals = np.zeros((2, len(lam)))
        for fold in folds:
            keys = [(fold[1].tobytes(), *candidate) for candidate in zip(lam, gamma, strict=True)]
            if new := [i for i, key in enumerate(keys) if key not in self.risks]:
                risks = super()._summed_risks(*data, [fold], lam[new], gamma[new], on_fit)
                self.risks |= {keys[i]: both for i, both in zip(new, risks.T, strict=True)}
            totals += np.transpose([self.risks[key] for key in keys])
        return totals
