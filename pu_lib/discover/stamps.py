"""A chance that says which round drew it, and shows if it has been edited.

A row drawn from a block of w rows has the chance 1/w. That is written to six decimals, followed by
two digits for the round and a check digit: 0.040000019 is 1/25, in round 1. So the sheet needs no
other column, and can be sorted freely. Nine decimals are what a spreadsheet keeps when it saves CSV.
Above 1,000 rows they do not tell every w apart, and the other sizes need more.
"""

import numpy as np

MOST_ROUNDS = 99
_MILLION = 10**6


def shortened(block: int) -> int:
    """The longest block, up to this one, whose chance needs only nine decimals."""
    return _MILLION // (_MILLION // (block + 1) + 1)


def stamp(blocks: np.ndarray, rounds: np.ndarray | int) -> np.ndarray:
    """The chances of rows drawn from blocks of these sizes."""
    scale = _scale(blocks)
    digits = np.minimum(scale // blocks, scale - 1)  # a certain draw is 0.999999, and its stamp
    check = 3 ** ((blocks + rounds) % 4) % 10  # 1, 3, 9 or 7: none is left by rounding or halving
    return (1000 * digits + 10 * rounds + check) / (1000 * scale)


def unstamp(chances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each chance's block size and round. The round is 0 if :func:`stamp` did not write it."""
    with np.errstate(all="ignore"):
        billionths = np.round(1e9 * chances)
        short = np.isclose(1e9 * chances, billionths, rtol=1e-13, atol=0)
        blocks = np.where(short, _MILLION // (billionths // 1000), np.round(1 / chances))
        rounds = np.round(1000 * _scale(blocks) * chances) % 1000 // 10
        intact = np.isclose(chances, stamp(blocks, rounds), rtol=1e-13, atol=0) & (blocks >= 1)
    return blocks, np.where(intact, rounds, 0).astype(int)


def edited(chances: np.ndarray) -> np.ndarray:
    """Mark the chances that are neither blank nor as :func:`stamp` wrote them."""
    return ~np.isnan(chances) & (unstamp(chances)[1] == 0)


def _scale(blocks: np.ndarray) -> np.ndarray:
    """A million if that gives the size back, or else a power of ten that tells 1/w from 1/(w + 1)."""
    short = _MILLION // np.maximum(_MILLION // blocks, 1) == blocks
    return np.where(short, _MILLION, 10 ** np.ceil(np.log10(4 * blocks**2.0)))
