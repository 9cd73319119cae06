"""The Gaussian empirical kernel map, φ(x)ⱼ = exp(−γ‖x − xⱼ‖²), with training rows as centres xⱼ."""

from numbers import Integral

import numpy as np
from scipy.spatial.distance import squareform

from ..errors import InputError
from ..memory import free_memory

MAX_CENTRES = 20_000
_ALL_UP_TO, _FEW_CENTRES, _FEWEST_CENTRES = 2000, 400, 200  # what "auto" means
_LONG = 50_000  # rows; past this, "auto" takes the fewest centres, to save memory
_MATRICES = 6  # rows × centres arrays alive at once: distances, two maps, Gram, factor, a copy


def count_centres(n_centres: int | str, n_rows: int, rough: bool = False) -> int:
    """How many centres that setting gives. A ``rough`` map serves only to compare candidates."""
    if isinstance(n_centres, Integral) and int(n_centres) > 0:
        return min(int(n_centres), n_rows)
    if not (isinstance(n_centres, str) and n_centres in ("auto", "all")):
        raise InputError(
            f'n_centres must be "auto", "all" or a whole number from 1, got {n_centres!r}.'
        )
    if n_centres == "all" or n_rows <= _ALL_UP_TO:
        return n_rows
    return _FEWEST_CENTRES if rough or n_rows > _LONG else _FEW_CENTRES


def check_size(n_rows: int, n_centres: int, n_maps: int = 1) -> None:
    """Refuse, before allocating anything, maps that cannot fit in memory at once."""
    needed = _MATRICES * 8 * n_rows * n_centres * n_maps
    if n_centres > MAX_CENTRES or (needed > 50e6 and needed > free_memory()):
        raise InputError(
            f"The Gaussian kernel with {n_centres:,} centres on {n_rows:,} rows needs about "
            f"{needed / 1e9:,.1f} GB of memory; the limit is the free memory, and "
            f"{MAX_CENTRES:,} centres. Lower n_centres{' or n_jobs' if n_maps > 1 else ''}."
        )


def draw_centres(samples: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Which rows are the centres, and the factor for each one's column of the map.

    A centre that stands for k rows has the factor √k, since k equal columns that share a weight
    pay 1/k of its penalty. So λ means what it does with every row a centre. Each sample's share
    of the centres goes by the root of its size, so that a few positives still get some.
    """
    if count == len(samples):
        return np.arange(count), np.ones(count)
    _, sample, sizes = np.unique(samples, return_inverse=True, return_counts=True)
    odds = sizes[sample] ** -0.5
    rows = np.random.default_rng(0).choice(len(samples), count, replace=False, p=odds / odds.sum())
    own = sample[rows]
    return rows, np.sqrt(sizes[own] / np.bincount(own)[own])


def training_map(
    X: np.ndarray, centres: np.ndarray, factors: np.ndarray, gamma: float | None
) -> tuple[np.ndarray, float]:
    """The map of the rows that the centres were drawn from, and its γ: by default, the median's."""
    distances = squared_distances(X, centres)
    if is_symmetric := len(centres) == len(X):
        distances = squareform(distances, checks=False)  # each pair once
    gamma = gamma or median_gamma(distances)
    features = gaussian(distances, gamma)
    if is_symmetric:
        features = squareform(features)
        np.fill_diagonal(features, 1)
    else:
        features *= factors
    return features, gamma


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
