"""Store results/mixes.csv: PN, PNU, and PNU at a mix that is wary of U, on fresh designs.

    python data/mixes.py

In designs.py, PNU's lead over PN fell short of our aim of 2.5 points. This sequel was planned after
that was seen, and before any of its own results was.

- "wary" is PNU at the mix of least variance if U's constant is tripled. Of the mixes that we tried
  on the settling half of designs.py, it led the last round. The others were multiples of the usual
  mix, from 0.5 to 1.3, and the mix under the boundary constants.
- Each benchmark has 120 new designs, drawn as in designs.py. Each is sampled only 3 times, since
  more designs tell more about a mean over designs than more samplings do.
- The measures are the three paired differences between the learners, averaged over the designs.

Each draw is saved in _build/mixes as it ends, and a run that is stopped resumes from there.
"""

from typing import Self

import designs
import numpy as np

from pu_lib import BENCHMARKS, RampClassifierCV, compare_learners, compare_variances

SEED = 2
DESIGNS = 120  # for each benchmark
SAMPLINGS = 3


class WaryPNU(RampClassifierCV):
    """It sets its own mix, which depends on the design."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        sizes = [np.count_nonzero(y == sample) for sample in (1, -1, 0)]
        self.mix = compare_variances(self.prior, *sizes, row_variances={"unlabeled": 3}).mix
        return super().fit(X, y)


LEARNERS = {risk: designs.LEARNERS[risk] for risk in ("pn", "pnu")} | {"wary": ("pnu", WaryPNU())}


def draw_mixes(dataset: str) -> list[designs.Design]:
    return designs.random_designs(np.random.default_rng([SEED, BENCHMARKS.index(dataset)]), DESIGNS)


if __name__ == "__main__":
    chosen = {dataset: draw_mixes(dataset) for dataset in BENCHMARKS}
    rows = compare_learners(LEARNERS, BENCHMARKS, chosen, SAMPLINGS, designs.WORK / "mixes")
    designs.store(designs.side_by_side(rows), "mixes")
