"""Store results/selection.csv: Figure 2 under other ways of choosing the width and the penalty.

    python data/selection.py

Each sampling is one of Figure 2's draws with 200 unlabeled rows. PN is trained once, and PU on
the first n_u of the unlabeled rows. Every candidate of the protocol's grid is cross-validated,
refitted and tested, so that all the rules choose among the same fitted models. A line of the
table holds the test error of each rule's choice; PN's line has n_u = 0.

The table is saved after each sampling, and a run that is stopped resumes from there. Delete the
table to start again.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from pu_lib import BENCHMARKS, RampClassifier, RampClassifierCV
from pu_lib.experiments.protocol import FOLDS, LAMS, WIDTHS, Draw
from pu_lib.files import replacing
from pu_lib.learn import kernel_map

TABLE = Path(__file__).parent / "results" / "selection.csv"
SAMPLINGS = 60
PRIOR, N_P, N_N = 0.5, 25, 5
SIZES = (10, 20, 45, 90, 200)
TEST_ROWS = 1000  # of each class, at most
TIE = 1e-6  # held-out risks closer than this are equal, as in RampClassifierCV


def candidates(
    risk: str, X: np.ndarray, y: np.ndarray, test: list[np.ndarray], seed: int
) -> pd.DataFrame:
    """Each pair of penalty and width, smoothest first, with its held-out risks and test error."""
    distances = kernel_map.squared_distances(X, X)
    test_distances = [kernel_map.squared_distances(rows, X) for rows in test]
    widths = {kernel_map.median_gamma(distances) / width**2: width for width in WIDTHS}
    search = RampClassifierCV(
        risk, PRIOR, lams=LAMS, gammas=list(widths), cv=FOLDS, random_state=seed
    )
    grid = pd.DataFrame(search.fit(X, y).cv_results_)
    grid["width"] = grid["gamma"].map(widths)

    errors = {}
    for gamma, lams in grid.groupby("gamma")["lam"]:
        features = kernel_map.gaussian(distances, gamma)
        positives, negatives = (kernel_map.gaussian(d, gamma) for d in test_distances)
        for candidate, lam in lams.items():
            line = RampClassifier(risk, PRIOR, lam).fit(features, y)
            missed = np.mean(positives @ line.coef_ + line.intercept_ <= 0)
            false_alarms = np.mean(negatives @ line.coef_ + line.intercept_ > 0)
            errors[candidate] = PRIOR * missed + (1 - PRIOR) * false_alarms
    return grid.assign(error=pd.Series(errors))


def lowest(grid: pd.DataFrame, column: str) -> pd.DataFrame:
    return grid[grid[column] <= grid[column].min() + TIE]


def cross_validated(grid: pd.DataFrame) -> float:
    """The test error of the protocol's choice among these candidates."""
    return lowest(lowest(grid, "zero_one"), "ramp")["error"].iloc[0]


def rules(grid: pd.DataFrame) -> dict[str, float]:
    """The test error under each way of choosing a candidate."""
    return {
        "protocol": cross_validated(grid),
        "random_ties": lowest(grid, "zero_one")["error"].mean(),
        "fixed": grid.query("lam == 1e-3 and width == 1")["error"].item(),
        "oracle": grid["error"].min(),
        "flexible_grid": cross_validated(grid.query("lam <= 1e-3 and width <= 2")),
        "smooth_grid": cross_validated(grid.query("lam >= 1e-3 and width >= 2")),
    }


def run_sampling(dataset: str, sampling: int) -> pd.DataFrame:
    draw = Draw(dataset, PRIOR, N_P, N_N, max(SIZES), sampling)
    samples = draw.samples()
    test = [samples.test_positive[:TEST_ROWS], samples.test_negative[:TEST_ROWS]]
    X, y = samples.training_set("pu")
    training_sets = {("pn", 0): samples.training_set("pn")}
    training_sets |= {("pu", n_u): (X[: N_P + n_u], y[: N_P + n_u]) for n_u in SIZES}
    return pd.DataFrame(
        {"dataset": dataset, "sampling": sampling, "risk": risk, "n_u": n_u}
        | rules(candidates(risk, X, y, test, draw.seed() % 2**32))
        for (risk, n_u), (X, y) in training_sets.items()
    )


def store(path: Path, samplings: int, run: Callable[[str, int], pd.DataFrame]) -> None:
    """Run each sampling that the table lacks on every benchmark, and save after each."""
    table = pd.read_csv(path) if path.exists() else pd.DataFrame()
    with threadpool_limits(1):
        for sampling in range(table["sampling"].max() + 1 if len(table) else 0, samplings):
            table = pd.concat([table, *(run(name, sampling) for name in BENCHMARKS)])
            with replacing(path) as scratch:
                table.to_csv(scratch, index=False, float_format="%.4f", lineterminator="\n")
            print(f"{sampling + 1} of {samplings} samplings")


if __name__ == "__main__":
    store(TABLE, SAMPLINGS, run_sampling)
