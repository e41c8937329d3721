"""The base of the explorer's plots. A moving slider redraws a single mark in each, which is what keeps them quick."""

from collections.abc import Sequence
from typing import NamedTuple

import bqplot
import numpy as np
from numpy.typing import ArrayLike

from dmc_widgets.figures import palette
from dmc_widgets.models.predictions import Grouping
from dmc_widgets.numerics.arrays import Floats
from dmc_widgets.widgets.explorer.state import Snapshot, Study
from dmc_widgets.widgets.plots import figure

HEIGHT = 240
HEADROOM = 1.35
_POINTS = 241

type Line = tuple[ArrayLike, ArrayLike]
"""Horizontal and vertical coordinates. A NaN leaves a gap."""

NOTHING: Line = ([np.nan], [np.nan])


class Focus(NamedTuple):
    """The condition that is drawn in full, and the span of the time axes."""

    condition: int
    earliest: float
    latest: float

    @property
    def times(self) -> Floats:
        return np.linspace(self.earliest, self.latest, _POINTS)


def outcome_colours(grouping: Grouping) -> list[str]:
    if grouping.split == "accuracy":
        return [palette.CORRECT, palette.ERROR]
    return [palette.SERIES[place % len(palette.SERIES)] for place in range(len(grouping.outcomes))]


def joined(xs: ArrayLike, ys: ArrayLike) -> Line:
    """Rows of coordinates as one line, with gaps between them."""
    x, y = (np.column_stack([rows, np.full(len(rows), np.nan)]).ravel() for rows in np.broadcast_arrays(xs, ys))
    return x, y


def steps(edges: Floats, heights: Floats) -> Line:
    """A histogram's outline."""
    return np.repeat(edges, 2), np.concatenate([[0], np.repeat(np.nan_to_num(heights), 2), [0]])


class Panel:
    """A subclass gives the model's `lines`, and the data's `dots` or `bars`, with a row for each of its `colours`.

    The stylesheet dashes lines by their place, so that colour is not the only cue. The first place is for a guide.
    """

    title: str
    x_label = "response time (s)"
    y_label: str

    def __init__(self) -> None:
        scales = self._scales = {"x": bqplot.LinearScale(), "y": bqplot.LinearScale()}
        self._bars = bqplot.Lines(scales=scales, stroke_width=0, fill="inside")
        self._ghost = bqplot.Lines(scales=scales, colors=[palette.NEUTRAL], stroke_width=1.5)
        self._live = bqplot.Lines(scales=scales, stroke_width=2.2)
        self._dots = bqplot.Scatter(scales=scales, default_size=30, stroke="var(--jp-layout-color0)", stroke_width=1)
        marks = [self._bars, self._ghost, self._live, self._dots]
        self.figure = figure(
            scales["x"], scales["y"], marks, x_label=self.x_label, y_label=self.y_label, title=self.title, height=HEIGHT
        )
        self.figure.add_class("dmc-explorer-plot")

    def colours(self, study: Study) -> list[str]:
        return outcome_colours(study.grouping)

    def lines(self, snapshot: Snapshot, focus: Focus) -> list[Line]:
        raise NotImplementedError

    def guide(self, snapshot: Snapshot) -> Line:
        return NOTHING

    def dots(self, study: Study, focus: Focus) -> list[Line]:
        return []

    def bars(self, study: Study, focus: Focus) -> list[Line]:
        return []

    def ranges(self, snapshot: Snapshot, focus: Focus, top: float) -> tuple[float, float, float, float]:
        """The ends of each axis, given the highest thing drawn."""
        return focus.earliest, focus.latest, 0, top * HEADROOM

    def draw(self, snapshot: Snapshot, focus: Focus) -> None:
        _set(self._live, [self.guide(snapshot), *self.lines(snapshot, focus)])

    def draw_ghost(self, ghost: Snapshot | None, focus: Focus, colour: str) -> None:
        self._ghost.colors = [colour]
        _set(self._ghost, [NOTHING, *(self.lines(ghost, focus) if ghost else [])])

    def lay_out(self, snapshot: Snapshot, ghost: Snapshot | None, focus: Focus) -> None:
        """Draw the data, and set the axes, which then hold still."""
        colours, dots, bars = (
            self.colours(snapshot.study),
            self.dots(snapshot.study, focus),
            self.bars(snapshot.study, focus),
        )
        self._live.colors = [palette.NEUTRAL, *colours]
        with self._bars.hold_sync():
            self._bars.fill_colors, self._bars.fill_opacities = colours, [0.25] * len(colours)
            _set(self._bars, bars or [NOTHING])
        points = [(x, y, colour) for line, colour in zip(dots, colours, strict=False) for x, y in np.column_stack(line)]
        points = [point for point in points if np.isfinite(point[0] + point[1])]
        with self._dots.hold_sync():
            self._dots.x, self._dots.y, self._dots.colors = ([point[k] for point in points] for k in range(3))
        drawn = [*self.lines(snapshot, focus), *(self.lines(ghost, focus) if ghost else [])]
        tops = [np.nan_to_num(y).max() for _, y in drawn] + [np.max(y) / HEADROOM * 1.05 for _, y in bars]
        x, y = self._scales.values()
        with x.hold_sync(), y.hold_sync():
            x.min, x.max, y.min, y.max = map(float, self.ranges(snapshot, focus, max(tops) or 1))


def _set(mark: bqplot.Lines, lines: Sequence[Line]) -> None:
    x, y = np.full((2, len(lines), max(2, *(np.size(xs) for xs, _ in lines))), np.nan, dtype=np.float32)
    for row, (xs, ys) in enumerate(lines):
        x[row, : np.size(xs)], y[row, : np.size(xs)] = xs, ys
    with mark.hold_sync():
        mark.x, mark.y = np.nan_to_num(x), y
