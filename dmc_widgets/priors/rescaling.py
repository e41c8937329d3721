"""Brings DDM estimates from any convention to ours: seconds, noise 1, and start points relative to `a`."""

from collections.abc import Iterable
from typing import Literal

import numpy as np
import pandas as pd

from dmc_widgets.data.labels import listing

PARAMETERS = ("v", "a", "z", "Ter", "sv", "sz", "st0")
"""What a review covers. `Ter` is the mean non-decision time, `t0 + st0 / 2`."""

_SLOWEST_TER = 5  # The paper's two rules for telling seconds from milliseconds.
_SLOWEST_DECISION = 10

type PerRow[T] = T | Iterable[T]
type TimeUnit = Literal["s", "ms", "auto"]


def rescale(
    table: pd.DataFrame,
    *,
    noise: PerRow[float] = 1,
    time: PerRow[TimeUnit] = "s",
    non_decision_time: PerRow[TimeUnit] | None = None,
    start: PerRow[Literal["relative", "absolute"]] = "relative",
) -> pd.DataFrame:
    """A copy of a table of estimates, in seconds, with noise 1 and relative start points.

    The table has a row per condition, and any of the columns `v`, `a`, `z`, `Ter`, `sv`, `sz` and `st0`. Other columns
    pass through. Each option is one value, or one for each row, such as `noise=table["s"]`.

    Args:
        noise: The moment-to-moment SD that the model was fitted with, usually 0.1 or 1.
        time: The unit of the RTs that it was fitted to. With `"auto"`, a row is in milliseconds if (a - z) / |v| is 10
            or more, which misjudges a drift rate near 0.
        non_decision_time: The unit of `Ter` and `st0`, if that differs. With `"auto"`, it is milliseconds where `Ter`
            is 5 or more.
        start: Whether `z` and `sz` are shares of `a`, or in the same units as `a`.
    """
    given = numeric_estimates(table)
    own = given.reindex(columns=PARAMETERS)
    noises = pd.to_numeric(_per_row(noise, table, "noise"), errors="coerce")
    if not (np.isfinite(noises) & (noises > 0)).all():
        raise ValueError("noise must be a number above 0 for every row, such as 0.1 or 1.")
    absolute = _per_row(start, table, "start", ("relative", "absolute")) == "absolute"
    for name in ("z", "sz"):
        if (absolute & own[name].notna() & own["a"].isna()).any():
            raise ValueError(f"An absolute {name} needs the a of the same row, and some rows have none.")
        own[name] = own[name].mask(absolute, own[name] / own["a"])

    decision = own["a"] * (1 - own["z"].fillna(0.5)) / own["v"].abs()
    root = np.sqrt(_per_second(time, decision / _SLOWEST_DECISION, "time", "a and v"))
    own[["v", "sv"]] = own[["v", "sv"]].mul(root / noises, axis=0)
    own["a"] /= root * noises
    if {"Ter", "st0"} & set(given):
        unit = time if non_decision_time is None else non_decision_time
        per_second = _per_second(unit, own["Ter"] / _SLOWEST_TER, "non_decision_time", "Ter")
        own[["Ter", "st0"]] = own[["Ter", "st0"]].div(per_second, axis=0)
    for name in given.columns:
        check_scale(name, own[name])
    return table.assign(**{name: own[name] for name in given.columns})


def numeric_estimates(table: pd.DataFrame) -> pd.DataFrame:
    """The parameter columns of a table, as numbers."""
    if not isinstance(table, pd.DataFrame):
        raise TypeError(f"The estimates must be a DataFrame with a column per parameter, not a {type(table).__name__}.")
    if not (names := [name for name in PARAMETERS if name in table]):
        raise ValueError(f"The table has none of the columns {listing(PARAMETERS)}. It has {listing(table)}.")
    numbers = table[names].apply(pd.to_numeric, errors="coerce").astype(float)
    for name in names:
        if len(text := table[name][numbers[name].isna() & table[name].notna()]):
            raise ValueError(f"Column {name!r} must hold numbers or be blank, but it has {text.iloc[0]!r}.")
    return numbers


def check_scale(name: str, estimates: pd.Series[float]) -> None:
    """Refuse estimates that cannot be in our convention."""
    if name != "v" and (estimates < 0).any():
        raise ValueError(f"{name} cannot be negative, but one estimate is {estimates.min():g}.")
    if name in ("z", "sz") and (estimates > 1).any():
        raise ValueError(
            f"{name} is a share of a, but one estimate is {estimates.max():g}. "
            "If it is absolute, use priors.rescale(table, start='absolute')."
        )
    if name in ("Ter", "st0") and estimates.max() > 4 * _SLOWEST_TER:
        raise ValueError(
            f"{name} must be in seconds, but one estimate is {estimates.max():g}. "
            "If that is in milliseconds, use priors.rescale(table, non_decision_time='ms')."
        )


def _per_row(given: object, table: pd.DataFrame | pd.Series, option: str, allowed: tuple[str, ...] = ()) -> pd.Series:
    values = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given] * len(table)
    if len(values) != len(table):
        raise ValueError(f"{option} needs one value, or one for each of the {len(table)} rows, not {len(values)}.")
    if allowed and (unknown := [value for value in values if value not in allowed]):
        raise ValueError(f"{option} must be one of {listing(allowed)}, not {unknown[0]!r}.")
    return pd.Series(values, table.index)


def _per_second(unit: PerRow[TimeUnit], slowness: pd.Series[float], option: str, clues: str) -> pd.Series[float]:
    """How many of each row's unit make a second. A `slowness` of 1 or more means milliseconds."""
    units = _per_row(unit, slowness, option, ("s", "ms", "auto"))
    if ((units == "auto") & slowness.isna()).any():
        raise ValueError(f"{option}='auto' needs {clues} in each row. State the unit, 's' or 'ms'.")
    return 1.0 + 999.0 * ((units == "ms") | ((units == "auto") & (slowness >= 1)))
