"""The statistics of a predictive check for one participant, computed alike for the data and for each replicate.

Each comes as a table with a row per statistic. Column 0 is the data, and the others are the replicates.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from dmc_widgets.data.checks import MISSING, labels_in, numbers
from dmc_widgets.models import trials
from dmc_widgets.numerics.arrays import Bools, Floats, Ints
from dmc_widgets.results.replicates import Replicates

CORRECT, ERROR, NO_RESPONSE = "correct", "error", "no response"
FEWEST_RTS = 5
"""Percentiles of fewer RTs than this say little, and are left out."""

_MOST_NUMERIC_LEVELS = 8

type Levels = tuple[Ints, Sequence[object]]
"""Each trial's index into some labels, and those labels."""

type Measure = Callable[[Bools, Floats], Floats]
"""From which trials had an outcome and all their RTs, both shaped (set, trial), to values shaped (statistic, set)."""


class Outcomes:
    """The data, as set 0, on top of its replicates."""

    def __init__(self, replicates: Replicates) -> None:
        self.model, self.data, self.design = replicates.model, replicates.data, replicates.model.design
        responses, rt = trials.outcomes(self.data, self.design)
        self.responses, self.rt = np.vstack([responses, replicates.responses]), np.vstack([rt, replicates.rt])

    @cached_property
    def delays(self) -> Floats:
        """Each trial's stop-signal delay, or NaN."""
        return numbers(self.data, "SSD") if "SSD" in self.model.numeric_columns else np.full(len(self.data), np.nan)

    def levels(self, name: str) -> Levels:
        """A column's levels. Those of `SSD` are go and stop, and other numbers with many values are cut into thirds."""
        if name == "SSD":
            return np.isfinite(self.delays).astype(np.int64), ("go", "stop")
        codes, found = labels_in(self.data, name)
        is_number = name in self.design.covariates or self.data[name].dtype.kind in "iuf"
        if is_number and name not in self.design.factors and len(found) > _MOST_NUMERIC_LEVELS:
            values = numbers(self.data, name)
            thirds = np.searchsorted(np.nanquantile(values, [1 / 3, 2 / 3]), values)
            return np.where(np.isnan(values), 3, thirds), ("low", "middle", "high", "missing")
        labels = [*(self.design.factors.get(name) or sorted(found, key=float if is_number else None)), "missing"]
        return np.array([*map(labels.index, found), len(labels) - 1])[codes], labels

    def conditions(
        self, columns: Sequence[Levels], among: Bools | None = None
    ) -> Iterator[tuple[tuple[object, ...], Ints]]:
        """The labels and the rows of each combination of levels that has trials."""
        rows = np.arange(len(self.data)) if among is None else np.flatnonzero(among)
        combined = np.zeros(rows.size, dtype=np.int64)
        for codes, labels in columns:
            combined = pd.factorize(combined * len(labels) + codes[rows], sort=True)[0]
        for own in trials.rows_by_code(combined):
            yield tuple(labels[codes[rows[own[0]]]] for codes, labels in columns), rows[own]

    def by_outcome(self, by: Sequence[str], scored: bool, measure: Measure, points: pd.Index | None) -> pd.DataFrame:
        """A measure of each outcome in each condition, at each of some `points`; with none, it needs no RT."""
        names = [CORRECT, ERROR, *self.design.responses, NO_RESPONSE]
        cells, cell_of_row = trials.conditions(self.data, self.design, ())
        # For each cell, the outcome that each response is; the last entry is reached by `MISSING`.
        outcome_of = np.tile(np.arange(2, len(names)), (len(cells), 1))
        possible = np.zeros((len(cells), len(names)), dtype=bool)
        for code, cell in enumerate(cells):
            if scored and (correct := self.design.correct_response(cell)) is not None:
                outcome_of[code, :-1] = [response != correct for response in self.design.responses]
            offered = [one for one in self.design.available(cell) if one != self.design.withheld]
            possible[code, outcome_of[code, list(map(self.design.responses.index, offered))]] = True
        possible[:, -1] = points is None

        keys, blocks = [], []
        for key, rows in self.conditions([self.levels(name) for name in by]):
            outcomes, rt = outcome_of[cell_of_row[rows], self.responses[:, rows]], self.rt[:, rows]
            for outcome in np.flatnonzero(possible[cell_of_row[rows]].any(axis=0)):
                blocks.append(measure(outcomes == outcome, rt))
                keys += [(*key, names[outcome])] if points is None else [(*key, names[outcome], x) for x in points]
        index = pd.MultiIndex.from_tuples(keys, names=[*by, "outcome", *([] if points is None else [points.name])])
        return pd.DataFrame(np.concatenate(blocks), index)

    def by_delay(self, by: Sequence[str], bins: int | None, measure: Measure) -> pd.DataFrame:
        """A measure of the stop trials that had a response, in each range of delays; its last level says which.

        With `bins`, the ranges hold about equal numbers of trials and are numbered from 1. Without, each delay is one.
        The column `SSD` has the mean delay.
        """
        stop = np.isfinite(self.delays)
        if bins is None:
            distinct, codes = np.unique(self.delays, return_inverse=True)
            ranges: Levels = codes, distinct.tolist()
        else:
            # Middle ranks keep all of the trials at one delay together.
            ranks = pd.Series(self.delays).rank().fillna(1).to_numpy()
            ranges = ((ranks - 0.5) * bins // max(stop.sum(), 1)).astype(np.int64), range(1, bins + 1)
        keys, blocks, means = [], [], []
        for key, rows in self.conditions([*map(self.levels, by), ranges], stop):
            keys.append(key)
            blocks.append(measure(self.responses[:, rows] != MISSING, self.rt[:, rows])[0])
            means.append(self.delays[rows].mean())
        index = pd.MultiIndex.from_tuples(keys, names=[*by, "delay" if bins is None else "bin"])
        return pd.DataFrame(blocks, index).assign(SSD=means)


def proportion(chosen: Bools, _rt: Floats) -> Floats:
    return chosen.mean(axis=1)[None]


def quantiles(chosen: Bools, rt: Floats, probabilities: Floats, fewest: int = FEWEST_RTS) -> Floats:
    """Interpolated as `numpy.quantile` does, but over a different number of RTs in each set."""
    ordered, counts = np.sort(np.where(chosen, rt, np.nan), axis=1), chosen.sum(axis=1)
    places, sets = probabilities[:, None] * np.maximum(counts - 1, 0), np.arange(len(rt))
    below, above = (ordered[sets, rounded(places).astype(int)] for rounded in (np.floor, np.ceil))
    return np.where(counts >= fewest, below + (above - below) * (places % 1), np.nan)


def cumulative(chosen: Bools, rt: Floats, times: Floats) -> Floats:
    """The share of all the trials that have the outcome by each of some rising times."""
    slots = np.nonzero(chosen)[0] * (times.size + 1) + np.searchsorted(times, rt[chosen])
    counts = np.bincount(slots, minlength=len(rt) * (times.size + 1)).reshape(len(rt), -1)
    return counts[:, :-1].cumsum(axis=1).T / rt.shape[1]


def density(chosen: Bools, rt: Floats, edges: Floats) -> Floats:
    """A histogram whose area is the outcome's share of the trials."""
    return np.diff(cumulative(chosen, rt, edges), axis=0) / np.diff(edges)[:, None]
