"""Which walks to take, so that each column's effect on each row is known at little cost.

The rows to explain are the first ``n`` of the walks' table, in no meaningful order.
"""

from dataclasses import dataclass

import numpy as np
from sklearn.ensemble import RandomForestRegressor

from .column_stats import as_numbers, codes_of, is_ordered
from .walks import Walks, cells_of

# Each step of a walk has the model score one row. These two budgets take about half a second.
_SEARCH_STEPS, _STEPS = 4000, 15_000
_FEWEST_WALKS, _MOST_WALKS = 160, 500  # in the search: enough to meet a cause of one row in 50
_BLOCKS = 32  # of columns, compared at a time
_FAINT = 0.1  # of the strongest block's effect: a fainter one is not searched
_FEWEST_ROUTES, _MOST_ROUTES = 2, 16  # for each row; more change hardly any reason
_TRIAL_ROWS = 30  # on which all the routes are tried, to find the best few
_MOST_ROWS = 2000  # to walk to; they teach a forest the effects of the rest
_LIKELIEST = 200  # are walked to as well, since people read those


@dataclass(frozen=True)
class Effects:
    walks: Walks
    n: int
    ordinary: np.ndarray  # the rows at which walks start
    rng: np.random.Generator

    def columns_that_matter(self) -> np.ndarray:
        """The strongest first. Blocks with an effect are split again, down to single columns."""
        columns = np.arange(self.walks.table.shape[1])
        total = 2 * int(np.clip(_SEARCH_STEPS / len(columns), _FEWEST_WALKS, _MOST_WALKS) / 2)
        starts, ends = self.rng.choice(self.ordinary, total), np.arange(total) % self.n
        while True:
            last = len(columns) <= 2 * _BLOCKS
            blocks = np.array_split(columns, len(columns) if last else _BLOCKS)
            effects = self.walks.effects(blocks, starts, ends, self._turns(total, blocks))
            strength = np.linalg.norm(effects.clip(min=0), axis=0)  # favours rare, strong causes
            count = np.sum(strength >= _FAINT * strength.max())
            kept = np.argsort(-strength, kind="stable")[:count]
            if last:
                return columns[kept[:_BLOCKS]]
            columns = np.concatenate([blocks[b] for b in kept[: _BLOCKS // 2]])

    def of(self, blocks: list[np.ndarray]) -> np.ndarray:
        """Each block's effect on each row, with shape (n, blocks)."""
        likeliest = np.argsort(-self.walks.at_row[: self.n], kind="stable")[:_LIKELIEST]
        rows = np.union1d(np.arange(min(self.n, _MOST_ROWS)), likeliest)
        walked = self._walked(blocks, rows)
        if len(rows) == self.n:
            return walked
        clues = np.column_stack([clue for block in blocks for clue in self._clues(block)])
        forest = RandomForestRegressor(20, min_samples_leaf=2, random_state=0)
        effects = forest.fit(clues[rows], walked.squeeze()).predict(clues).reshape(self.n, -1)
        effects[rows] = walked
        return effects

    def _walked(self, blocks: list[np.ndarray], rows: np.ndarray) -> np.ndarray:
        """The mean over routes, each an ordinary row to start at and an order of the blocks."""
        starts, turns = np.resize(self.ordinary, _MOST_ROUTES), self._turns(_MOST_ROUTES, blocks)

        def along(routes: np.ndarray, ends: np.ndarray) -> np.ndarray:
            route, end = np.repeat(routes, len(ends)), np.tile(ends, len(routes))
            effects = self.walks.effects(blocks, starts[route], end, turns[route])
            return effects.reshape(len(routes), len(ends), -1)

        routes = np.arange(_MOST_ROUTES)
        affordable = max(_FEWEST_ROUTES, _STEPS // (len(rows) * len(blocks)))
        if affordable < _MOST_ROUTES:
            trials = along(routes, rows[:_TRIAL_ROWS])
            routes = _most_typical(trials.reshape(_MOST_ROUTES, -1), affordable)
        return along(routes, rows).mean(axis=0)

    def _clues(self, block: np.ndarray) -> list[np.ndarray]:
        """Its first column as numbers. Words also get the effect that they have by themselves."""
        column = cells_of(self.walks.table[: self.n], block[:1]).iloc[:, 0]
        if is_ordered(column):
            return [as_numbers(column)]
        codes = codes_of(column)
        ends = np.unique(codes, return_index=True)[1]
        starts, first = np.full(len(ends), self.ordinary[0]), np.tile([0, 1], (len(ends), 1))
        return [as_numbers(column), self.walks.effects([block], starts, ends, first)[codes, 0]]

    def _turns(self, walks: int, blocks: list[np.ndarray]) -> np.ndarray:
        """Random orders, each followed by its reverse, which cancels much of its luck."""
        forward = self.rng.random((walks // 2, len(blocks) + 1)).argsort(axis=1)
        return np.hstack([forward, len(blocks) - forward]).reshape(walks, -1)


def _most_typical(vectors: np.ndarray, count: int) -> np.ndarray:
    """So many of the vectors, chosen one by one to keep their mean near the mean of all."""
    errors = vectors - vectors.mean(axis=0)
    chosen: list[int] = []
    for _ in range(count):
        distance = np.linalg.norm(errors + errors[chosen].sum(axis=0), axis=1)
        distance[chosen] = np.inf
        chosen.append(int(distance.argmin()))
    return np.array(chosen)
