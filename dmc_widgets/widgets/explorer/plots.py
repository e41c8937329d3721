"""The explorer's plots of choices, RTs and stopping."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from dmc_widgets.figures import palette
from dmc_widgets.models.predictions import QUANTILES, Observed, Summary, observed_inhibition
from dmc_widgets.numerics.arrays import Floats
from dmc_widgets.widgets.explorer.panel import Focus, Key, Line, Panel, Ranges, joined, steps
from dmc_widgets.widgets.explorer.state import Snapshot, Study

_HEADROOM = 1.35
_FAILED_STOP: Key = "response despite a signal", palette.ERROR, "dashed"
_ESTIMATE = palette.SERIES[4]  # The one that has no other meaning.
_TICK = np.array([-0.018, 0.018])
_COMMON = 0.02  # The axes make room for outcomes that are this common.
_RARE = 1e-4  # Nobody would ever see an outcome this rare, so its quantiles are left out of the plot.


def _summaries(snapshots: list[Snapshot]) -> list[Summary]:
    observed = snapshots[0].study.observed
    return [*(one.prediction for one in snapshots), *([observed] if observed else [])]


def first_focus(snapshots: list[Snapshot], condition: int) -> Focus:
    """Time axes that hold nearly all of one condition and most of the rest, and that no heavy tail can squash."""
    ends, starts = [0.1], [0.0]
    for summary in _summaries(snapshots):
        early, median, most, late = np.moveaxis(summary.quantiles([0.005, 0.5, 0.8, 0.97]), -1, 0)
        most[condition] = 1.25 * late[condition]
        ends += np.minimum(most, 4 * np.abs(median))[summary.probabilities > _COMMON].tolist()
        starts += early[summary.probabilities > _COMMON].tolist()
    deadline = snapshots[0].study.model.design.deadline or np.inf
    return Focus(condition, min(starts), min(max(ends), 1.1 * deadline))


def _edges(observed: Observed, condition: int, focus: Focus) -> Floats:
    """Bins by Freedman and Diaconis's rule, for the commonest outcome."""
    outcome = observed.counts[condition].argmax()
    spread = np.ptp(observed.quantiles([0.25, 0.75])[condition, outcome])
    count = (focus.latest - focus.earliest) * observed.trials[condition] ** (1 / 3) / (2 * spread) if spread > 0 else 0
    return np.linspace(focus.earliest, focus.latest, int(np.clip(count, 12, 60)))


def _top(heights: Iterable[ArrayLike]) -> float:
    return _HEADROOM * max(np.nan_to_num(one).max() for one in heights) or 1


class Densities(Panel):
    title, y_label = "Defective densities", "density (per s)"

    def lines(self, snapshot: Snapshot, focus: Focus) -> list[Line]:
        return [(focus.times, row) for row in snapshot.prediction.density(focus.times)[focus.condition]]

    def bars(self, study: Study, focus: Focus) -> list[Line]:
        if study.observed is None:
            return []
        edges = _edges(study.observed, focus.condition, focus)
        return [steps(edges, row) for row in study.observed.histogram(edges)[focus.condition]]

    def ranges(self, snapshots: list[Snapshot], focus: Focus) -> Ranges:
        # Data are noisy, and their tallest bar needs less room above it.
        bars = [np.divide(heights, 1.25) for _, heights in self.bars(snapshots[0].study, focus)]
        return (
            focus.earliest,
            focus.latest,
            0,
            _top([*bars, *(one.prediction.density(focus.times) for one in snapshots)]),
        )


class Cumulative(Panel):
    title, y_label = "Defective CDFs", "probability"

    def lines(self, snapshot: Snapshot, focus: Focus) -> list[Line]:
        return [(focus.times, row) for row in snapshot.prediction.cdf(focus.times)[focus.condition]]

    def dots(self, study: Study, focus: Focus) -> list[Line]:
        if study.observed is None:
            return []
        heights = np.outer(study.observed.probabilities[focus.condition], QUANTILES)
        return list(zip(study.observed.quantiles()[focus.condition], heights, strict=True))

    def ranges(self, snapshots: list[Snapshot], focus: Focus) -> Ranges:
        return focus.earliest, focus.latest, 0, 1.02


class QuantileProbability(Panel):
    """Each outcome of each condition is a stem, with a tick at each quantile. Guides join equal quantiles."""

    title, x_label, y_label = "Quantile-probability plot", "probability of the response", "RT quantiles (s)"

    def lines(self, snapshot: Snapshot, focus: Focus) -> list[Line]:
        lines = []
        for chances, quantiles in zip(
            snapshot.prediction.probabilities.T, snapshot.quantiles.swapaxes(0, 1), strict=True
        ):
            chances, quantiles = chances[chances > _RARE], quantiles[chances > _RARE]
            x = np.concatenate(
                [np.repeat(chances, 2).reshape(-1, 2), np.repeat(chances, len(QUANTILES))[:, None] + _TICK]
            )
            y = np.concatenate([quantiles[:, [0, -1]], np.repeat(quantiles, 2).reshape(-1, 2)])
            lines.append(joined(x, y))
        return lines

    def guide(self, snapshot: Snapshot) -> Line:
        chances, quantiles = snapshot.prediction.probabilities.ravel(), snapshot.quantiles.reshape(-1, len(QUANTILES))
        order = [place for place in np.argsort(chances) if chances[place] > _RARE]
        return joined(chances[order], quantiles[order].T)

    def dots(self, study: Study, focus: Focus) -> list[Line]:
        if study.observed is None:
            return []
        by_outcome = zip(study.observed.probabilities.T, study.observed.quantiles().swapaxes(0, 1), strict=True)
        return [(np.repeat(chances, len(QUANTILES)), quantiles.ravel()) for chances, quantiles in by_outcome]

    def ranges(self, snapshots: list[Snapshot], focus: Focus) -> Ranges:
        times = np.concatenate(
            [one.quantiles([0.1, 0.9])[one.probabilities > _COMMON] for one in _summaries(snapshots)]
        )
        if not times.size:
            return -0.03, 1.03, focus.earliest, focus.latest
        return -0.03, 1.03, times.min() - 0.4 * abs(times.min()), min(1.25 * times.max(), 2 * focus.latest)


class Inhibition(Panel):
    title, x_label, y_label = "Inhibition function", "stop-signal delay (s)", "probability of responding"

    def keys(self, study: Study) -> list[Key]:
        return [_FAILED_STOP]

    def lines(self, snapshot: Snapshot, focus: Focus) -> list[Line]:
        return [(snapshot.inhibition.delays, snapshot.inhibition.inhibition)]

    def dots(self, study: Study, focus: Focus) -> list[Line]:
        if study.stop_trials is None:
            return []
        seen = observed_inhibition(study.stop_trials)
        return [(seen.index, seen["p_respond"])]

    def ranges(self, snapshots: list[Snapshot], focus: Focus) -> Ranges:
        delays = snapshots[0].inhibition.delays
        return delays[0], min(0.8 * focus.latest, delays[-1]), -0.02, 1.02


class SignalRespond(Panel):
    """Each density has an area of 1, so that their shapes can be compared."""

    title, y_label = "Go and signal-respond RTs", "density (per s)"

    def keys(self, study: Study) -> list[Key]:
        return [("go", palette.CORRECT, "solid"), _FAILED_STOP]

    def lines(self, snapshot: Snapshot, focus: Focus) -> list[Line]:
        kinds = snapshot.stopping.go, snapshot.stopping.signal_respond
        return [(focus.times, one.density(focus.times)[0, 0] / (one.probabilities[0, 0] or 1)) for one in kinds]

    def bars(self, study: Study, focus: Focus) -> list[Line]:
        if study.stop_trials is None:
            return []
        kinds = [
            Observed(study.model.design, rows.dropna(subset="RT"), (), "none")
            for rows in (study.go_trials, study.stop_trials)
        ]
        return [steps(edges := _edges(one, 0, focus), one.histogram(edges)[0, 0]) for one in kinds]

    def ranges(self, snapshots: list[Snapshot], focus: Focus) -> Ranges:
        return focus.earliest, focus.latest, 0, _top(y for one in snapshots for _, y in self.lines(one, focus))


class StopTimes(Panel):
    """The SSRT's density, with upright lines at its true mean and at the usual estimate."""

    title, x_label, y_label = "Stop-signal reaction time", "SSRT (s)", "density (per s)"

    def keys(self, study: Study) -> list[Key]:
        return [
            ("stop runner", palette.STOP, "dashed"),
            ("usual SSRT estimate", _ESTIMATE, "dotted"),
            ("true mean SSRT", palette.TRUE, "solid"),
        ]

    def lines(self, snapshot: Snapshot, focus: Focus) -> list[Line]:
        stopping, times = snapshot.stopping, np.linspace(0, focus.latest, 2 * focus.times.size)
        density = stopping.ssrt_density(times)
        heights, means = [0, 1.15 * density.max()], (stopping.integration_ssrt, stopping.mean_ssrt)
        return [(times, density), *(([mean, mean], heights) for mean in means)]

    def ranges(self, snapshots: list[Snapshot], focus: Focus) -> Ranges:
        slowest = np.fmax.reduce([0.05, *(one.stopping.mean_ssrt for one in snapshots)])
        return 0, min(2.2 * slowest, focus.latest), 0, _top(self.lines(one, focus)[0][1] for one in snapshots)
