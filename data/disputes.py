"""Store results/disputes.csv: designs on which α and the variances name different winners.

    python data/disputes.py

The two rules agree on nearly all the designs of designs.py, which therefore cannot tell them
apart. This sequel was planned after that was seen, and before any of its own results was.

- Each benchmark has 12 new designs. They are drawn as in designs.py, and kept if the rules differ.
- Each is sampled 10 times, for PN, PU and NU as in designs.py.
- The measure is the mean error of α's pick, less that of the variances' pick, over the designs.

Each draw is saved in _build/disputes as it ends, and a run that is stopped resumes from there.
"""

from itertools import islice

import designs
import numpy as np

from pu_lib import BENCHMARKS, compare_bounds, compare_learners, compare_variances

SEED = 1
DESIGNS = 12  # for each benchmark
SAMPLINGS = 10
LEARNERS = {risk: designs.LEARNERS[risk] for risk in ("pn", "pu", "nu")}


def draw_disputes(dataset: str) -> list[designs.Design]:
    rng = np.random.default_rng([SEED, BENCHMARKS.index(dataset)])
    drawn = designs.random_designs(rng, 100 * DESIGNS)
    disputed = (d for d in drawn if compare_bounds(*d).best != compare_variances(*d).best)
    return list(islice(disputed, DESIGNS))


if __name__ == "__main__":
    chosen = {dataset: draw_disputes(dataset) for dataset in BENCHMARKS}
    rows = compare_learners(LEARNERS, BENCHMARKS, chosen, SAMPLINGS, designs.WORK / "disputes")
    designs.store(designs.side_by_side(rows), "disputes")
