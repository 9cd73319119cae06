"""An exact active-set method for the convex step of CCCP, compiled by numba.

It minimises  ½‖w‖² + Σ max(lowᵢ·gapᵢ, highᵢ·gapᵢ),  where gapᵢ = targetᵢ − ⟨w, xᵢ⟩ − b.

Each row's loss has one kink, at gap 0. Some rows are *pinned* there. Every other row has a known
multiplier, ``high`` if its gap is positive and ``low`` if not, so the objective is a quadratic
whose minimum is one linear solve away. The method walks towards that minimum, through as many
kinks as pay, and pins the row on whose kink it stops. At the minimum it releases a pinned row
whose multiplier is outside [low, high]. When there is none, the point is optimal.

The same code runs on two forms of the problem. In the feature form, ``rows`` is X and
``weights`` is w. In the Gram form, ``rows`` is XXᵀ and ``weights`` is Xw. Either way
``weights`` is rowsᵀ·``expansion``.

Some loops run zero times where a branch would be plainer; ``compiling.inlined`` says why.
"""

from typing import NamedTuple

import numpy as np

from ...compiling import compiled, inlined

_FEASIBLE = 1e-8  # a multiplier may leave its box by this share of the largest pinned one
_ON_KINK = 1e-11  # a direction is refined until it leaves pinned rows this close to their kinks


class State(NamedTuple):
    """A point and its pinned rows. It stays valid, as a warm start, when the boxes change."""

    weights: np.ndarray
    expansion: np.ndarray  # w = Σ expansionᵢ·xᵢ
    pinned: np.ndarray  # row numbers; the first `size` count
    factor: np.ndarray  # upper triangular R, with RᵀR = the pinned rows' Gram matrix + offset
    ones: np.ndarray  # R⁻ᵀ1
    intercept: np.ndarray  # one element each, so that compiled code can update them
    size: np.ndarray


def unpinned(weights: np.ndarray, expansion: np.ndarray, intercept: float) -> State:
    """A state at the given point with no row pinned."""
    most = min(len(expansion), len(weights) + 1)
    return State(
        weights,
        expansion,
        pinned=np.empty(most, np.int64),
        factor=np.empty((most, most)),
        ones=np.empty(most),
        intercept=np.array([intercept]),
        size=np.zeros(1, np.int64),
    )


@compiled
def descend(
    rows: np.ndarray,
    gram: bool,
    target: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    state: State,
) -> float:
    """Move ``state`` to the minimum and return the intercept. Check with :func:`duality_gap`."""
    weights, expansion, pinned, _, _, intercept, size = state
    n, width = rows.shape
    gap = np.empty(n)
    side = np.empty(n)  # the sign of each gap, 0 for a pinned row
    dual = np.zeros(n)  # the multipliers
    pull = np.zeros(width)  # rowsᵀ·dual
    direction = np.empty(width)  # what a full step adds to the weights,
    change = np.empty(n)  # and to each row's score
    ahead = np.empty(n, np.int64)  # the rows whose kinks it meets,
    distance = np.empty(n)  # and after what share of the step
    work = np.empty(len(pinned))

    # Adding a constant to the Gram matrix keeps it invertible on affinely independent rows.
    offset = 1e-100
    for i in range(n):
        offset += _score(rows, gram, rows[i], i) / n
        gap[i] = target[i] - _score(rows, gram, weights, i) - intercept[0]
        side[i] = 1.0 if gap[i] > 0 else -1.0
    for k in range(size[0]):
        side[pinned[k]] = 0.0
    for i in range(n):
        if side[i] == 0:
            multiplier = min(max(expansion[i], low[i]), high[i])
        else:
            multiplier = high[i] if side[i] > 0 else low[i]
        _set_dual(rows, dual, pull, i, multiplier)

    for _ in range(1000 + 50 * len(pinned)):  # ample, unless rounding makes it go in circles
        # Find the direction, the slope of the objective along it, and the longest useful step.
        imbalance = 0.0
        for i in range(n):
            imbalance += dual[i]
        if size[0]:
            shift = _aim(rows, gram, state, gap, dual, pull, imbalance, offset, direction, work)
            curvature, reach = 0.0, 1.0
            for j in range(width):
                curvature += direction[j] * (dual[j] - expansion[j] if gram else direction[j])
            slope = -curvature
            for i in range(n):
                change[i] = _score(rows, gram, direction, i) + shift
        else:  # nothing holds the intercept, so move it alone until it meets a kink
            shift = 1.0 if imbalance > 0 else -1.0
            if _nearest_kink(gap, side, shift) == np.inf:
                shift = -shift
            curvature, reach, slope = 0.0, np.inf, -shift * imbalance
            change[:] = shift

        count = 0
        if size[0] < len(pinned):  # with as many pins as unknowns, any move is only rounding
            count = _kinks_within(reach, gap, side, change, ahead, distance)
        step, crossed, stopped = _line_search(
            distance, ahead, count, change, low, high, slope, curvature
        )

        if size[0]:
            for j in range(width):
                weights[j] += step * direction[j]
            for i in range(n):
                expansion[i] += step * (dual[i] - expansion[i])
        intercept[0] += step * shift
        for i in range(n):
            gap[i] -= step * change[i]
        for k in range(crossed):
            i = ahead[k]
            side[i] = -side[i]
            _set_dual(rows, dual, pull, i, high[i] if side[i] > 0 else low[i])

        if stopped:
            side[ahead[crossed]] = 0.0
            _pin(rows, gram, state, ahead[crossed], offset, work)
        elif not crossed:  # at the quadratic's minimum
            worst = _furthest_outside(pinned, size[0], dual, low, high)
            if worst < 0:
                return intercept[0] + _centring(state, gap, side, dual, low, high)
            i = pinned[worst]
            side[i] = 1.0 if dual[i] > high[i] else -1.0
            _set_dual(rows, dual, pull, i, high[i] if side[i] > 0 else low[i])
            _release(state, worst)
    return intercept[0]


@compiled
def duality_gap(
    X: np.ndarray,
    target: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    dual: np.ndarray,
    w: np.ndarray,
    b: float,
) -> float:
    """How far (w, b) can be above the minimum, computed afresh from the features."""
    total, balance, residual = 0.0, 0.0, w.copy()
    for i in range(len(X)):
        gap = target[i] - _score(X, False, w, i) - b
        multiplier = min(max(dual[i], low[i]), high[i])
        total += max(low[i] * gap, high[i] * gap) - multiplier * gap
        balance += multiplier
        for j in range(len(w)):
            residual[j] -= multiplier * X[i, j]
    for j in range(len(w)):
        total += residual[j] ** 2 / 2
    return total + abs(balance)


@inlined
def _score(rows: np.ndarray, gram: bool, weights: np.ndarray, i: int) -> float:
    """⟨w, xᵢ⟩."""
    total = weights[i] if gram else 0.0
    for j in range(0 if gram else len(weights)):
        total += rows[i, j] * weights[j]
    return total


@inlined
def _set_dual(rows: np.ndarray, dual: np.ndarray, pull: np.ndarray, i: int, value: float) -> None:
    """Set row ``i``'s multiplier, and keep ``pull`` in step."""
    increase = value - dual[i]
    dual[i] = value
    for j in range(len(pull) if increase else 0):
        pull[j] += increase * rows[i, j]


@inlined
def _aim(
    rows: np.ndarray,
    gram: bool,
    state: State,
    gap: np.ndarray,
    dual: np.ndarray,
    pull: np.ndarray,
    imbalance: float,
    offset: float,
    direction: np.ndarray,
    work: np.ndarray,
) -> float:
    """Point ``direction`` at the quadratic's minimum, and return the intercept's change.

    The pinned multipliers are set so that all multipliers sum to 0 and pinned rows keep gap 0.
    """
    weights, _, pinned, factor, ones, _, size = state
    m, shift = size[0], 0.0
    for j in range(len(pull)):
        direction[j] = pull[j] - weights[j]
    _drift(rows, gram, pinned, m, gap, direction, shift, work)
    rounds_left = 4  # the first solves the equations, and the others remove its rounding
    while rounds_left:
        _solve_transposed(factor, work, m)
        along, length = imbalance, 0.0
        for k in range(m):
            along += ones[k] * work[k]
            length += ones[k] * ones[k]
        level = along / length  # the multiple of R⁻ᵀ1 whose removal balances the multipliers
        shift += level - offset * imbalance
        imbalance = 0.0
        for k in range(m):
            work[k] -= level * ones[k]
        _solve(factor, work, m)
        for k in range(m):
            dual[pinned[k]] += work[k]
        _add_rows(rows, pinned, work, m, direction)
        error = _drift(rows, gram, pinned, m, gap, direction, shift, work)
        rounds_left = 0 if error < _ON_KINK else rounds_left - 1
    for j in range(len(pull)):
        pull[j] = weights[j] + direction[j]
    return shift


@inlined
def _drift(
    rows: np.ndarray,
    gram: bool,
    pinned: np.ndarray,
    m: int,
    gap: np.ndarray,
    direction: np.ndarray,
    shift: float,
    drift: np.ndarray,
) -> float:
    """Fill ``drift`` with the pinned rows' gaps after a full step, and return the largest."""
    largest = 0.0
    for k in range(m):
        drift[k] = gap[pinned[k]] - _score(rows, gram, direction, pinned[k]) - shift
        largest = max(largest, abs(drift[k]))
        if gram and abs(drift[k]) < _ON_KINK / 10:
            drift[k] = 0  # most are, after a step that only pinned a row; zeros are skipped
    return largest


@inlined
def _add_rows(
    rows: np.ndarray, which: np.ndarray, amounts: np.ndarray, m: int, total: np.ndarray
) -> None:
    """Add these amounts of the first ``m`` listed rows, four at a time to save on stores."""
    for k in range(0, m - 3, 4):
        p, q, r, s = rows[which[k]], rows[which[k + 1]], rows[which[k + 2]], rows[which[k + 3]]
        a, b, c, d = amounts[k], amounts[k + 1], amounts[k + 2], amounts[k + 3]
        for j in range(len(total)):
            total[j] += a * p[j] + b * q[j] + c * r[j] + d * s[j]
    for k in range(m - m % 4, m):
        p, a = rows[which[k]], amounts[k]
        for j in range(len(total)):
            total[j] += a * p[j]


@inlined
def _kinks_within(
    reach: float,
    gap: np.ndarray,
    side: np.ndarray,
    change: np.ndarray,
    ahead: np.ndarray,
    distance: np.ndarray,
) -> int:
    """List the rows that meet their kinks within ``reach``, and how far off; return how many."""
    for i in range(len(gap)):  # first mark them with a 1, in a loop that vectorises
        approach = side[i] * change[i]
        ahead[i] = (approach > 0) & (side[i] * gap[i] < reach * approach)
    count = 0
    for i in range(len(ahead)):
        marked = ahead[i]
        ahead[count] = i
        count += marked
    for k in range(count):
        distance[k] = max(gap[ahead[k]] / change[ahead[k]], 0.0)
    return count


@inlined
def _line_search(
    distance: np.ndarray,
    ahead: np.ndarray,
    count: int,
    change: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    slope: float,
    curvature: float,
) -> tuple[float, int, bool]:
    """Find where the slope, which jumps at each kink, turns positive: a weighted quickselect.

    Return the step, how many kinks it crosses, and whether it stops on one. The crossed rows
    come first in ``ahead``, followed by the row that stopped it.
    """
    first, last = 0, count
    while first < last:
        middle = (first + last) // 2
        pivot, row = distance[middle], ahead[middle]
        distance[middle], ahead[middle] = distance[last - 1], ahead[last - 1]
        # Put the nearer kinks first, and add their jumps to the slope, without branching.
        split, before = first, slope
        for k in range(first, last - 1):
            d, i = distance[k], ahead[k]
            nearer = d < pivot
            distance[k], ahead[k] = distance[split], ahead[split]
            distance[split], ahead[split] = d, i
            split += nearer
            before += nearer * (high[i] - low[i]) * abs(change[i])
        distance[last - 1], ahead[last - 1] = distance[split], ahead[split]
        distance[split], ahead[split] = pivot, row
        after = before + (high[row] - low[row]) * abs(change[row])

        turns_before = before + curvature * pivot >= 0
        can_stop_before = split > first or (split > 0 and curvature > 0)
        turns_here = after + curvature * pivot >= 0
        last_chance = curvature <= 0 and split == last - 1
        if turns_before and can_stop_before:
            last = split
        elif turns_here or last_chance:
            return pivot, split, True
        else:
            first, slope = split + 1, after
    step = -slope / curvature if first else 1.0
    return step, first, False


@inlined
def _furthest_outside(
    pinned: np.ndarray, m: int, dual: np.ndarray, low: np.ndarray, high: np.ndarray
) -> int:
    """The position of the pinned row whose multiplier is furthest outside its box; −1 if none is."""
    worst, excess, largest = 0, 0.0, 0.0
    for k in range(m):
        i = pinned[k]
        outside = max(low[i] - dual[i], dual[i] - high[i])
        largest = max(largest, abs(dual[i]))
        if outside > excess:
            worst, excess = k, outside
    return -1 if excess <= _FEASIBLE * largest else worst


@inlined
def _solve(factor: np.ndarray, vector: np.ndarray, m: int) -> None:
    """Overwrite ``vector`` with R⁻¹·vector."""
    for k in range(m - 1, -1, -1):
        total = vector[k]
        row, known = factor[k, k + 1 : m], vector[k + 1 : m]
        for j in range(len(row)):
            total -= row[j] * known[j]
        vector[k] = total * (1 / factor[k, k])


@inlined
def _solve_transposed(factor: np.ndarray, vector: np.ndarray, m: int) -> None:
    """Overwrite ``vector`` with R⁻ᵀ·vector."""
    for k in range(m):
        if vector[k] == 0:
            continue
        value = vector[k] = vector[k] * (1 / factor[k, k])  # the division need not wait its turn
        row, rest = factor[k, k + 1 : m], vector[k + 1 : m]
        for j in range(len(row)):
            rest[j] -= value * row[j]


@inlined
def _pin(
    rows: np.ndarray, gram: bool, state: State, i: int, offset: float, work: np.ndarray
) -> None:
    """Append row ``i`` to the Cholesky factor."""
    _, _, pinned, factor, ones, _, size = state
    m = size[0]
    for k in range(m):
        work[k] = _score(rows, gram, rows[i], pinned[k]) + offset
    _solve_transposed(factor, work, m)
    diagonal = _score(rows, gram, rows[i], i) + offset
    remainder, one = diagonal, 1.0
    for k in range(m):
        factor[k, m] = work[k]
        remainder -= work[k] * work[k]
        one -= work[k] * ones[k]
    factor[m, m] = np.sqrt(max(remainder, 1e-15 * diagonal))
    ones[m], pinned[m] = one / factor[m, m], i
    size[0] += 1


@inlined
def _release(state: State, position: int) -> None:
    """Delete a column of the Cholesky factor, and rotate it back to a triangle."""
    _, _, pinned, factor, ones, _, size = state
    size[0] -= 1
    m = size[0]
    for k in range(m + 1):
        row = factor[k, max(position, k - 1) : m + 1]
        for j in range(len(row) - 1):
            row[j] = row[j + 1]
    for k in range(position, m):
        pinned[k] = pinned[k + 1]
        radius = np.sqrt(factor[k, k] ** 2 + factor[k + 1, k] ** 2)
        cos, sin = factor[k, k] / radius, factor[k + 1, k] / radius
        upper, lower = factor[k, k:m], factor[k + 1, k:m]
        for j in range(len(upper)):
            upper[j], lower[j] = cos * upper[j] + sin * lower[j], cos * lower[j] - sin * upper[j]
        ones[k], ones[k + 1] = cos * ones[k] + sin * ones[k + 1], cos * ones[k + 1] - sin * ones[k]


@inlined
def _nearest_kink(gap: np.ndarray, side: np.ndarray, sign: float) -> float:
    """How far the intercept can move in this direction before an unpinned row changes side."""
    room = np.inf
    for i in range(len(gap)):
        if side[i] == sign:
            room = min(room, abs(gap[i]))
    return room


@inlined
def _centring(
    state: State,
    gap: np.ndarray,
    side: np.ndarray,
    dual: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
) -> float:
    """When a whole interval of intercepts is optimal, the move from its end to its middle."""
    i = state.pinned[0]
    slack = _FEASIBLE * (high[i] - low[i])
    if state.size[0] > 1 or low[i] + slack < dual[i] < high[i] - slack:
        return 0.0
    sign = 1.0 if dual[i] < low[i] + slack else -1.0
    room = _nearest_kink(gap, side, sign)
    return sign * room / 2 if room < np.inf else 0.0
