"""The Gaussian empirical kernel map, φ(x)ⱼ = exp(−γ‖x − xⱼ‖²), over the training rows xⱼ."""

import numpy as np

from ..errors import InputError
from ..memory import free_memory

MAX_ROWS = 20_000
_MATRICES = 6  # n × n arrays alive at once in a search: distances, two maps, Gram, factor, a copy


def check_size(n_rows: int) -> None:
    """Refuse, before allocating anything, a map that cannot fit in memory."""
    needed = _MATRICES * 8 * n_rows**2
    if n_rows > MAX_ROWS or (n_rows > 1000 and needed > free_memory()):
        raise InputError(
            f"The Gaussian kernel on {n_rows:,} rows needs about {needed / 1e9:,.1f} GB of memory; "
            f"the limit is the free memory, and {MAX_ROWS:,} rows. "
            'Use fewer rows, or kernel="linear", perhaps after sklearn\'s Nystroem.'
        )


def squared_distances(X: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """‖xᵢ − cⱼ‖². Unlike scikit-learn's, it keeps its digits on rows far from the origin."""
    origin = centres.mean(axis=0)
    X, centres = X - origin, centres - origin
    # ‖x‖² − 2⟨x, c⟩ + ‖c‖², as one product of matrices.
    row_norms, centre_norms = np.einsum("ij,ij->i", X, X), np.einsum("ij,ij->i", centres, centres)
    left = np.column_stack([X, row_norms, np.ones_like(row_norms)])
    right = np.column_stack([-2 * centres, np.ones_like(centre_norms), centre_norms])
    distances = left @ right.T
    return np.maximum(distances, 0, out=distances)


def gaussian(distances: np.ndarray, gamma: float) -> np.ndarray:
    """The map, from squared distances."""
    exponent = distances * -gamma
    # The floor, e⁻¹⁰⁰, keeps products clear of subnormal numbers, which are very slow.
    return np.exp(np.maximum(exponent, -100, out=exponent), out=exponent)


def median_gamma(distances: np.ndarray) -> float:
    """1 over the median squared distance between distinct rows."""
    distinct = np.count_nonzero(distances > 1e-12 * distances.max())
    if not distinct:
        return 1.0
    zeros = distances.size - distinct
    middle = zeros + distinct // 2
    return float(1 / np.partition(distances, middle, axis=None)[middle])
