"""The benchmark sets of Niu et al. (2016), and one real PU table. See data/README.md."""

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

BRADYPUS = DATA / "bradypus.csv"  # sightings of a sloth, and random background sites


def load_benchmark(name: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the unscaled rows ``X`` of a set in ``BENCHMARKS``, and labels ``y`` in {−1, +1}."""
    with np.load(DATA / "benchmarks" / f"{check_choice('name', name, BENCHMARKS)}.npz") as arrays:
        return arrays["X"], arrays["y"].astype(int)
