"""Differences between parameters, and any other function of them, worked out draw by draw."""

import html
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from dmc_widgets.data.labels import listing, suggestion
from dmc_widgets.numerics.arrays import Floats
from dmc_widgets.results.draws import INTERVAL, summarise

type Quantity = str | float | Mapping[str, float] | Callable[[pd.DataFrame], Any]
"""A parameter's name, a number, a weight for each of some parameters, or a function of the table of draws."""


@dataclass(frozen=True, eq=False, repr=False)
class Contrast:
    """The posterior of one quantity.

    Attributes:
        draws: Its value in each draw, under its name.
        caution: Why not to trust it, if the fit has not converged.
    """

    draws: pd.Series
    caution: str = ""

    @property
    def median(self) -> float:
        return float(self.draws.median())

    @property
    def lower(self) -> float:
        return float(self.draws.quantile(INTERVAL[0]))

    @property
    def upper(self) -> float:
        return float(self.draws.quantile(INTERVAL[1]))

    @property
    def p(self) -> float:
        """The posterior p value: the share of draws above 0. Near 0 or near 1, the sign is clear."""
        return float((self.draws > 0).mean())

    def summary(self) -> pd.DataFrame:
        """One row, with the columns of a fit's summary, `p` and `converged`."""
        return summarise(self.draws.to_frame()).assign(p=self.p, converged=not self.caution).rename_axis("quantity")

    @property
    def statement(self) -> str:
        """The estimate, its interval and p, in words."""
        p = "> 0.999" if self.p > 0.999 else "< 0.001" if self.p < 0.001 else f"= {self.p:.3f}"
        return f"{self.median:.3g}, 95% interval {self.lower:.3g} to {self.upper:.3g}; P(above 0) {p}"

    def __repr__(self) -> str:
        return f"{self.draws.name}: {self.statement}. {self.caution}".rstrip()

    def _repr_html_(self) -> str:
        return f"<p>{html.escape(repr(self))}</p>"


def contrast(
    draws: pd.DataFrame, first: Quantity, second: Quantity = 0, name: str | None = None, caution: str = ""
) -> Contrast:
    """The posterior of `first` minus `second`."""
    values, name = _evaluate(draws, first) - _evaluate(draws, second), name or _difference_name(first, second)
    if faulty := np.count_nonzero(~np.isfinite(values)):
        raise ValueError(
            f"{name} is not a finite number in {faulty:,} of the {values.size:,} draws. Check it for a division by 0, "
            "or the log or root of a negative number."
        )
    return Contrast(pd.Series(values, draws.index, name=name), caution)


def _evaluate(draws: pd.DataFrame, quantity: Quantity) -> Floats:
    if isinstance(quantity, Real):
        return np.full(len(draws), float(quantity))
    if isinstance(quantity, str):
        if quantity not in draws:
            raise ValueError(
                f"There is no parameter {quantity!r}.{suggestion(quantity, draws)} Choose from {listing(draws, 30)}, "
                "or give a function of the draws, as in lambda draws: draws['A'] + draws['B']."
            )
        return draws[quantity].to_numpy(dtype=float)
    if isinstance(quantity, Mapping) and quantity:
        return np.sum([weight * _evaluate(draws, name) for name, weight in quantity.items()], axis=0)
    if not callable(quantity):
        raise TypeError(f"A contrast takes names, numbers, mappings of weights or functions, not {quantity!r:.60}.")
    advice = (
        f"It gets a table of all the draws, with columns {listing(draws, 30)}, and must give a number for each row, "
        "so use NumPy's functions, such as np.log and np.where."
    )
    try:
        values = np.asarray(quantity(draws.copy()), dtype=float)
    except Exception as error:
        raise ValueError(f"Your function failed with {type(error).__name__}: {error}. {advice}") from error
    if values.shape != (len(draws),):
        raise ValueError(f"Your function gave a result of shape {values.shape}. {advice}")
    return values


def _difference_name(first: Quantity, second: Quantity) -> str:
    if isinstance(second, Real) and second == 0:
        return _name(first)
    return _name(first) + (f" − ({_name(second)})" if isinstance(second, Mapping) else f" − {_name(second)}")


def _name(quantity: Quantity) -> str:
    if isinstance(quantity, Mapping):
        terms = [
            ("− " if weight < 0 else "+ ") + (name if abs(weight) == 1 else f"{abs(weight):.3g} {name}")
            for name, weight in quantity.items()
        ]
        return " ".join(terms).removeprefix("+ ")
    if callable(quantity):
        return getattr(quantity, "__name__", "<lambda>").replace("<lambda>", "f(parameters)")
    return str(quantity)
