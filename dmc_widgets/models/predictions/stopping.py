"""What a stop-signal model predicts, and the usual estimate of stop-signal reaction time (SSRT)."""

from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from dmc_widgets.data.checks import DataError, numbers
from dmc_widgets.models.design import Cell
from dmc_widgets.models.model import Model
from dmc_widgets.models.pathways import Race, Term
from dmc_widgets.models.predictions.curves import Curves, Evaluated, Values
from dmc_widgets.models.predictions.grouping import Grouping
from dmc_widgets.models.predictions.integrals import Integrals
from dmc_widgets.models.predictions.predictor import CellCurves, Layout, Prediction, weighted_cells
from dmc_widgets.models.predictions.summary import ratio
from dmc_widgets.models.staircase import DEFAULT_STAIRCASE, Delays, Staircase
from dmc_widgets.numerics.arrays import Floats, Ints

MOST_DELAYS = 600
_NEGLIGIBLE_SHARE = 1e-9
_SLOWEST_GO_LEVEL = 0.999


class StopPredictor:
    """Prepare it once, then call it with any parameters to get their `StopPrediction`. Cells are pooled.

    Args:
        ssd: A `Staircase`, or fixed delays. A delay that is given twice counts twice, so a column of data will do.
        trials: A table whose cells and covariates to average over, as for `Predictor`.

    Attributes:
        delays: The distinct delays in order; for a staircase, all that it can reach.
        following: For a staircase, the place of the next delay after a response (row 0) and after a stop (row 1).
    """

    def __init__(self, model: Model, ssd: Delays = DEFAULT_STAIRCASE, *, trials: pd.DataFrame | None = None) -> None:
        if "SSD" not in model.numeric_columns:
            raise ValueError(f"The {model.name} has no stop signal. See dmc.StopSignal.")
        self.model = model
        given = np.array(_reachable(ssd) if isinstance(ssd, Staircase) else ssd, dtype=float, ndmin=1)
        self.delays, self.repeats = np.unique(given[~np.isnan(given)], return_counts=True)
        if not (0 < self.delays.size <= MOST_DELAYS and np.abs(self.delays).max() < 50):
            raise ValueError(f"ssd needs from 1 to {MOST_DELAYS} distinct delays, in seconds. Round them, if need be.")
        self.following: Ints | None = None
        if isinstance(ssd, Staircase):
            after = [[ssd.after(delay, stopped) for delay in self.delays.tolist()] for stopped in (False, True)]
            self.following = np.searchsorted(self.delays, after)
        grouping = Grouping(model.design, by=(), split="none")
        cells, self.counts = weighted_cells(model, grouping, None if trials is None else trials.assign(SSD=np.nan))
        self.curves, self.layout = Curves(model, cells), Layout.of(grouping, cells)
        self.go = CellCurves.add(self.curves, cells)
        signalled = [Cell(cell | {"SSD": delay}) for delay in self.delays.tolist() for cell in cells]
        self.signalled = CellCurves.add(self.curves, signalled)
        self.stop_runners = np.array([self._add_stop_runner(cell) for cell in cells])

    def _add_stop_runner(self, cell: Cell) -> int:
        pathways = self.model.pathways(Cell(cell | {"SSD": 0.0}), self.curves.theta)
        races = [pathway for pathway in pathways if isinstance(pathway, Race)]
        terms = [Term(race.probability, (one,)) for race in races for one in race.runners if one.response is None]
        return self.curves.add_curve(lambda _: terms)

    def __call__(self, theta: Values) -> StopPrediction:
        return StopPrediction(self, self.curves.at(theta))


class StopPrediction:
    """Stopping at one set of parameters. Each part is worked out when it is first asked for.

    Attributes:
        delays: Those of the predictor.
        go: The `Prediction` for go trials, with one condition and one outcome.
    """

    def __init__(self, predictor: StopPredictor, evaluated: Evaluated) -> None:
        self._predictor, self._evaluated, self.delays = predictor, evaluated, predictor.delays
        self.go = Prediction(evaluated, predictor.layout, predictor.go, predictor.counts)

    @cached_property
    def inhibition(self) -> Floats:
        """The inhibition function: the chance of responding despite a stop signal, at each delay."""
        stopped = self._evaluated.chances(self._predictor.signalled.silences).reshape(self.delays.size, -1)
        return np.clip(1 - np.average(stopped, axis=1, weights=self._predictor.counts), 0, 1)

    @cached_property
    def shares(self) -> Floats:
        """The share of stop trials at each delay; for a staircase, in the long run."""
        repeats = self._predictor.repeats
        if self._predictor.following is None:
            return repeats / repeats.sum()
        # The stationary distribution of a Markov chain. Nothing is quite certain, so there is only one.
        flow, places, responds = -np.eye(repeats.size), np.arange(repeats.size), self.inhibition.clip(1e-12, 1 - 1e-12)
        flow[self._predictor.following[0], places] += responds
        flow[self._predictor.following[1], places] += 1 - responds
        flow[0] = 1
        return np.linalg.solve(flow, places == 0).clip(0)

    @property
    def mean_ssd(self) -> float:
        return float(self.shares @ self.delays)

    @property
    def p_respond(self) -> float:
        """The share of all stop trials that have a response."""
        return float(self.shares @ self.inhibition)

    @cached_property
    def signal_respond(self) -> Prediction:
        """The `Prediction` for stop trials, over all delays, with one condition and one outcome."""
        predictor = self._predictor
        counts = np.outer(self.shares, predictor.counts).ravel()
        rows = np.flatnonzero(np.repeat(self.shares > _NEGLIGIBLE_SHARE, predictor.counts.size))
        cells, (grouping, conditions, pools, right) = rows % predictor.counts.size, predictor.layout
        layout = Layout(grouping, conditions[cells], pools[cells], right[cells])
        return Prediction(
            self._evaluated, layout, CellCurves(*(one[rows] for one in predictor.signalled)), counts[rows]
        )

    @cached_property
    def _stop_runners(self) -> Integrals:
        return self._evaluated.integrate(self._predictor.stop_runners)

    def ssrt_density(self, times: ArrayLike) -> Floats:
        """The density of the stop runner's finishing time, from the signal, on the trials where it runs."""
        counts = self._predictor.counts
        density = counts @ self._evaluated.density(self._predictor.stop_runners, times)
        return ratio(density, counts @ self._stop_runners.masses)

    @property
    def mean_ssrt(self) -> float:
        """The true mean SSRT: that of `ssrt_density`."""
        counts = self._predictor.counts
        return float(ratio(counts @ self._stop_runners.moments, counts @ self._stop_runners.masses))

    @property
    def integration_ssrt(self) -> float:
        """What `integration_ssrt` gives for a long experiment with these delays, free of sampling noise.

        NaN if stopping almost never fails, or fails so often that the estimate would be the sample's slowest RT.
        """
        level = ratio(self.p_respond, self.go.probabilities[0, 0])
        if not 1 - _SLOWEST_GO_LEVEL < level < _SLOWEST_GO_LEVEL:
            return np.nan
        return float(self.go.quantiles(level)[0, 0, 0] - self.mean_ssd)


def _reachable(staircase: Staircase) -> list[float]:
    found, waiting = {staircase.start}, [staircase.start]
    while waiting and len(found) <= MOST_DELAYS:
        delay = waiting.pop()
        fresh = {staircase.after(delay, stopped) for stopped in (False, True)} - found
        found |= fresh
        waiting += fresh
    return list(found)


def rounded_delays(data: pd.DataFrame, most: int = 60) -> list[float]:
    """The delay of each stop trial; rounded, if there are more than `most` distinct ones, to about that many."""
    delays = numbers(data, "SSD")
    delays = delays[~np.isnan(delays)]
    if np.unique(delays).size > most:
        step = np.ptp(delays) / most
        delays = np.round(delays / step) * step
    return delays.tolist()


def observed_inhibition(data: pd.DataFrame) -> pd.DataFrame:
    """For each `SSD` in the data: how many `trials` had it, and the share of them with a response, `p_respond`."""
    table = pd.DataFrame({"SSD": numbers(data, "SSD"), "responded": ~np.isnan(numbers(data, "RT"))})
    return table.groupby("SSD").agg(trials=("responded", "size"), p_respond=("responded", "mean"))


def integration_ssrt(data: pd.DataFrame) -> float:
    """The usual estimate: the go RT whose rank is the chance of responding despite a signal, less the mean delay.

    Go trials with no response count as the slowest go RT, and errors count too (Verbruggen et al., 2019).
    """
    rt, delays = numbers(data, "RT"), numbers(data, "SSD")
    go, signalled = rt[np.isnan(delays)], rt[~np.isnan(delays)]
    if np.isnan(go).all() or signalled.size == 0:
        raise DataError("An SSRT estimate needs go trials with a response, and stop trials, which have an 'SSD'.")
    go = np.where(np.isnan(go), np.nanmax(go), go)
    return float(np.quantile(go, np.mean(~np.isnan(signalled)), method="inverted_cdf") - np.nanmean(delays))
