"""A population of chains on one posterior: where they start, and running them on."""

import numpy as np
import pandas as pd

from dmc_widgets.data.checks import MISSING, DataError, name_rows
from dmc_widgets.data.labels import listing
from dmc_widgets.models.likelihood import EXACT_LEVEL, Likelihood
from dmc_widgets.models.prior import JointPrior
from dmc_widgets.numerics.arrays import Floats, Ints
from dmc_widgets.priors import Distribution
from dmc_widgets.sampling.metropolis import (
    LOG_LIKELIHOOD,
    LOG_PRIOR,
    Buffers,
    Chains,
    Output,
    Settings,
    Target,
    iterate,
)
from dmc_widgets.sampling.moves import Move
from dmc_widgets.sampling.straightening import Shape, identity_shape

MOST_COMPRESSION_ERROR = 0.01
_START_ROUNDS = 200
_CHECKED_DRAWS = 12


class Population:
    """Chains, in the prior's coordinates, with a likelihood that is compressed for as long as that does no harm.

    Attributes:
        level: The likelihood's level of detail.
        evaluations: How many proposals have been made.
    """

    def __init__(self, prior: JointPrior, data: pd.DataFrame, rng: np.random.Generator, level: int = 0) -> None:
        if not prior:
            raise ValueError("This model has no free parameters to fit: every one is fixed.")
        self.prior, self.data, self.rng = prior, data, rng
        self.likelihood = Likelihood(prior.model, data)
        self.evaluations = 0
        self._chains = Chains(np.empty((0, len(prior))), np.empty((0, 3)))
        self.use_level(level)

    @property
    def positions(self) -> Floats:
        return self._chains.positions

    @property
    def log_likelihood(self) -> Floats:
        return self._chains.scores[:, LOG_LIKELIHOOD]

    @property
    def log_posterior(self) -> Floats:
        """Up to a constant, as a density over the coordinates."""
        return self._chains.scores[:, LOG_PRIOR] + self.log_likelihood

    @property
    def target(self) -> Target:
        return self._target

    @property
    def cost(self) -> int:
        """Roughly how many density evaluations one likelihood takes. Unlike a clock, it is the same on every run."""
        return self.likelihood.cost(self._target.plan)

    def place(self, positions: Floats) -> None:
        """Replace the chains by ones at these positions."""
        self._chains = Chains(np.array(positions, dtype=float, order="C"), np.full((len(positions), 3), np.nan))
        self.run(0, Settings(np.zeros(len(Move)), 0.0, 0.0), identity_shape(len(self.prior)))

    def keep(self, rows: Ints) -> None:
        """Replace the chains by copies of these."""
        self._chains = Chains(*(table[rows] for table in self._chains))

    def start(self, count: int) -> None:
        """Place chains at draws from the prior that make the data possible, or say why there are none."""
        distributions, found = self._below_fastest_rts(), np.empty((0, len(self.prior)))
        for _ in range(_START_ROUNDS):
            tried = self.prior.scaled(np.column_stack([one.sample(count, self.rng) for one in distributions]))
            self.place(tried)
            found = np.concatenate([found, tried[np.isfinite(self.log_posterior)]])
            if len(found) >= count:
                break
        if not len(found):
            raise self._why_impossible(self.prior.to_values(tried))
        if len(found) != count or not np.array_equal(found, tried):
            self.place(np.resize(found, tried.shape))

    def run(self, iterations: int, settings: Settings, shape: Shape, *, record: bool = False) -> Output:
        count, size = self.positions.shape
        recorded = iterations if record else 0
        out = Output(
            positions=np.empty((iterations, count, size)),
            log_likelihood=np.empty((iterations, count)),
            tally=np.zeros((len(Move), 3)),
            events=np.full((recorded, count, 4), -1),
            proposals=np.full((recorded, count, size), np.nan),
        )
        buffers = Buffers(
            straight=np.empty((count, size)),
            sources=np.empty((count, size)),
            order=np.empty(count, dtype=np.int64),
            proposal=np.empty(size),
            position=np.empty(size),
            whitened=np.empty((2, size)),
        )
        iterate(self.rng, self._target, shape, settings, self._chains, buffers, out)
        self.prior.model.raise_deferred()
        self.evaluations += iterations * count
        return out

    def refine(self, positions: Floats, log_likelihood: Floats, error: float = MOST_COMPRESSION_ERROR) -> bool:
        """Check some of these draws against the exact likelihood, and add detail until it is within `error` there.

        Returns whether their own log-likelihoods were so far out that the draws are not from the exact posterior.
        """
        # Compression fails first at an extreme, such as a t0 just under the fastest RT.
        rows = np.linspace(0, len(positions) - 1, _CHECKED_DRAWS).astype(int)
        rows = np.unique(np.concatenate([rows, positions.argmin(axis=0), positions.argmax(axis=0)]))
        values, first_level = self.prior.to_values(positions[rows]), self.level
        exact = self.likelihood.totals(values)
        while self.level < EXACT_LEVEL:
            if np.allclose(self.likelihood.totals(values, self._target.plan), exact, rtol=0, atol=error):
                break
            self.use_level(self.level + 1)
        if self.level > first_level:
            self.place(self.positions)
        return not np.allclose(log_likelihood[rows], exact, rtol=0, atol=MOST_COMPRESSION_ERROR)

    def use_level(self, level: int) -> None:
        plan = self.likelihood.plan(level)
        self.level, self._target = level, Target(self.prior.table, plan, self.likelihood.workspace(plan))

    def _below_fastest_rts(self) -> list[Distribution]:
        """The prior's distributions, with each non-decision time cut off where it would exceed an RT."""
        distributions, table = list(self.prior.values()), self.prior.table
        for name, row in self.likelihood.ceilings.items():
            j = self.prior.model.parameters.index(name)
            if table.partners[j] < 0:
                try:
                    distributions[j] = distributions[j].truncated(upper=self.likelihood.rt[row] + table.shifts[j])
                except ValueError:
                    raise self._too_fast(list(self.prior)[j], row) from None
        return distributions

    def _too_fast(self, name: str, row: int) -> ValueError:
        stated = f"The prior for {name!r}, {self.prior[name]}," if name in self.prior else f"The setting of {name!r}"
        return DataError(
            f"{stated} excludes the data: non-decision time must be shorter than every RT, and row "
            f"{self.data.index[row]} has {self.likelihood.rt[row]:g} s. Let {name!r} be smaller, drop the trial if it "
            "was an anticipation, or let such trials be guesses with include=['lapse']."
        )

    def _why_impossible(self, values: Floats) -> ValueError:
        model, rt = self.prior.model, self.likelihood.rt
        allowed = values[~np.isnan(self.likelihood.totals(values))]
        if not len(allowed):
            theta = dict(zip(model.parameters, values[0], strict=True))
            rules = [
                limit.rule for cell in model.typical_cells for limit in model.limits(cell, theta) if not limit.holds
            ]
            rule = rules[0] if rules else "A derived parameter must be within its bounds on every trial"
            return ValueError(f"{rule}, and no draw from the prior satisfies that. Change those parameters' priors.")
        never = np.all([self.likelihood.pointwise(row) == -np.inf for row in allowed[:20]], axis=0)
        if (silent := never & (self.likelihood.responses == MISSING)).any():
            remedy = "Drop them" if model.design.late == "dropped" else (
                "Drop them, as in data.dropna(subset='R'), or explain them: include=['gf'] in the model for failures "
                "to start, or deadline= in the design"
            )  # fmt: skip
            return DataError(
                f"There is no response in {name_rows(self.data, silent)}, but this model always gives one. {remedy}."
            )
        if (late := rt > (model.design.deadline or np.inf)).any():
            return DataError(
                f"Column 'RT' is past the deadline of {model.design.deadline:g} s in {name_rows(self.data, late)}. "
                "Correct the deadline, or make 'R' and 'RT' missing in those rows."
            )
        fastest, onsets = (
            np.nanargmin(rt),
            [name for name in [*self.prior, *model.fixed] if name.startswith(("t0", "Ter"))],
        )
        if onsets and (never[fastest] or not never.any()):
            return self._too_fast(onsets[0], int(fastest))
        return DataError(
            f"No draw from the prior makes {name_rows(self.data, never) if never.any() else 'every trial'} possible. "
            f"Check that the design offers that response there, and the priors of {listing(self.prior)}."
        )
