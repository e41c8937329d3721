"""The choices and RTs that a model predicts in each condition."""

from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from dmc_widgets.models.design import Cell
from dmc_widgets.models.model import Model
from dmc_widgets.models.pathways import Term, in_time_terms, observed_terms, recorded
from dmc_widgets.models.predictions.curves import Curves, Evaluated, Values
from dmc_widgets.models.predictions.grouping import Grouping, Split
from dmc_widgets.models.predictions.integrals import Integrals
from dmc_widgets.models.predictions.summary import Summary, ratio
from dmc_widgets.models.trials import conditions
from dmc_widgets.numerics.arrays import Floats, Ints


class CellCurves(NamedTuple):
    """The numbers, in some `Curves`, of what can be observed in each of some cells.

    Attributes:
        densities: Shaped (cell, recorded response).
        silences: The chance of no response.
        kept: The chance that a trial stays in the data.
    """

    densities: Ints
    silences: Ints
    kept: Ints

    @classmethod
    def add(cls, curves: Curves, cells: Sequence[Cell]) -> CellCurves:
        design, rows = curves.model.design, []
        for cell in cells:
            pathways = curves.model.pathways(cell, curves.theta)
            terms = partial(observed_terms, pathways, design)
            kept = in_time_terms(pathways, design, recorded(design)) if design.late == "dropped" else [Term(1.0)]
            densities = [curves.add_curve(partial(terms, response)) for response in recorded(design)]
            rows.append([*densities, curves.add_chance(terms(None, np.nan)), curves.add_chance(kept)])
        numbers = np.array(rows, dtype=np.int64)
        return cls(numbers[:, :-2], numbers[:, -2], numbers[:, -1])


class Predictor:
    """Prepare it once, then call it with any parameters to get their `Prediction`.

    Args:
        by, split: See `Grouping`.
        trials: A table whose conditions, covariates and stop-signal delays to average over, row for row. Without it,
            and in a condition that it lacks, cells count equally, covariates are mid-range and there is no stop signal.
    """

    def __init__(
        self,
        model: Model,
        by: str | Iterable[str] | None = None,
        split: Split | None = None,
        *,
        trials: pd.DataFrame | None = None,
    ) -> None:
        self.model, self.grouping = model, Grouping(model.design, by, split)
        self.cells, self.counts = weighted_cells(model, self.grouping, trials)
        self._curves = Curves(model, self.cells)
        self._numbers = CellCurves.add(self._curves, self.cells)

    def __call__(self, theta: Values) -> Prediction:
        return Prediction(self._curves.at(theta), self._layout, self._numbers, self.counts)

    @cached_property
    def _layout(self) -> Layout:
        return Layout.of(self.grouping, self.cells)


def predict(
    model: Model,
    theta: Values,
    by: str | Iterable[str] | None = None,
    split: Split | None = None,
    *,
    trials: pd.DataFrame | None = None,
) -> Prediction:
    """One prediction. For many, keep a `Predictor`, which has the same arguments."""
    return Predictor(model, by, split, trials=trials)(theta)


def weighted_cells(model: Model, grouping: Grouping, trials: pd.DataFrame | None) -> tuple[list[Cell], Floats]:
    """The distinct cells of a table and how often each occurs, with typical cells for any condition that it lacks."""
    typical = model.typical_cells
    if trials is None:
        return typical, np.ones(len(typical))
    cells, of_row = conditions(trials, model.design, model.numeric_columns)
    lacking = np.flatnonzero(~np.isin(grouping.condition_of(typical), grouping.condition_of(cells)))
    return cells + [typical[place] for place in lacking], np.append(np.bincount(of_row), np.ones(lacking.size))


class Layout(NamedTuple):
    """Where each cell's responses go in a grouping.

    Attributes:
        conditions: Each cell's.
        pools: For each cell and recorded response, its place in the flattened (condition, outcome).
        right: Whether each cell's recorded responses are correct, and in a last column whether withholding is.
    """

    grouping: Grouping
    conditions: Ints
    pools: Ints
    right: Floats

    @classmethod
    def of(cls, grouping: Grouping, cells: Sequence[Cell]) -> Layout:
        design, own = grouping.design, grouping.condition_of(cells)
        outcomes = np.array([[grouping.outcome_of(cell, r) for r in recorded(design)] for cell in cells], dtype=int)
        answers = [*recorded(design), design.withheld or ""]
        right = np.array([[one == design.correct_response(cell) for one in answers] for cell in cells], dtype=float)
        return cls(grouping, own, own[:, None] * len(grouping.outcomes) + outcomes, right)


class Prediction(Summary):
    """A model's choices and RTs at one set of parameters. Each part is worked out when it is first asked for.

    Attributes:
        theta: Those parameters.
    """

    def __init__(self, evaluated: Evaluated, layout: Layout, numbers: CellCurves, counts: Floats) -> None:
        self.grouping, self.theta = layout.grouping, evaluated.theta
        self._evaluated, self._layout, self._numbers = evaluated, layout, numbers
        self._shares = ratio(counts, np.bincount(layout.conditions, counts)[layout.conditions])
        self._weights = ratio(self._shares, evaluated.chances(numbers.kept))
        # Responses that share a curve and a pool, as the correct ones of two stimuli often do, become one entry.
        span = numbers.densities.max(initial=0) + 1
        entries, places = np.unique(layout.pools * span + numbers.densities, return_inverse=True)
        self._pools, self._curves = np.divmod(entries, span)
        self._entry_of = places.reshape(layout.pools.shape)
        self._entry_weights = np.bincount(places.ravel(), np.repeat(self._weights, layout.pools.shape[1]))

    @cached_property
    def _integrals(self) -> Integrals:
        return self._evaluated.integrate(self._curves)

    @cached_property
    def _silences(self) -> Floats:
        return self._evaluated.chances(self._numbers.silences)

    def _pooled(self, by_entry: Floats) -> Floats:
        """From a row per entry to (condition, outcome, column)."""
        pooled = np.zeros((np.prod(self.grouping.shape), by_entry.shape[1]))
        firsts = np.flatnonzero(np.diff(self._pools, prepend=-1))
        pooled[self._pools[firsts]] = np.add.reduceat(by_entry * self._entry_weights[:, None], firsts)
        return pooled.reshape(*self.grouping.shape, -1)

    def _by_condition(self, by_cell: Floats) -> Floats:
        return np.bincount(self._layout.conditions, by_cell).astype(float)

    @property
    def probabilities(self) -> Floats:
        return np.minimum(self._pooled(self._integrals.masses[:, None])[..., 0], 1)

    @property
    def no_response(self) -> Floats:
        return np.minimum(self._by_condition(self._shares * self._silences), 1)

    @property
    def accuracy(self) -> Floats:
        right = self._layout.right
        chances = np.column_stack([self._integrals.masses[self._entry_of], self._silences])
        correct = self._by_condition(self._weights * (chances * right).sum(axis=1))
        return np.minimum(ratio(correct, self._by_condition(self._shares * right.any(axis=1))), 1)

    def density(self, times: ArrayLike) -> Floats:
        """Defective densities, shaped (condition, outcome, time). Each one's area is its outcome's probability."""
        return self._pooled(self._evaluated.density(self._curves, times))

    def cdf(self, times: ArrayLike) -> Floats:
        return self._pooled(self._integrals.cdf(np.array(times, dtype=float, ndmin=1)))

    def _quantiles(self, levels: Floats) -> Floats:
        conditions, outcomes = self.grouping.shape
        found = self._integrals.quantiles(self._pools, self._entry_weights, conditions * outcomes, levels)
        return found.reshape(conditions, outcomes, -1)
