"""Choosing between fits of the same data: information criteria, and Bayes factors."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dmc_widgets.data.checks import labels_in, numbers
from dmc_widgets.numerics.arrays import Ints, Seed
from dmc_widgets.results.bridge import MarginalLikelihood
from dmc_widgets.results.criteria import criteria_table
from dmc_widgets.results.fit import Fit

_SAME_TIME = 1e-9  # Seconds. Writing a table to a file and reading it back can change a last digit.
_LARGEST_LOG = 700.0


def compare(fits: Mapping[str, Fit], draws: int | None = None) -> pd.DataFrame:
    """Information criteria for fits of the same trials, a row each. For all four, lower is better.

    The columns are `DIC`, `BPIC`, `WAIC` and `LOOIC`; each one's `_weight`; the effective numbers of parameters
    `p_DIC`, `p_WAIC` and `p_LOO`; for WAIC and LOOIC, the standard error (`_se`) and that of the difference from the
    best model (`_difference_se`); the largest `pareto_k`; `converged`; and a `warning` in words, if there is one.

    Args:
        draws: How many draws WAIC and LOOIC use. The default is 400 to 4,000, fewer where the likelihood is slow.
    """
    orders, models = matching_rows(fits), {}
    for name, fit in fits.items():
        criteria = fit.criteria(draws)
        models[name] = replace(criteria, trials=criteria.trials.iloc[orders[name]])
    return criteria_table(models)


@dataclass(frozen=True, repr=False)
class BayesFactor:
    """How many times more probable the data are under the first model than the second; `float()` gives that."""

    difference: MarginalLikelihood

    @property
    def log(self) -> float:
        return self.difference.estimate

    @property
    def error(self) -> float:
        """The Monte Carlo standard error of `log`, which is about the ratio's relative error."""
        return self.difference.error

    def __float__(self) -> float:
        return math.exp(self.log) if self.log < _LARGEST_LOG else math.inf

    def __repr__(self) -> str:
        size = abs(self.log)
        ratio = f"{math.exp(size):.3g}" if size < _LARGEST_LOG else f"10^{size / math.log(10):.0f}"
        return (
            f"Bayes factor {ratio} to 1 for the {'first' if self.log >= 0 else 'second'} model "
            f"(log {self.log:.3f} ± {self.error:.3f}). {self.difference.warning}"
        ).rstrip()


def bayes_factor(first: Fit, second: Fit, evaluations: int | None = None, seed: Seed = 0) -> BayesFactor:
    """The ratio of two fits' marginal likelihoods. It depends on their priors, however many trials there are."""
    matching_rows({"first": first, "second": second})
    rng = np.random.default_rng(seed)
    above, below = (fit.log_marginal_likelihood(evaluations, rng) for fit in (first, second))
    return BayesFactor(above - below)


def matching_rows(fits: Mapping[str, Fit]) -> dict[str, Ints]:
    """For each fit, an order of its rows that lines them up with the others'. It refuses fits of different data."""
    if not isinstance(fits, Mapping) or not fits:
        raise TypeError("Give each fit a name, as in {'simple': fit1, 'full': fit2}.")
    for name, fit in fits.items():
        if not isinstance(fit, Fit):
            raise TypeError(f"{name!r} must be a fit, as dmc.fit returns, not a {type(fit).__name__}.")
    # Designs may differ, so trials are told apart only by what all of them use.
    used = [[*fit.model.design.factors, *fit.model.numeric_columns] for fit in fits.values()]
    shared = [column for column in used[0] if all(column in own for own in used)]
    (first, reference), *others = ((name, _trials(fit, shared)) for name, fit in fits.items())
    in_order = reference.sort_values(list(reference.columns))
    orders = {first: np.arange(len(reference))}
    for name, table in others:
        orders[name] = np.arange(len(table))
        if _difference(reference, table):
            table = table.sort_values(list(table.columns))
            if fault := _difference(in_order, table):
                raise ValueError(
                    f"{first!r} and {name!r} were fitted to different data: {fault}. Models can be compared only on "
                    "the same trials, so fit them to one table."
                )
            orders[name][in_order.index] = table.index
    return orders


def _trials(fit: Fit, conditions: list[str]) -> pd.DataFrame:
    columns = {}
    for name in ["RT", "R", *conditions]:
        if name in ("RT", *fit.model.numeric_columns):
            columns[name] = numbers(fit.data, name)
        else:
            codes, labels = labels_in(fit.data, name)
            columns[name] = np.array([*labels, ""])[codes]
    return pd.DataFrame(columns)


def _difference(first: pd.DataFrame, second: pd.DataFrame) -> str:
    """How two tables differ row for row, in words; empty if they do not."""
    if len(first) != len(second):
        return f"they have {len(first):,} and {len(second):,} trials"
    for name in first:
        ours, theirs = first[name].to_numpy(), second[name].to_numpy()
        if name in ("RT", "SSD"):
            same = np.allclose(ours, theirs, rtol=0, atol=_SAME_TIME, equal_nan=True)
        elif name == "R":
            same = np.array_equal(ours, theirs)
        else:  # One design may rename, rescale or merge the levels of another.
            same = len(set(zip(ours, theirs, strict=True))) == max(len(set(ours)), len(set(theirs)))
        if not same:
            return f"their columns {name!r} differ"
    return ""
