"""A fit's marginal likelihood: the likelihood averaged over the prior, as the model's joint limits truncate it."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from dmc_widgets.models.prior import JointPrior
from dmc_widgets.numerics.arrays import Bools, Floats, Seed
from dmc_widgets.numerics.threads import serial_blas
from dmc_widgets.results.bridge import MarginalLikelihood, bridge_sampling
from dmc_widgets.results.draws import evenly_spaced
from dmc_widgets.sampling.population import Population

if TYPE_CHECKING:
    from dmc_widgets.results.fit import Fit

_AFFORDABLE_WORK = 60_000_000  # As `Likelihood.cost` counts it.
_FEWEST_EVALUATIONS, _MOST_EVALUATIONS = 2000, 40_000
_CHECKED_DRAWS = 100
_PRIOR_BATCH, _MOST_PRIOR_BATCHES, _ALLOWED_WANTED = 5000, 40, 10_000


def log_allowed_share(prior: JointPrior, seed: Seed = 0) -> MarginalLikelihood:
    """The log of how much of the separate priors lies within the joint limits. The truncated prior is over that."""
    rng = np.random.default_rng(seed)

    def batch() -> Bools:
        stated = np.column_stack([distribution.sample(_PRIOR_BATCH, rng) for distribution in prior.values()])
        return prior.allows(prior.to_values(prior.scaled(stated)))

    return log_share(batch, _ALLOWED_WANTED)


def log_share(batch: Callable[[], Bools], wanted: int) -> MarginalLikelihood:
    """The log of the share of a prior's draws that are allowed, from batches of them until `wanted` have been."""
    allowed, tried = 0, 0
    for _ in range(_MOST_PRIOR_BATCHES):
        outcomes = batch()
        allowed, tried = allowed + int(outcomes.sum()), tried + outcomes.size
        if allowed == tried or allowed >= wanted:
            break
    if not allowed:
        raise ValueError("Almost all of this prior breaks the model's joint limits. Refit with one that is possible.")
    return MarginalLikelihood(math.log(allowed / tried), math.sqrt(1 / allowed - 1 / tried))


def faithful_population(prior: JointPrior, data: pd.DataFrame, draws: Floats, rng: np.random.Generator) -> Population:
    """It scores points as the sampler did: in the prior's coordinates, Jacobians included, and with a likelihood that
    is compressed only as far as it still agrees with the exact one at these draws."""
    population, flat = Population(prior, data, rng), draws.reshape(-1, len(prior))
    checked = flat[np.concatenate([evenly_spaced(len(flat), _CHECKED_DRAWS), flat.argmin(axis=0), flat.argmax(axis=0)])]
    population.refine(checked, population.likelihood.totals(prior.to_values(checked), population.target.plan))
    return population


def log_marginal_likelihood(fit: Fit, evaluations: int | None = None, seed: Seed = 0) -> MarginalLikelihood:
    rng, coordinates = np.random.default_rng(seed), fit.prior.to_coordinates(fit.values)
    population = faithful_population(fit.prior, fit.data, coordinates, rng)

    def log_density(points: Floats) -> Floats:
        population.place(points)
        return population.log_posterior

    if evaluations is None:
        evaluations = int(np.clip(_AFFORDABLE_WORK / population.cost, _FEWEST_EVALUATIONS, _MOST_EVALUATIONS))
    with serial_blas():
        integral = bridge_sampling(coordinates, log_density, evaluations, rng)
    return replace(integral - log_allowed_share(fit.prior, rng), converged=fit.converged)
