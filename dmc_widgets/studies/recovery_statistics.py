"""How well true values were recovered, each figure with its Monte Carlo error (Morris, White and Crowther, 2019)."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from dmc_widgets.numerics.arrays import Floats
from dmc_widgets.priors import Distribution
from dmc_widgets.results.draws import INTERVAL

STATISTICS = ["true", "lower", "median", "upper", "bias", "coverage", "rmse", "width", "correlation", "detected"]

_FEWEST_TO_JUDGE = 10
_GRADES = ("well", "roughly", "poorly")
_CORRELATIONS = (0.9, 0.7)  # The least for each grade, where true values vary.
_REACHES = (0.2, 0.5)  # The most half-width for each grade, as a share of a fixed true value.
_MOSTLY_PRIOR = 0.8  # An interval's width, as a share of the prior's.

type Estimate = tuple[float, float]
_UNKNOWN = math.nan, math.nan


def summarise(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """A row per parameter, from a study's table."""
    parts = dict(list(table.groupby("parameter")))
    rows = [_row(parts.get(name, table[:0])) for name in names]
    return pd.DataFrame(rows, pd.Index(names, name="parameter"))


def _row(table: pd.DataFrame) -> dict[str, float]:
    true, lower, median, upper = table[table["median"].notna()][["true", "lower", "median", "upper"]].to_numpy().T
    known = ~np.isnan(true)
    errors = (median - true)[known]
    squared, squared_se = _mean(errors**2)
    estimates = {
        "true": _mean(true[known]),
        "lower": _mean(lower),
        "median": _mean(median),
        "upper": _mean(upper),
        "bias": _mean(errors),
        "coverage": share(((lower <= true) & (true <= upper))[known]),
        "rmse": (math.sqrt(squared), squared_se / (2 * math.sqrt(squared)) if squared else 0.0),
        "width": _mean(upper - lower),
        "correlation": _correlation(true[known], median[known]),
        "detected": share((lower > 0) | (upper < 0)),
    }
    return (
        {name: estimates[name][0] for name in STATISTICS}
        | {f"{name}_se": estimates[name][1] for name in STATISTICS[1:]}
        | {"replications": median.size}
        | {name.replace(" ", "_"): int((table["status"] == name).sum()) for name in ("not converged", "failed")}
    )


def _mean(values: Floats) -> Estimate:
    if values.size < 2:
        return (float(values[0]), math.nan) if values.size else _UNKNOWN
    # About the first value, so that the mean of a constant is exactly that.
    return float(values[0] + (values - values[0]).mean()), float(values.std(ddof=1) / math.sqrt(values.size))


def share(hits: np.ndarray) -> Estimate:
    """The error is Agresti and Coull's for one SD: it is not 0 just because every replication so far has agreed."""
    if not hits.size:
        return _UNKNOWN
    shrunk = (hits.sum() + 0.5) / (hits.size + 1)
    return float(hits.mean()), math.sqrt(shrunk * (1 - shrunk) / (hits.size + 1))


def _correlation(true: Floats, estimated: Floats) -> Estimate:
    """The error is by the delta method, which does not take the two to be normal."""
    if true.size < 3 or not np.ptp(true) or not np.ptp(estimated):
        return _UNKNOWN
    x, y = ((values - values.mean()) / values.std() for values in (true, estimated))
    r = float(np.mean(x * y))
    return r, float(np.std(x * y - r * (x**2 + y**2) / 2, ddof=1) / math.sqrt(true.size))


def sentence(name: str, row: Mapping[str, float], prior: Distribution | None) -> str:
    """How well the design measures one quantity, from its row of the summary."""
    if row["replications"] < _FEWEST_TO_JUDGE:
        return f"{name}: too few replications to say ({row['replications']:.0f} with estimates)."
    true, reach = row["true"], row["width"] / 2
    interval = f"its 95% interval is typically ± {reach:.2g}"
    if math.isnan(true):
        return f"{name} has no one true value in these data; it is estimated at {row['median']:.3g}, and {interval}."
    if prior and true == prior.support[0]:
        return (
            f"{name} is truly {true:g}, its bound, which no interval can hold; they typically reach {row['upper']:.2g}."
        )
    if not math.isnan(correlation := row["correlation"]):
        grade = _GRADES[sum(correlation < least for least in _CORRELATIONS)]
        text = f"{name} is {grade} measured: estimates correlate {correlation:.2f} with the truth, and {interval}."
    elif true:
        # A narrow interval in the wrong place is no measurement.
        grade = _GRADES[sum(max(reach, row["rmse"]) > most * abs(true) for most in _REACHES)]
        text = f"{name} is {grade} measured: {interval}, which is {reach / abs(true):.0%} of the true value."
    else:
        text = f"{name} is truly 0: {interval}, and excludes 0 in {row['detected']:.0%} of replications."
    if prior and row["width"] > _MOSTLY_PRIOR * np.ptp(prior.quantile(list(INTERVAL))):
        text = f"{name} is hardly measured: {interval}, nearly as wide as the prior's."
    if abs(row["bias"]) > max(3 * row["bias_se"], 0.4 * row["rmse"]):
        text += f" Estimates run {'high' if row['bias'] > 0 else 'low'}, by {abs(row['bias']):.2g} on average."
    if row["coverage"] < min(0.95 - 3 * math.sqrt(0.95 * 0.05 / row["replications"]), 0.9):
        text += f" Only {row['coverage']:.0%} of the intervals hold the true value, so do not trust them."
    if row["not_converged"] or row["failed"]:
        text += f" ({row['not_converged']:.0f} not converged, {row['failed']:.0f} failed.)"
    return text
