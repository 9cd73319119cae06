"""Store results/crossings.csv: three more suspects for Figure 2's early crossings.

    python data/crossings.py

The baseline is the "protocol" column of selection.py. Each variant changes one thing in it.

- "wide": PN and PU search a grid that reaches beyond all four ends of the protocol's.
- "centres": PN has the first n_u unlabeled rows as extra kernel centres.
- "tripled": all three samples are three times as large. Only this variant has draws of its own.

The table is saved after each sampling, and a run that is stopped resumes from there.
"""

from dataclasses import replace
from pathlib import Path

import pandas as pd
from selection import N_N, N_P, PRIOR, SIZES, TEST_ROWS, store

from pu_lib import RampClassifierCV
from pu_lib.experiments.protocol import FOLDS, LAMS, WIDTHS, Draw, misclassification_rate
from pu_lib.learn import kernel_map

TABLE = Path(__file__).parent / "results" / "crossings.csv"
SAMPLINGS = 30
WIDE = (100, *LAMS, 1e-8), (1 / 16, *WIDTHS, 64)
GRID = LAMS, WIDTHS
RUNS = {  # for each variant and risk: the penalties and relative widths, and the sizes of U
    ("wide", "pn"): (WIDE, [0]),
    ("wide", "pu"): (WIDE, SIZES),
    ("centres", "pnu"): (GRID, SIZES),
    ("tripled", "pn"): (GRID, [0]),
    ("tripled", "pu"): (GRID, [3 * n_u for n_u in SIZES[:-1]]),  # german is too small for the last
}
COLUMNS = ["dataset", "sampling", "variant", "risk", "n_u", "error"]


def error(dataset: str, sampling: int, variant: str, risk: str, n_u: int) -> float:
    """One learner's test error, when it has the first ``n_u`` of the draw's unlabeled rows."""
    sizes = (3 * N_P, 3 * N_N, 3 * SIZES[-2]) if variant == "tripled" else (N_P, N_N, SIZES[-1])
    draw = Draw(dataset, PRIOR, *sizes, sampling)
    whole = draw.samples()
    samples = replace(
        whole,
        unlabeled=whole.unlabeled[:n_u],
        test_positive=whole.test_positive[:TEST_ROWS],
        test_negative=whole.test_negative[:TEST_ROWS],
    )
    X, y = samples.training_set(risk)
    (lams, widths), _ = RUNS[variant, risk]
    unit = kernel_map.median_gamma(kernel_map.squared_distances(X, X))
    gammas = [unit / width**2 for width in widths]
    search = RampClassifierCV(
        risk, PRIOR, lams=lams, gammas=gammas, cv=FOLDS, random_state=draw.seed() % 2**32, mix=0
    )
    return misclassification_rate(search.fit(X, y), samples, PRIOR)


def run_sampling(dataset: str, sampling: int) -> pd.DataFrame:
    keys = [(dataset, sampling, *run, n_u) for run, (_, sizes) in RUNS.items() for n_u in sizes]
    return pd.DataFrame([(*key, error(*key)) for key in keys], columns=COLUMNS)


if __name__ == "__main__":
    store(TABLE, SAMPLINGS, run_sampling)
