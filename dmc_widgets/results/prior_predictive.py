"""What a prior expects of response times and accuracy, before any data."""

from dataclasses import dataclass
from threading import Event

import numpy as np
import pandas as pd

from dmc_widgets.models.model import Model
from dmc_widgets.models.predictions import Observed, Predictor
from dmc_widgets.models.predictions.summary import Summary
from dmc_widgets.models.prior import JointPrior, Priors
from dmc_widgets.numerics.arrays import Floats, Seed

LEVELS = (0.1, 0.3, 0.5, 0.7, 0.9)
_COLUMNS = [f"rt_{round(100 * level)}" for level in LEVELS]


@dataclass(frozen=True, eq=False)
class PriorPrediction:
    """Go trials with every cell and response pooled.

    Attributes:
        people: A row for each draw from the prior: its `choice` share, and its RT percentiles `rt_10` to `rt_90`.
        choice: What that share is: accuracy or, where nothing is correct, the share of the last response.
    """

    people: pd.DataFrame
    choice: str

    @property
    def rt(self) -> Floats:
        """The percentiles, shaped (person, level)."""
        return self.people[_COLUMNS].to_numpy()

    def summary(self) -> pd.DataFrame:
        """The median and the middle 95% of each statistic, over the prior."""
        return self.people.quantile([0.025, 0.5, 0.975]).set_axis(["lower", "median", "upper"]).T


def prior_predictions(
    model: Model, prior: Priors | None = None, n: int = 200, seed: Seed = 0, *, stop: Event | None = None
) -> PriorPrediction:
    """The exact accuracy and RT percentiles of `n` people, each with parameters drawn from the prior.

    Setting `stop`, from another thread, ends it with the people done so far.
    """
    if not 1 <= n <= 100_000:
        raise ValueError(f"n must be from 1 to 100,000, not {n!r}.")
    pooled = Predictor(model, (), "none")
    by_response = None if model.design.is_scored else Predictor(model, (), "response")
    rows = []
    for person in JointPrior(model, prior).sample(n, seed).to_numpy():
        rows.append(_row(pooled(person), by_response(person) if by_response else None))
        if stop is not None and stop.is_set():
            break
    return _tabulate(model, rows)


def observed_statistics(model: Model, data: pd.DataFrame) -> PriorPrediction:
    """The same statistics of a trial table, as one row."""
    design, go = model.design, data[data["SSD"].isna()] if "SSD" in model.numeric_columns else data
    by_response = None if design.is_scored else Observed(design, go, (), "response")
    return _tabulate(model, [_row(Observed(design, go, (), "none"), by_response)])


def _row(pooled: Summary, by_response: Summary | None) -> Floats:
    choice = pooled.accuracy[0] if by_response is None else by_response.probabilities[0, -1]
    return np.append(choice, pooled.quantiles(LEVELS))


def _tabulate(model: Model, rows: list[Floats]) -> PriorPrediction:
    design = model.design
    choice = "accuracy" if design.is_scored else f"P({[r for r in design.responses if r != design.withheld][-1]})"
    return PriorPrediction(pd.DataFrame(rows, columns=["choice", *_COLUMNS]), choice)
