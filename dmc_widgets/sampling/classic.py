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
from dmc_widgets.sampling.straightening import linear_shape

MIGRATION_CHANCE = 0.05
_JITTER = 0.001
# Chains move in this unit, which is so small that the way there and back rounds nothing. Crossover amplifies rounding,
# so a run would otherwise depend on how its iterations were shared among calls of `step`.
_UNIT = 2.0**-200
_LEVEL = 2  # Compression this fine is seldom refined, which would restart the kept draws.
_STRANDING_DRAWS = 200
_STRANDING_RANK = 190  # Far enough to take many hundreds of iterations to crawl back, without being a freak.
_RECENT = 200  # Iterations over which the acceptance rate is taken.
_ROW = np.dtype([("migration_on", bool), ("migrated", bool), ("acceptance", float)])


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


class Proposal(NamedTuple):
    """One chain's turn in an iteration, in the prior's coordinates, which are what the chains move in.

    Attributes:
        chains: Where every chain was when the turn came.
        position: What was proposed; NaN if the chain sat a migration out.
        donors: As in `Steps`.
    """

    chains: Floats
    position: Floats
    donors: Ints
    migrated: bool
    accepted: bool


class ClassicSampler:
    """Three chains per parameter that start at draws from the prior. Call `step` to move them.

    Attributes:
        migration: Whether 5% of iterations are migrations. Switch it at any time.
        iteration: How many have been run.
        strandings: The iteration and chain of each call of `strand`.
        refinements: The iterations at which `verify` made the likelihood finer.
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
        self._shape = linear_shape(np.zeros(len(self.prior)), _UNIT * np.eye(len(self.prior)))
        self._values = np.empty((0, self.chains, len(self.prior)))
        self._logs = np.empty((0, self.chains, 2))
        self._rows = np.empty(0, _ROW)
        self._clean_from = 0
        self._latest: tuple[Floats, Steps] | None = None
        self.strandings: list[tuple[int, int]] = []
        self.refinements: list[int] = []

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

    @property
    def migration_on(self) -> Bools:
        """For each iteration, whether migration was switched on."""
        return self._rows["migration_on"][: self.iteration]

    @property
    def migrated(self) -> Bools:
        """For each iteration, whether it was a migration."""
        return self._rows["migrated"][: self.iteration]

    @property
    def acceptance_rate(self) -> float:
        """The share of recent crossovers that were accepted."""
        shares = self._rows["acceptance"][: self.iteration][-_RECENT:][~self.migrated[-_RECENT:]]
        return float(shares.mean()) if shares.size else math.nan

    def step(self, iterations: int = 1) -> Steps:
        """Run on, and say what happened."""
        if not (isinstance(iterations, int | np.integer) and iterations >= 1):
            raise ValueError(f"iterations must be a whole number, 1 or more, not {iterations!r}.")
        migration, chances = bool(self.migration), np.zeros(len(Move))
        chances[[Move.MIGRATION, Move.CROSSOVER]] = MIGRATION_CHANCE * migration, 1
        settings = Settings(chances, 2.38 / math.sqrt(2 * len(self.prior)), _JITTER / _UNIT)
        before = self.population.positions.copy()
        out = self.population.run(iterations, settings, self._shape, record=True)
        values = self.prior.to_values(out.positions)
        steps = Steps(
            values=values,
            log_likelihood=out.log_likelihood,
            log_posterior=out.log_likelihood + self.prior.log_density(values),
            migration_on=np.full(iterations, migration),
            migrated=(out.events[..., MOVE] == Move.MIGRATION).any(axis=1),
            proposals=self.prior.to_values(out.proposals),
            donors=out.events[..., [FIRST_DONOR, SECOND_DONOR]],
            accepted=out.events[..., WAS_ACCEPTED] == 1,
        )
        self._record(steps)
        last = Steps(*(field[-1].copy() for field in steps))
        self._latest = out.positions[-2].copy() if iterations > 1 else before, last
        return steps

    def _record(self, steps: Steps) -> None:
        start, end = self.iteration, self.iteration + len(steps.values)
        if end > len(self._values):
            self._values, self._logs = (_with_room(old[:start], 2 * end) for old in (self._values, self._logs))
            self._rows = _with_room(self._rows[:start], 2 * end)
        self._values[start:end] = steps.values
        self._logs[start:end] = np.stack([steps.log_likelihood, steps.log_posterior], axis=-1)
        rows = self._rows[start:end]
        rows["migration_on"], rows["migrated"] = steps.migration_on, steps.migrated
        rows["acceptance"] = steps.accepted.mean(axis=1)
        self.iteration = end
        if steps.migration_on[-1]:
            self._clean_from = end

    def last_proposal(self, chain: int = 0) -> Proposal:
        """What one chain tried in the latest iteration."""
        self._check_chain(chain)
        if self._latest is None:
            raise ValueError("No chain has proposed anything yet. Call step() first.")
        before, last = self._latest
        # In a crossover the chains go in order, so those before this one have already moved.
        moved = 0 if last.migrated else chain
        chains = np.concatenate([self.prior.to_coordinates(last.values[:moved]), before[moved:]])
        with np.errstate(invalid="ignore"):
            position = self.prior.to_coordinates(last.proposals[chain])
        return Proposal(chains, position, last.donors[chain], bool(last.migrated), bool(last.accepted[chain]))

    def strand(self, chain: int = 0) -> None:
        """Throw a chain far from the others, to a poor but possible draw from the prior."""
        self._check_chain(chain)
        population, positions = self.population, self.population.positions.copy()
        others = np.delete(positions, chain, axis=0)
        population.start(_STRANDING_DRAWS)
        # Crossover's steps are as long as the others are spread, so the way back is measured in that spread.
        offsets = population.positions - others.mean(axis=0)
        distances = np.linalg.norm(offsets @ np.linalg.pinv(others - others.mean(axis=0), rtol=1e-9), axis=1)
        positions[chain] = population.positions[np.argsort(distances)[_STRANDING_RANK]]
        population.place(positions)
        self._clean_from = self.iteration
        self.strandings.append((self.iteration, chain))

    def _check_chain(self, chain: int) -> None:
        if chain not in range(self.chains):
            raise ValueError(f"There is no chain {chain!r}: they are numbered from 0 to {self.chains - 1}.")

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
            self.refinements.append(self.iteration)
            return False
        return True


def _with_room[Table: np.ndarray](table: Table, rows: int) -> Table:
    """A longer copy. The spare rows take no memory until they are written."""
    longer = np.empty_like(table, shape=(rows, *table.shape[1:]))
    longer[: len(table)] = table
    return longer
