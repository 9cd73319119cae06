"""Store results/designs.csv: PN, PU, NU and PNU learning on designs drawn at random.

    python data/designs.py

This protocol was fixed before any of its results was seen.

- Each benchmark has 24 designs of its own. The prior is uniform, and the three sizes are
  log-uniform, over the ranges below. Each design is sampled 20 times.
- Every learner is RampClassifierCV with its default grid. "centres" is PNU at mix 0: PN's risk,
  with the unlabeled rows as extra kernel centres.
- The first 12 designs of each set settle the rule, and the other 12 report on it. A candidate
  rule picks the least of A + B, 4A + C and 4B + C, for PN, PU and NU. The four candidates have
  A = π²/n_p, B = (1 − π)²/n_n, or else A = π/(2·n_p), B = (1 − π)/(2·n_n); and C = 1/n_u, or
  else half of that. The first stands unless another loses less error on the settling half by
  more than one standard error of the paired difference; if several do, the one that loses least.
- PNU's mix is (B − A)/(A + B + C) under the settled rule.
- A rule's loss on a design is the mean error of its pick, less the least mean error of the three.

The first candidate stood, and it is what mix="auto" follows. Each draw is saved in _build/designs
as it ends, and a run that is stopped resumes from there.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from pu_lib import BENCHMARKS, RampClassifierCV, compare_learners
from pu_lib.files import replacing

RESULTS = Path(__file__).parent / "results"
WORK = Path(__file__).parents[1] / "_build"
SEED = 0
DESIGNS = 24  # for each benchmark
SAMPLINGS = 20
PRIORS = (0.1, 0.9)
FEWEST, MOST = (5, 5, 20), (80, 80, 250)  # rows of P, N and U; five folds need five rows
LEARNERS = {risk: (risk, RampClassifierCV()) for risk in ("pn", "pu", "nu", "pnu")}
LEARNERS["centres"] = ("pnu", RampClassifierCV(mix=0))
DESIGN = ["dataset", "prior", "n_p", "n_n", "n_u"]

Design = tuple[float, int, int, int]  # (prior, n_p, n_n, n_u)


def random_designs(rng: np.random.Generator, count: int) -> list[Design]:
    priors = rng.uniform(*PRIORS, count).round(2)
    sizes = np.exp(rng.uniform(np.log(FEWEST), np.log(MOST), (count, 3))).round().astype(int)
    return [(prior, *row) for prior, row in zip(priors.tolist(), sizes.tolist(), strict=True)]


def draw_designs(dataset: str) -> list[Design]:
    """One benchmark's designs, with the settling half first."""
    return random_designs(np.random.default_rng([SEED, BENCHMARKS.index(dataset)]), DESIGNS)


def halves() -> pd.DataFrame:
    rows = [
        (dataset, *design, "settle" if i < DESIGNS // 2 else "report")
        for dataset in BENCHMARKS
        for i, design in enumerate(draw_designs(dataset))
    ]
    return pd.DataFrame(rows, columns=[*DESIGN, "half"])


def side_by_side(rows: pd.DataFrame) -> pd.DataFrame:
    """One line for each draw, with a column of errors for each learner."""
    errors = rows.pivot(index=[*DESIGN, "sampling"], columns="learner", values="error")
    return errors[rows["learner"].unique()].round(4).reset_index()


def store(table: pd.DataFrame, name: str) -> None:
    with replacing(RESULTS / f"{name}.csv") as scratch:
        table.to_csv(scratch, index=False, lineterminator="\n")


if __name__ == "__main__":
    chosen = {dataset: draw_designs(dataset) for dataset in BENCHMARKS}
    rows = compare_learners(LEARNERS, BENCHMARKS, chosen, SAMPLINGS, WORK / "designs")
    store(halves().merge(side_by_side(rows)), "designs")
