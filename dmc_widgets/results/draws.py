"""Summaries of posterior draws. They come as a DataFrame with a column per quantity, indexed by chain and draw."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from dmc_widgets.numerics.arrays import Floats, Ints
from dmc_widgets.numerics.convergence import Diagnostics, autocovariance, diagnose

INTERVAL = (0.025, 0.975)
THINNING_STEPS = (1, 2, 5, 10, 20, 50)


def check_count(name: str, count: object, least: int, most: float = np.inf) -> None:
    if not isinstance(count, int | np.integer) or not least <= count <= most:
        allowed = f"from {least:,} to {most:,}" if most < np.inf else f"{least:,} or more"
        raise ValueError(f"{name} must be a whole number, {allowed}, not {count!r}.")


def as_table(values: Floats, names: Sequence[str]) -> pd.DataFrame:
    """Draws shaped (chain, draw, quantity) as a DataFrame."""
    index = pd.MultiIndex.from_product([range(size) for size in values.shape[:2]], names=["chain", "draw"])
    return pd.DataFrame(values.reshape(-1, len(names)), index, list(names), copy=True)


def by_chain(draws: pd.DataFrame) -> Floats:
    """The reverse of `as_table`. A table with no `chain` in its index is one chain."""
    chains = draws.index.unique("chain").size if "chain" in draws.index.names else 1
    return draws.to_numpy(dtype=float).reshape(chains, -1, draws.shape[1])


def evenly_spaced(length: int, count: int) -> Ints:
    """`count` of the positions up to `length`, or all of them. Spacing draws out keeps the most information."""
    count = min(count, length)
    return np.arange(count) * length // count


def summarise(draws: pd.DataFrame, diagnostics: Diagnostics | None = None) -> pd.DataFrame:
    """For each column: its median, 95% equal-tailed interval, mean, SD, R-hat and bulk effective sample size."""
    flat = draws.to_numpy(dtype=float) if len(draws) else np.full((2, draws.shape[1]), np.nan)
    median, lower, upper = np.quantile(flat, [0.5, *INTERVAL], axis=0)
    columns = {
        "median": median,
        "lower": lower,
        "upper": upper,
        "mean": flat.mean(axis=0),
        "sd": flat.std(axis=0, ddof=1),
    }
    diagnostics = diagnostics or diagnose(by_chain(draws))
    return pd.DataFrame(columns | diagnostics._asdict(), pd.Index(draws.columns, name="parameter"))


def autocorrelation(draws: pd.DataFrame, lags: int = 50) -> pd.DataFrame:
    """The correlation between draws of one chain that are 0 to `lags` apart, pooled over chains."""
    check_count("lags", lags, 1)
    return pd.DataFrame(_autocorrelation(by_chain(draws), lags), columns=draws.columns).rename_axis("lag")


def _autocorrelation(values: Floats, lags: int) -> Floats:
    covariance = np.column_stack([autocovariance(chains)[: lags + 1] for chains in np.moveaxis(values, 2, 0)])
    with np.errstate(invalid="ignore"):  # Chains that never moved have none.
        return covariance / covariance[0]


def thinning(draws: pd.DataFrame, steps: Iterable[int] = THINNING_STEPS) -> pd.DataFrame:
    """What is left if only every 2nd, 5th... draw is kept.

    The columns are the number of `draws`, and the worst parameter's `ess` and `autocorrelation` between neighbours.
    """
    values, rows = by_chain(draws), {}
    for every in steps:
        check_count("Each step", every, 1)
        kept = values[:, ::every]
        rows[every] = kept[..., 0].size, diagnose(kept).ess.min(), _autocorrelation(kept, 1)[-1].max()
    return pd.DataFrame(rows.values(), pd.Index(rows, name="every"), ["draws", "ess", "autocorrelation"])
