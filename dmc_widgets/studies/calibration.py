"""Simulation-based calibration (Talts et al., 2018).

Draw parameters from the prior, simulate, and fit. If the simulator, likelihood, prior and sampler are all right, the
true value is equally likely to fall at any rank among the posterior draws.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
lazy from scipy import stats

from dmc_widgets.fitting.single import sample
from dmc_widgets.models.model import Model
from dmc_widgets.models.prior import JointPrior, Priors
from dmc_widgets.results.fit import Fit

type Fitter = Callable[[Model, pd.DataFrame, Priors | None, int], Fit]


@dataclass(frozen=True)
class Calibration:
    """The outcome of `calibrate`.

    Attributes:
        ranks: For each replication, the share of posterior draws below each true value. The log-likelihood has a
            column too: it shows faults that are spread thinly over many parameters.
        converged: Whether each replication's fit converged. All are in `ranks`.
    """

    ranks: pd.DataFrame
    converged: pd.Series

    @property
    def p_values(self) -> pd.Series:
        """For each column, a test that its ranks are uniform: in shape, in their mean and in their spread."""
        count, scores = len(self.ranks), stats.norm.ppf(self.ranks)
        spread = stats.chi2.cdf((scores**2).sum(axis=0), count)
        tests = [
            stats.ks_1samp(self.ranks.to_numpy(), stats.uniform.cdf).pvalue,
            2 * stats.norm.sf(np.abs(scores.sum(axis=0)) / np.sqrt(count)),
            2 * np.minimum(spread, 1 - spread),
        ]
        return pd.Series(np.minimum(len(tests) * np.min(tests, axis=0), 1), self.ranks.columns, name="p")

    @property
    def p_value(self) -> float:
        """One test over all columns, by Bonferroni's correction. A small value means that something is wrong."""
        return min(float(self.p_values.min()) * self.ranks.shape[1], 1.0)


def calibrate(
    model: Model,
    prior: Priors | None = None,
    n: int = 100,
    replications: int = 200,
    seed: int | None = None,
    *,
    fitter: Fitter = sample,
) -> Calibration:
    """Fit `replications` data sets of `n` trials per cell, each simulated from its own draw of the prior."""
    rng = np.random.default_rng(seed)
    ranks, converged = [], []
    for truth in JointPrior(model, prior).sample(replications, rng).to_numpy():
        theta = dict(zip(model.parameters, truth, strict=True))
        data = model.simulate(theta, n, rng)
        fit = fitter(model, data, prior, int(rng.integers(2**32)))
        below = np.append(
            (fit.flat_values < truth).sum(axis=0), (fit.log_likelihood < model.log_likelihood(theta, data).sum()).sum()
        )
        ranks.append((below + 0.5) / (fit.log_likelihood.size + 1))
        converged.append(fit.converged)
    return Calibration(pd.DataFrame(ranks, columns=[*model.parameters, "log-likelihood"]), pd.Series(converged))
