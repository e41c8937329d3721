"""A trial table, summarised in the same way as a prediction."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from dmc_widgets.data.checks import MISSING, numbers
from dmc_widgets.models import trials
from dmc_widgets.models.design import Design
from dmc_widgets.models.predictions.grouping import Grouping, Split
from dmc_widgets.models.predictions.summary import Summary, ratio
from dmc_widgets.numerics.arrays import Floats


class Observed(Summary):
    """Every row of `data` counts, so take the go trials of a stop-signal task apart first.

    For `by` and `split`, see `Grouping`.

    Attributes:
        trials: How many each condition has.
        counts: How many had each outcome, shaped (condition, outcome).
    """

    def __init__(
        self, design: Design, data: pd.DataFrame, by: str | Iterable[str] | None = None, split: Split | None = None
    ) -> None:
        self.grouping = grouping = Grouping(design, by, split)
        cells, cell_of_row = trials.conditions(data, design, ())
        responses, rt = trials.outcomes(data, design)
        conditions, outcomes = grouping.shape
        self._condition = grouping.condition_of(cells)[cell_of_row]
        self._correct = trials.is_correct(data, design).to_numpy(dtype=float, na_value=np.nan)
        places = [[0 if r == design.withheld else grouping.outcome_of(c, r) for r in design.responses] for c in cells]
        outcome = np.array(places, dtype=np.int64).reshape(-1, len(design.responses))[cell_of_row, responses]
        pools, rt = (self._condition * outcomes + outcome)[responses != MISSING], rt[responses != MISSING]
        self.trials = np.bincount(self._condition, minlength=conditions)
        self.counts = np.bincount(pools, minlength=conditions * outcomes).reshape(grouping.shape)
        self._rts = np.split(rt[np.lexsort([rt, pools])], np.cumsum(self.counts)[:-1])

    @property
    def probabilities(self) -> Floats:
        return ratio(self.counts, self.trials[:, None])

    @property
    def no_response(self) -> Floats:
        return ratio(self.trials - self.counts.sum(axis=1), self.trials)

    @property
    def accuracy(self) -> Floats:
        right, scored = (
            np.bincount(self._condition, rows, self.trials.size) for rows in (self._correct == 1, self._correct >= 0)
        )
        return ratio(right, scored)

    def cdf(self, times: ArrayLike) -> Floats:
        counts = np.array([np.searchsorted(rts, np.atleast_1d(times), side="right") for rts in self._rts], dtype=float)
        return ratio(counts.reshape(*self.grouping.shape, -1), self.trials[:, None, None])

    def _quantiles(self, levels: Floats) -> Floats:
        found = [np.quantile(rts, levels) if rts.size else levels * np.nan for rts in self._rts]
        return np.reshape(found, (*self.grouping.shape, -1))


def binned(design: Design, data: pd.DataFrame, most: int = 200) -> pd.DataFrame:
    """The table with each covariate's values merged into bins of equal count, so that it has about `most` conditions.

    A value becomes the mean of its bin. A `Predictor` for these trials is then quick, and close to the exact one.
    """
    count = max(int((most / len(design.cells)) ** (1 / max(len(design.covariates), 1))), 2)
    merged = {}
    for name in design.covariates:
        values = pd.Series(numbers(data, name), data.index)
        if values.nunique() > count:
            merged[name] = values.groupby(pd.qcut(values, count, labels=False, duplicates="drop").to_numpy()).transform(
                "mean"
            )
    return data.assign(**merged)
