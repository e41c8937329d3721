"""A fit's log-likelihood trial by trial, and the criteria that follow from it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from dmc_widgets.models.likelihood import Likelihood
from dmc_widgets.models.model import Model
from dmc_widgets.numerics.arrays import Floats, Ints
from dmc_widgets.results import psis
from dmc_widgets.results.criteria import Criteria
from dmc_widgets.results.draws import check_count, evenly_spaced

if TYPE_CHECKING:
    from dmc_widgets.results.fit import Fit

_BLOCK_SIZE = 4_000_000  # Trials times draws: 32 MB, of which the criteria make a few copies.

# Work is counted as `Likelihood.cost` counts it, and never timed, so that one fit always gives one answer.
_AFFORDABLE_WORK = 30_000_000
_WORK_PER_TRIAL = 12
_FEWEST_DRAWS, _MOST_DRAWS = 400, 4000


def chosen_draws(fit: Fit, count: int | None, other_work: float = 0) -> Ints:
    """Which draws of each chain to use, to have about `count` in all. By default, fewer where each takes more work."""
    if count is None:
        likelihood = Likelihood(fit.model, fit.data)
        work = likelihood.cost(likelihood.exact) + _WORK_PER_TRIAL * len(fit.data) + other_work
        count = int(np.clip(_AFFORDABLE_WORK / work, _FEWEST_DRAWS, _MOST_DRAWS))
    check_count("draws", count, psis.FEWEST_DRAWS)
    chains, length = fit.values.shape[:2]
    return evenly_spaced(length, -(-count // chains))


def log_likelihood_blocks(model: Model, data: pd.DataFrame, values: Floats) -> Iterator[Floats]:
    """Log-likelihoods shaped (trial, draw), for a row of `values` per draw and a run of trials at a time."""
    size = max(_BLOCK_SIZE // len(values), 1)
    for start in range(0, len(data), size):
        likelihood = Likelihood(model, data.iloc[start : start + size])
        yield np.ascontiguousarray(np.array([likelihood.pointwise(row) for row in values]).T)


def criteria_of(fit: Fit, draws: int | None = None) -> Criteria:
    values = fit.values[:, chosen_draws(fit, draws)].reshape(-1, fit.values.shape[2])
    at_mean = Likelihood(fit.model, fit.data).totals(fit.flat_values.mean(axis=0, keepdims=True))[0]
    criteria = Criteria.from_draws(
        -2 * fit.log_likelihood,
        -2 * at_mean,
        log_likelihood_blocks(fit.model, fit.data, values),
        efficiency=float(np.fmin(fit.diagnostics.ess.mean() / len(values), 1)),
        converged=fit.converged,
    )
    return replace(criteria, trials=criteria.trials.set_axis(fit.data.index))
