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
HYPOTHYROID = DATA / "hypothyroid.csv"  # patients' records, each with its diagnosis


def load_benchmark(name: str) -> tuple[np.ndarray, np.ndarray]:
    """Load one of the nine data sets of Niu et al. (2016). They come with the library.

    Parameters
    ----------
    name : str
        One of :data:`BENCHMARKS`.

    Returns
    -------
    X : ndarray of shape (n_rows, n_features)
        The rows, unscaled.
    y : ndarray of shape (n_rows,)
        The true labels: +1 for positive and −1 for negative.

    Examples
    --------
    >>> from pu_lib import load_benchmark
    >>> X, y = load_benchmark("german")
    >>> X.shape, int((y == 1).sum())
    ((1000, 20), 300)
    """
    check_choice("name", name, BENCHMARKS)
    with np.load(DATA / "benchmarks" / f"{name}.npz") as arrays:
        return arrays["X"], arrays["y"].astype(int)
