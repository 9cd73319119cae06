"""The nine benchmark sets of Niu et al. (2016), Table 2. Their sources are in data/README.md."""

import numpy as np

from ..paths import DATA
from ..theory.checks import check_choice

BENCHMARKS = (
    "banana",
    "phoneme",
    "magic",
    "image",
    "german",
    "twonorm",
    "waveform",
    "spambase",
    "coil2",
)


def load_benchmark(name: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the unscaled rows ``X`` of a set in ``BENCHMARKS``, and labels ``y`` in {−1, +1}."""
    with np.load(DATA / "benchmarks" / f"{check_choice('name', name, BENCHMARKS)}.npz") as arrays:
        return arrays["X"], arrays["y"].astype(int)
