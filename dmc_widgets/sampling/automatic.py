"""The sampler behind `fit`: from the prior to converged draws, with nothing to tune.

1. Search. Many chains start at draws from the prior, and the likelihood is brought in by degrees.
2. Warm-up. Stuck chains are repaired, and the posterior's shape is learned, in rounds of growing length.
3. Sampling. A few of the chains run on with that shape frozen and migration off, until R-hat and ESS are met. If
   that is going badly, the draws so far teach a better shape and are discarded.

No decision reads a clock, so one seed gives one result.
"""

import math
from collections.abc import Generator, Iterator
from typing import NamedTuple

import numpy as np

from dmc_widgets.numerics.arrays import Floats
from dmc_widgets.numerics.convergence import MAX_RHAT, MIN_ESS, Diagnostics, diagnose
from dmc_widgets.sampling import straightening
from dmc_widgets.sampling.metropolis import SQUARED_JUMP, TRIED, Output, Settings
from dmc_widgets.sampling.moves import Move
from dmc_widgets.sampling.population import Population

CHAINS = 8  # R-hat needs an ESS of over 100 per chain to reach 1.01, so more chains only cost time.
_FEWEST_ITERATIONS = 20
_MOST_KEPT = 6000  # Draws per chain. Past that they are thinned.
_MOST_LEARNED_FROM = 12_000
_LEAST_CHANCES = np.array([0, 0.06, 0.04, 0.04, 0.02])  # By move, however badly it has done.


class Progress(NamedTuple):
    """Where the sampler is: a stage in words, and a rough share of the work that is done."""

    stage: str
    share: float
    diagnostics: Diagnostics | None = None


type Steps[T] = Generator[Progress, None, T]


class AutomaticSampler:
    """Iterate over `run()` to sample, and stop whenever you like: the attributes always hold what is done.

    Attributes:
        positions: The kept draws, shaped (chain, draw, parameter); empty until warm-up is over.
        log_likelihood: Their log-likelihoods.
        repaired: How many stuck chains were moved during warm-up.
        finished: Whether it ran to its end, which is convergence or the limit.
    """

    def __init__(self, population: Population, ess: float = MIN_ESS, max_evaluations: int | None = None) -> None:
        self.population, self.ess = population, ess
        self._size = size = len(population.prior)
        self._max_evaluations = max_evaluations
        self.repaired, self.finished = 0, False
        self._shape = straightening.identity_shape(size)
        self._settings = Settings(np.array([0, 0.2, 0.3, 0.3, 0.2]), 2.38 / math.sqrt(2 * size), 1e-4)
        self._progress = Progress("finding start points", 0.0)
        self._discard()

    @property
    def kept(self) -> tuple[Floats, Floats]:
        return self.positions, self.log_likelihood

    @property
    def max_evaluations(self) -> int:
        """By default about a minute's work, but never so few that a healthy fit would be cut short."""
        affordable = 1e10 / (self.population.cost + 30 * self._size)
        default = max(min(affordable, 400_000 * self._size), 30_000 * self._size) * max(self.ess / MIN_ESS, 1)
        return self._max_evaluations or int(default)

    @property
    def _evaluations_left(self) -> int:
        return self.max_evaluations - self.population.evaluations

    @property
    def _must_sample(self) -> bool:
        """Whether the limit is so near that only sampling now will leave draws to diagnose."""
        return self._evaluations_left < 0.3 * self.max_evaluations

    def run(self, earlier: tuple[Floats, Floats] | None = None) -> Iterator[Progress]:
        """Sample until converged or at the limit. `earlier` is a run's `positions` and `log_likelihood`, to add to."""
        population = self.population
        if earlier is None:
            yield from self._search()
            yield from self._warm_up()
            population.keep(population.rng.choice(len(population.positions), CHAINS, replace=False))
        else:
            self.positions, self.log_likelihood = earlier
            population.place(self.positions[-CHAINS:, -1])
            population.refine(population.positions, population.log_likelihood)
            self._learn(self.positions.swapaxes(0, 1))
        self._settings = self._settings._replace(power=1.0)
        self._settings.chances[Move.MIGRATION] = 0
        yield from self._sample()

    def _search(self) -> Steps[None]:
        population = self.population
        population.start(max(64, 12 * self._size))
        count, power, seen = len(population.positions), 0.0, population.positions
        while power < 1 and not self._must_sample:
            gap = population.log_likelihood - population.log_likelihood.max()
            rise = _affordable_rise(gap, 1 - power)
            power = 1.0 if rise == 1 - power else power + rise
            self._progress = Progress("finding start points", 0.25 * max(1 + math.log10(power) / 5, 0))
            self._shape = straightening.learn_linear(seen)
            edges = np.cumsum(np.exp(rise * gap))
            population.keep(np.searchsorted(edges, (population.rng.random() + np.arange(count)) / count * edges[-1]))
            self._settings = self._settings._replace(power=power)
            out = yield from self._advance(self._iterations_to_move(T["move"]))
            seen = out.positions.reshape(-1, self._size)
        self._seen = seen

    def _warm_up(self) -> Steps[None]:
        population = self.population
        count = len(population.positions)
        self._shape = straightening.learn_linear(self._seen)
        for index, draws in enumerate(T["rounds"]):
            if self._must_sample:
                return
            self._progress = Progress("warming up", 0.25 + 0.05 * index)
            self._settings.chances[Move.MIGRATION] = 0.05 if index == 0 else 0
            out = yield from self._advance(max(int(draws * self._size / count), self._iterations_to_move(T["warm"])))
            self._repair()
            settled = out.positions[len(out.positions) // 4 :]
            if index == 0:
                population.refine(out.positions[-1], out.log_likelihood[-1])
            self._learn(settled)

    def _sample(self) -> Steps[None]:
        population = self.population
        wanted = max(int(T["first"] * self.ess * self._iterations_to_move(2) / CHAINS), self._bargain())
        while True:
            self._progress = self._progress._replace(stage="sampling")
            yield from self._extend(wanted)
            diagnostics = diagnose(population.prior.to_values(self.positions))
            iterations = self.positions.shape[1] * self._thinning
            # Both ESS and 1 / (R-hat² - 1) grow in proportion to the draws.
            shortfall = np.nan_to_num(
                max((self.ess / diagnostics.ess).max(), (diagnostics.rhat.max() ** 2 - 1) / (MAX_RHAT**2 - 1)), nan=100
            )
            self._progress = Progress("sampling", 0.4 + 0.6 / max(shortfall, 1), diagnostics)
            if T["log"]:
                print(
                    population.evaluations,
                    iterations,
                    diagnostics.ess.min().round(),
                    diagnostics.rhat.max().round(3),
                    self._settings.chances.round(2),
                    self._jump.round(2),
                    population.level,
                )
            flat = self.positions.reshape(-1, self._size)
            if population.refine(flat, self.log_likelihood.ravel()):
                wanted = int(iterations * min(max(shortfall, 1), 2))
            elif not diagnostics.failing(self.ess).size or self._evaluations_left <= 0:
                self.finished = True
                return
            elif self._must_sample or (shortfall - 1) * iterations * CHAINS < T["relearn"] * population.evaluations:
                wanted = int(iterations * min(1.15 * shortfall - 1, 1))
                continue
            else:
                wanted = int(iterations * T["grow"])
            self._repair()
            self._learn(self.positions.swapaxes(0, 1), float(np.nanmedian(np.append(diagnostics.ess, 10))))
            self._discard()

    def _bargain(self) -> int:
        """Iterations that take about 20 ms. Draws that cheap are worth having, for steadier intervals."""
        return min(int(T["bargain"] / (self.population.cost + 30 * self._size) / CHAINS), 2000)

    def _extend(self, iterations: int) -> Steps[None]:
        """Add to the kept draws, which stay whole after each batch."""
        iterations = max(min(iterations, -(-self._evaluations_left // CHAINS)), _FEWEST_ITERATIONS)
        while iterations > 0:
            if self.positions.shape[1] >= _MOST_KEPT:
                self.positions, self.log_likelihood = (
                    self.positions[:, ::-2][:, ::-1],
                    self.log_likelihood[:, ::-2][:, ::-1],
                )
                self._thinning *= 2
            draws = min(-(-iterations // self._thinning), _MOST_KEPT - self.positions.shape[1])
            iterations -= draws * self._thinning
            for out in self._batches(draws, self._thinning):
                kept = slice(self._thinning - 1, None, self._thinning)
                self.positions = np.concatenate([self.positions, out.positions[kept].swapaxes(0, 1)], axis=1)
                self.log_likelihood = np.concatenate([self.log_likelihood, out.log_likelihood[kept].T], axis=1)
                self._tally += out.tally
                yield self._progress

    def _discard(self) -> None:
        self.positions, self.log_likelihood = np.empty((CHAINS, 0, self._size)), np.empty((CHAINS, 0))
        self._thinning, self._tally = 1, np.zeros((len(Move), 3))
        self._jump = getattr(self, "_jump", np.float64(0.3))

    def _batches(self, count: int, unit: int = 1) -> Iterator[Output]:
        """Run `count` units of iterations, in batches whose size depends only on the cost of the likelihood."""
        population = self.population
        per_batch = max(int(2e7 / ((population.cost + 30 * self._size) * len(population.positions) * unit)), 1)
        for done in range(0, count, per_batch):
            yield population.run(min(per_batch, count - done) * unit, self._settings, self._shape)

    def _advance(self, iterations: int) -> Steps[Output]:
        """Run draws that will not be kept, and retune the moves by how far they took the chains."""
        parts = []
        for out in self._batches(iterations):
            parts.append(out)
            yield self._progress
        self._retune(sum(part.tally for part in parts))
        return out._replace(
            positions=np.concatenate([part.positions for part in parts]),
            log_likelihood=np.concatenate([part.log_likelihood for part in parts]),
        )

    def _retune(self, tally: Floats) -> None:
        reach = (tally[:, SQUARED_JUMP] + 0.01) / (tally[:, TRIED] + 1) / self._size
        reach[Move.MIGRATION] = 0
        chances = _LEAST_CHANCES + (1 - _LEAST_CHANCES.sum()) * reach**3 / (reach**3).sum()
        self._settings, self._jump = self._settings._replace(chances=chances), chances @ reach

    def _iterations_to_move(self, squared_distance: float) -> int:
        """How long a chain takes to travel so far per coordinate. Two independent draws are 2 apart."""
        return min(math.ceil(squared_distance / self._jump), T["cap"] + self._size)

    def _learn(self, positions: Floats, effective: float | None = None) -> None:
        iterations, count, size = positions.shape
        if effective is None:
            effective = count * (1 + iterations * min(self._jump / 4, 1))
        else:
            self._retune(self._tally)
        flat = positions[:: -(-iterations * count // _MOST_LEARNED_FROM)].reshape(-1, size)
        self._shape = straightening.learn(flat, min(effective, len(flat)))

    def _repair(self) -> None:
        """Move each chain whose posterior density is far below what chance allows onto a healthy one."""
        density = self.population.log_posterior
        stuck = ~(density > np.median(density[np.isfinite(density)]) - 10 - 3 * math.sqrt(self._size))
        if stuck.any():
            rows = np.arange(density.size)
            rows[stuck] = self.population.rng.choice(rows[~stuck], stuck.sum())
            self.population.keep(rows)
            self.repaired += int(stuck.sum())


def _affordable_rise(gap: Floats, most: float) -> float:
    """The largest rise in the likelihood's power after which half of the chains still carry weight."""
    rises = most * 0.8 ** np.arange(120)
    weights = np.exp(np.maximum(np.outer(rises, gap), -50))
    enough = weights.sum(axis=1) ** 2 >= T["keep"] * gap.size * (weights**2).sum(axis=1)
    return float(rises[enough.argmax() if enough.any() else -1])


T = dict(
    move=1.0, warm=3, rounds=(100, 150, 300), first=1.5, relearn=1.0, grow=1.5, bargain=5e6, cap=15, keep=0.4, log=0
)
