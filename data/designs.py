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
"""

import numpy as np

from pu_lib import BENCHMARKS

SEED = 0
DESIGNS = 24  # for each benchmark
SAMPLINGS = 20
PRIORS = (0.1, 0.9)
FEWEST, MOST = (5, 5, 20), (80, 80, 250)  # rows of P, N and U; five folds need five rows


def draw_designs(dataset: str) -> list[tuple[float, int, int, int]]:
    """One benchmark's (prior, n_p, n_n, n_u), with the settling half first."""
    rng = np.random.default_rng([SEED, BENCHMARKS.index(dataset)])
    priors = rng.uniform(*PRIORS, DESIGNS).round(2)
    sizes = np.exp(rng.uniform(np.log(FEWEST), np.log(MOST), (DESIGNS, 3))).round().astype(int)
    return [(prior, *row) for prior, row in zip(priors.tolist(), sizes.tolist(), strict=True)]
