"""Runs a population while learning how best to move it: the posterior's shape, and which moves travel farthest."""

import math
from collections.abc import Iterator

import numpy as np

from dmc_widgets.numerics.arrays import Floats
from dmc_widgets.sampling import straightening
from dmc_widgets.sampling.metropolis import SQUARED_JUMP, TRIED, Output, Settings
from dmc_widgets.sampling.moves import Move
from dmc_widgets.sampling.population import Population

_BATCH_COST = 1e7  # About 50 ms, after which control returns for progress and for stopping.
_OVERHEAD_PER_PARAMETER = 25  # What a proposal costs beside the likelihood, in the same units.
_MOST_LEARNED_FROM = 12_000
FIRST_CHANCES = np.array([0, 0.2, 0.3, 0.3, 0.2])
_LEAST_CHANCES = np.array([0, 0.06, 0.04, 0.04, 0.02])  # By move, however badly it has done.


def favour_reach(tally: Floats, size: int, least: Floats = _LEAST_CHANCES) -> tuple[Floats, float]:
    """Chances that favour the moves that went farthest, and the squared jump per coordinate to expect of them."""
    reach = (tally[:, SQUARED_JUMP] + 0.01) / (tally[:, TRIED] + 1) / size * (least > 0)
    chances = least + (1 - least.sum()) * reach**3 / (reach**3).sum()
    return chances, float(chances @ reach)


class Adaptation:
    """Nothing changes here except in `learn` and `retune`, so the draws between two such calls are exact.

    Attributes:
        jump: The mean squared distance that an iteration moves each straightened coordinate.
    """

    def __init__(self, population: Population) -> None:
        self.population, self.size = population, len(population.prior)
        self.shape = straightening.identity_shape(self.size)
        self.jump = 0.3
        self._chances, self._tally = FIRST_CHANCES, np.zeros((len(Move), 3))

    @property
    def cost(self) -> float:
        """What one proposal costs, in evaluations of a density."""
        return self.population.cost + _OVERHEAD_PER_PARAMETER * self.size

    def batches(self, count: int, *, unit: int = 1, power: float = 1.0, migration: float = 0.0) -> Iterator[Output]:
        """Run `count` times `unit` iterations, in batches that are whole units."""
        chances = self._chances.copy()
        chances[Move.MIGRATION] = migration
        settings = Settings(chances, 2.38 / math.sqrt(2 * self.size), 1e-4, power)
        per_batch = max(int(_BATCH_COST / (self.cost * len(self.population.positions) * unit)), 1)
        for done in range(0, count, per_batch):
            out = self.population.run(min(per_batch, count - done) * unit, settings, self.shape)
            self._tally += out.tally
            yield out

    def iterations_to_move(self, squared_distance: float) -> int:
        """How long a chain takes to travel so far in each coordinate. Two independent draws are 2 apart."""
        return min(math.ceil(squared_distance / self.jump), 15 + self.size)

    def retune(self) -> None:
        """Favour the moves that have gone farthest since the last call."""
        if self._tally.any():
            self._chances, self.jump = favour_reach(self._tally, self.size)
            self._tally = np.zeros_like(self._tally)

    def learn(self, positions: Floats, effective: float | None = None) -> None:
        """Straighten by these positions, shaped (iteration, chain, parameter), which are worth `effective` draws."""
        self.retune()
        iterations, count, _ = positions.shape
        effective = effective or count * (1 + iterations * min(self.jump / 4, 1))
        flat = positions[:: -(-iterations * count // _MOST_LEARNED_FROM)].reshape(-1, self.size)
        self.shape = straightening.learn(flat, min(effective, len(flat)))

    def learn_linear(self, positions: Floats) -> None:
        self.retune()
        self.shape = straightening.learn_linear(positions.reshape(-1, self.size))

    def repair(self) -> None:
        """Move each chain whose posterior density is far below what chance allows onto a healthy one."""
        density = self.population.log_posterior
        stuck = density < np.median(density) - 10 - 3 * math.sqrt(self.size)
        rows = np.arange(density.size)
        rows[stuck] = self.population.rng.choice(rows[~stuck], stuck.sum())
        self.population.keep(rows)
