"""The base of the explorer's plots, which describe themselves for the browser to draw."""

import itertools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from dmc_widgets.figures import palette
from dmc_widgets.models.predictions import Grouping
from dmc_widgets.numerics.arrays import Floats
from dmc_widgets.widgets.explorer.state import Snapshot, Study
from dmc_widgets.widgets.plots import Swatch

DASHES: tuple[Swatch, ...] = ("solid", "dashed", "dotted")
_POINTS = 241

type Line = tuple[ArrayLike, ArrayLike]
"""Horizontal and vertical coordinates. A NaN leaves a gap."""

type Ranges = tuple[float, float, float, float]
"""The left, right, bottom and top of a plot."""

type Key = tuple[str, str, Swatch]
"""A line's name, colour and dashes."""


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


def packed(values: ArrayLike | Line) -> bytes:
    return np.asarray(values, dtype="<f4").tobytes()


def axes(title: str, x_label: str, y_label: str, ranges: Ranges) -> dict[str, Any]:
    left, right, bottom, top = map(float, ranges)
    return {"title": title, "xLabel": x_label, "yLabel": y_label, "xRange": [left, right], "yRange": [bottom, top]}


class Panel:
    """A subclass gives the model's `lines`, and the data's `dots` or `bars`, with one for each of its `keys`."""

    title: str
    x_label = "response time (s)"
    y_label: str

    def keys(self, study: Study) -> list[Key]:
        grouping = study.grouping
        return list(zip(grouping.outcomes, outcome_colours(grouping), itertools.cycle(DASHES), strict=False))

    def lines(self, snapshot: Snapshot, focus: Focus) -> list[Line]:
        raise NotImplementedError

    def guide(self, snapshot: Snapshot) -> Line:
        return [], []

    def dots(self, study: Study, focus: Focus) -> list[Line]:
        return []

    def bars(self, study: Study, focus: Focus) -> list[Line]:
        return []

    def ranges(self, snapshots: list[Snapshot], focus: Focus) -> Ranges:
        """Axes that suit all of these settings, and the data."""
        raise NotImplementedError

    def still(self, study: Study, ghost: Snapshot | None, focus: Focus, ranges: Ranges) -> dict[str, Any]:
        """All that does not move with the sliders."""
        layers = {
            "bars": self.bars(study, focus),
            "dots": self.dots(study, focus),
            "ghost": self.lines(ghost, focus) if ghost else [],
        }
        return {
            **axes(self.title, self.x_label, self.y_label, ranges),
            **{name: [packed(line) for line in lines] for name, lines in layers.items()},
            "colours": [colour for _, colour, _ in self.keys(study)],
            "dashes": [DASHES.index(dash) for *_, dash in self.keys(study)],
        }

    def live(self, snapshot: Snapshot, focus: Focus) -> dict[str, Any]:
        return {"guide": packed(self.guide(snapshot)), "lines": [packed(one) for one in self.lines(snapshot, focus)]}
