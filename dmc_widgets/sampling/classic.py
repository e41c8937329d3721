"""DE-MCMC as DMC runs it (Turner et al., 2013), one iteration at a time, for lessons to show."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from dmc_widgets.models.model import Model
from dmc_widgets.models.prior import JointPrior, Priors
from dmc_widgets.numerics.arrays import Bools, Floats, Ints, Seed
from dmc_widgets.sampling.metropolis import FIRST_DONOR, MOVE, SECOND_DONOR, WAS_ACCEPTED, Settings
from dmc_widgets.sampling.moves import Move
from dmc_widgets.sampling.population import Population
from dmc_widgets.sampling.straightening import identity_shape

MIGRATION_CHANCE = 0.05
_JITTER = 0.001
_LEVEL = 2  # Compression this fine is seldom refined, which would restart the kept draws.
_STRANDING_DRAWS = 200


class Steps(NamedTuple):
    """Some iterations, indexed first by iteration and then by chain. Values are in the order of `model.parameters`.

    Attributes:
        values: Where each chain was afterwards.
        migration_on: Whether migration was switched on, and `migrated` whether the iteration was one.
        proposals: What each chain proposed; NaN for one that sat a migration out.
        donors: For a crossover, the chains whose difference (first less second) was added. For a migration, the
            chain that was copied, and -1.
    """

    values: Floats
    log_likelihood: Floats
    log_posterior: Floats
    migration_on: Bools
    migrated: Bools
    proposals: Floats
    donors: Ints
    accepted: Bools


class ClassicSampler:
    """Three chains per parameter that start at draws from the prior. Call `step` to move them.

    Attributes:
        migration: Whether 5% of iterations are migrations. Switch it at any time.
        iteration: How many have been run.
    """

    def __init__(
        self,
        model: Model,
        data: pd.DataFrame,
        prior: Priors | None = None,
        seed: Seed = None,
        *,
        chains: int | None = None,
        migration: bool = True,
    ) -> None:
        if chains is not None and chains < 3:
            raise ValueError(f"Crossover moves a chain by two others, so it needs at least 3 chains, not {chains}.")
        self.model, self.data, self.prior, self.migration = model, data, JointPrior(model, prior), migration
        self.population = Population(self.prior, data, np.random.default_rng(seed), _LEVEL)
        self.chains = chains or 3 * len(self.prior)
        self.population.start(self.chains)
        self.iteration = 0
        self._shape = identity_shape(len(self.prior))
        self._values = np.empty((0, self.chains, len(self.prior)))
        self._logs = np.empty((0, self.chains, 2))
        self._clean_from = 0

    @property
    def current(self) -> Floats:
        """Where each chain is now."""
        return self.prior.to_values(self.population.positions)

    @property
    def values(self) -> Floats:
        """Every iteration so far, shaped (iteration, chain, parameter)."""
        return self._values[: self.iteration]

    @property
    def log_likelihood(self) -> Floats:
        return self._logs[: self.iteration, :, 0]

    @property
    def log_posterior(self) -> Floats:
        return self._logs[: self.iteration, :, 1]

    def step(self, iterations: int = 1) -> Steps:
        """Run on, and say what happened."""
        chances = np.zeros(len(Move))
        chances[[Move.MIGRATION, Move.CROSSOVER]] = MIGRATION_CHANCE * self.migration, 1
        settings = Settings(chances, 2.38 / math.sqrt(2 * len(self.prior)), _JITTER)
        out = self.population.run(iterations, settings, self._shape, record=True)
        values = self.prior.to_values(out.positions)
        log_posterior = out.log_likelihood + self.prior.log_density(values)

        start, end = self.iteration, self.iteration + iterations
        if end > len(self._values):
            self._values, self._logs = (np.resize(old, (2 * end, *old.shape[1:])) for old in (self._values, self._logs))
        self._values[start:end], self._logs[start:end] = values, np.stack([out.log_likelihood, log_posterior], axis=-1)
        self.iteration = end
        if chances[Move.MIGRATION]:
            self._clean_from = end
        return Steps(
            values=values,
            log_likelihood=out.log_likelihood,
            log_posterior=log_posterior,
            migration_on=np.full(iterations, chances[Move.MIGRATION] > 0),
            migrated=(out.events[..., MOVE] == Move.MIGRATION).any(axis=1),
            proposals=self.prior.to_values(out.proposals),
            donors=out.events[..., [FIRST_DONOR, SECOND_DONOR]],
            accepted=out.events[..., WAS_ACCEPTED] == 1,
        )

    def strand(self, chain: int = 0) -> None:
        """Throw a chain far from the others, to a poor but possible draw from the prior."""
        population, positions = self.population, self.population.positions.copy()
        population.start(_STRANDING_DRAWS)
        spread = np.abs(population.positions - np.median(positions, axis=0)) / (positions.std(axis=0) + 1e-9)
        positions[chain] = population.positions[np.argsort(spread.max(axis=1))[_STRANDING_DRAWS * 3 // 4]]
        population.place(positions)
        self._clean_from = self.iteration

    @property
    def first_kept(self) -> int:
        """The first iteration that counts as a result.

        That is after any migration or stranding, and once every chain has reached the region where they now are.
        While some chain has yet to, the draws stay in, and R-hat shows it.
        """
        logs = self.log_posterior[self._clean_from :]
        if not len(logs):
            return self.iteration
        typical = np.median(logs[-1 - len(logs) // 4 :: 1 + len(logs) // 400])
        arrived = logs > typical - math.sqrt(len(self.prior))
        return self._clean_from + (int(arrived.argmax(axis=0).max()) if arrived.any(axis=0).all() else 0)

    def verify(self) -> bool:
        """Whether the kept draws agree with the exact likelihood. If compression harmed them, they no longer count."""
        first = self.first_kept
        positions = self.prior.to_coordinates(self.values[first:].reshape(-1, len(self.prior)))
        if len(positions) and self.population.refine(positions, self.log_likelihood[first:].ravel()):
            self._clean_from = self.iteration
            return False
        return True
