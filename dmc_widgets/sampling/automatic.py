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
from dmc_widgets.numerics.convergence import MIN_ESS, Diagnostics, diagnose
from dmc_widgets.sampling.adaptation import Adaptation
from dmc_widgets.sampling.population import MOST_COMPRESSION_ERROR, Population

CHAINS = 8  # R-hat needs an ESS of over 100 per chain to reach 1.01, so more chains only cost time.
_WARM_UP_DRAWS = (100, 200, 400, 600)  # Per parameter, in each round.
_FEWEST_ITERATIONS = 20
_MOST_KEPT = 6000  # Draws per chain. Past that they are thinned, unless the ESS asked for needs more.
_BARGAIN_COST = 5e6  # About 25 ms. Draws that cheap are worth having, for steadier intervals.
_LIMIT_COST = 1e10  # About a minute.


class Progress(NamedTuple):
    """Where the sampler is: a stage in words, and a rough share of the work that is done."""

    stage: str
    share: float
    diagnostics: Diagnostics | None = None


class Kept(NamedTuple):
    """Draws that count as results, by chain and then draw."""

    positions: Floats
    log_likelihood: Floats


type Steps[T] = Generator[Progress, None, T]


class AutomaticSampler:
    """Iterate over `run()` to sample, and stop whenever you like: the attributes always hold what is done.

    Attributes:
        kept: Empty until warm-up is over.
        finished: Whether it ran to its end, which is convergence or the limit.
        diagnostics: Those of the kept draws, once it has finished.
    """

    def __init__(self, population: Population, ess: float = MIN_ESS, max_evaluations: int | None = None) -> None:
        self.population, self.ess, self.adaptation = population, ess, Adaptation(population)
        self.finished, self._thinning = False, 1
        self.diagnostics: Diagnostics | None = None
        self._size = size = len(population.prior)
        # By default the limit is a time, but never so few proposals that a healthy fit would be cut short.
        affordable = max(min(_LIMIT_COST / self.adaptation.cost, 400_000 * size), 1_500 * size * (size + 10))
        self._limit = int(max_evaluations or affordable * ess / MIN_ESS)
        self._most_kept = max(_MOST_KEPT, 2 * math.ceil(2 * ess / CHAINS))
        self._discard()

    @property
    def _evaluations_left(self) -> int:
        return self._limit - self.population.evaluations

    @property
    def _must_sample(self) -> bool:
        """Whether the limit is so near that only sampling now will leave draws to diagnose."""
        return self._evaluations_left < 0.4 * self._limit

    def run(self, earlier: Kept | None = None) -> Iterator[Progress]:
        """Sample until converged or at the limit, adding to the draws of an earlier run if there are any."""
        population = self.population
        if earlier is None:
            yield from self._warm_up()
            population.keep(population.rng.choice(len(population.positions), CHAINS, replace=False))
        else:
            self.kept = earlier
            population.place(earlier.positions[:, -1])
            population.refine(population.positions, population.log_likelihood, MOST_COMPRESSION_ERROR / 10)
            self.adaptation.learn(earlier.positions.swapaxes(0, 1))
        yield from self._sample()
        self.finished = True

    def _warm_up(self) -> Steps[None]:
        """Leave many chains spread over the posterior, and its shape learned."""
        population, adaptation = self.population, self.adaptation
        adaptation.learn_linear((yield from self.search()))
        for index, draws in enumerate(_WARM_UP_DRAWS):
            if self._must_sample:
                return
            iterations = max(draws * self._size // len(population.positions), adaptation.iterations_to_move(3))
            progress = Progress("warming up", 0.25 + 0.05 * index)
            positions = yield from self._advance(iterations, progress, migration=0.05 if index == 0 else 0.0)
            adaptation.repair()
            if index == 1:  # A margin now spares most fits a failed check later, which discards their draws.
                population.refine(population.positions, population.log_likelihood, MOST_COMPRESSION_ERROR / 3)
            adaptation.learn(positions[iterations // 4 :])

    def search(self) -> Steps[Floats]:
        """Raise the likelihood's power from 0 to 1. At each rise the chains that fit worst give way to copies of
        those that fit best, and then all move. Returns their last few positions."""
        population, count = self.population, max(64, 12 * self._size)
        population.start(count)
        power, positions = 0.0, population.positions
        while power < 1 and not self._must_sample:
            gap = population.log_likelihood - population.log_likelihood.max()
            rise = _affordable_rise(gap, 1 - power)
            power = 1.0 if rise == 1 - power else power + rise
            self.adaptation.learn_linear(positions)
            edges = np.cumsum(np.exp(rise * gap))
            population.keep(np.searchsorted(edges, (population.rng.random() + np.arange(count)) / count * edges[-1]))
            progress = Progress("finding start points", 0.25 * max(1 + math.log10(power) / 5, 0))
            positions = yield from self._advance(self.adaptation.iterations_to_move(1.7), progress, power=power)
        return positions

    def _advance(
        self, iterations: int, progress: Progress, power: float = 1.0, migration: float = 0.0
    ) -> Steps[Floats]:
        parts = []
        for out in self.adaptation.batches(iterations, power=power, migration=migration):
            parts.append(out.positions)
            yield progress
        return np.concatenate(parts)

    def _sample(self) -> Steps[None]:
        population, adaptation = self.population, self.adaptation
        bargain = min(_BARGAIN_COST / adaptation.cost, 16_000)
        wanted = max(1.5 * self.ess * adaptation.iterations_to_move(2), bargain) / CHAINS
        progress = Progress("sampling", 0.5)
        while True:
            yield from self._extend(wanted, progress)
            positions, log_likelihood = self.kept
            self.diagnostics = diagnostics = diagnose(population.prior.to_values(positions))
            iterations, shortfall = positions.shape[1] * self._thinning, diagnostics.shortfall(self.ess)
            progress = Progress("sampling", 0.5 + 0.5 / max(shortfall, 1), diagnostics)
            if population.refine(positions.reshape(-1, self._size), log_likelihood.ravel()):
                wanted = iterations * min(max(shortfall, 1), 2)
            elif not diagnostics.failing(self.ess).size or self._evaluations_left <= 0:
                return
            elif self._must_sample or (shortfall - 1) * iterations * CHAINS < 0.4 * population.evaluations:
                wanted = iterations * min(1.15 * shortfall - 1, 1)
                continue
            else:
                wanted = 1.5 * iterations
            adaptation.repair()
            adaptation.learn(positions.swapaxes(0, 1), float(np.median(np.nan_to_num(diagnostics.ess))))
            self._discard()

    def _extend(self, wanted: float, progress: Progress) -> Steps[None]:
        """Add to the kept draws, which are whole after each batch."""
        iterations = max(math.ceil(min(wanted, self._evaluations_left / CHAINS)), _FEWEST_ITERATIONS)
        while iterations > 0:
            if self.kept.positions.shape[1] >= self._most_kept:
                self.kept, self._thinning = Kept(*(table[:, 1::2] for table in self.kept)), 2 * self._thinning
            draws = min(-(-iterations // self._thinning), max(self._most_kept - self.kept.positions.shape[1], 1))
            iterations -= draws * self._thinning
            for out in self.adaptation.batches(draws, unit=self._thinning):
                added = (table[self._thinning - 1 :: self._thinning].swapaxes(0, 1) for table in out[:2])
                self.kept = Kept(*(np.concatenate(pair, axis=1) for pair in zip(self.kept, added, strict=True)))
                yield progress

    def _discard(self) -> None:
        self.kept, self._thinning = Kept(np.empty((CHAINS, 0, self._size)), np.empty((CHAINS, 0))), 1


def _affordable_rise(gap: Floats, most: float) -> float:
    """The largest rise in the likelihood's power that leaves the weight spread over 40% of the chains."""
    rises = most * 0.8 ** np.arange(120)
    weights = np.exp(np.maximum(np.outer(rises, gap), -50))
    enough = weights.sum(axis=1) ** 2 >= 0.4 * gap.size * (weights**2).sum(axis=1)
    return float(rises[enough.argmax() if enough.any() else -1])
