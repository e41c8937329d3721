"""All that the explorer draws. Only the plots that are showing are kept up to date."""

import ipywidgets
import numpy as np

from dmc_widgets.figures import palette
from dmc_widgets.widgets.explorer import plots
from dmc_widgets.widgets.explorer.animation import Animation
from dmc_widgets.widgets.explorer.panel import Panel, outcome_colours
from dmc_widgets.widgets.explorer.state import Snapshot
from dmc_widgets.widgets.explorer.tables import Readout
from dmc_widgets.widgets.frame import box
from dmc_widgets.widgets.message import Message
from dmc_widgets.widgets.plots import Legend, Swatch

_DASHES: tuple[Swatch, ...] = ("solid", "dashed", "dotted")
_STOP_KEYS: list[tuple[str, str, Swatch]] = [
    ("go", palette.CORRECT, "solid"),
    ("response despite a signal", palette.ERROR, "dashed"),
    ("stop runner", palette.STOP, "solid"),
    ("usual SSRT estimate", palette.PRIOR, "dashed"),
    ("true mean SSRT", palette.TRUE, "dotted"),
]
TRUTH = "true"
"""The name of a ghost that is the truth behind the data."""


class Picture:
    """Call `lay_out` when anything but the parameters changes, and `draw` when only they do.

    Attributes:
        warning: A line that is saved with the figure.
        best: The highest log-likelihood that has been drawn.
    """

    def __init__(self, has_stop_signals: bool) -> None:
        self._choice_panels: list[Panel] = [plots.Densities(), plots.Cumulative(), plots.QuantileProbability()]
        self._stop_panels: list[Panel] = []
        if has_stop_signals:
            self._stop_panels = [plots.Inhibition(), plots.SignalRespond(), plots.StopTimes()]
        self._animation, self._legend, self._table = Animation(), Legend(), ipywidgets.HTML()
        self._plots, self.warning, self.best = box(kind="explorer-plots"), Message(), -np.inf
        self.box = box(self._legend, self._plots, self._table, self.warning, kind="stack picture")

    def lay_out(
        self, snapshot: Snapshot, ghost: Snapshot | None, ghost_name: str, condition: int, stopping: bool
    ) -> None:
        """Draw everything, on axes that suit it."""
        self._stopping, self._panels = stopping, self._stop_panels if stopping else self._choice_panels
        self._focus = plots.first_focus([snapshot, *([ghost] if ghost else [])], condition)
        self._animation.lay_out(snapshot, self._focus, stopping)
        for panel in self._panels:
            panel.lay_out(snapshot, ghost, self._focus)
        self.show_ghost(snapshot, ghost, ghost_name)
        self._plots.children = [self._animation, *(panel.figure for panel in self._panels)]
        (self._plots.add_class if stopping else self._plots.remove_class)("dmc-explorer-stopping")

    def show_ghost(self, snapshot: Snapshot, ghost: Snapshot | None, name: str) -> None:
        """Draw everything, on the axes as they are."""
        colour, grouping = palette.TRUE if name == TRUTH else palette.NEUTRAL, snapshot.study.grouping
        for panel in self._panels:
            panel.draw_ghost(ghost, self._focus, colour)
        outcomes = enumerate(zip(grouping.outcomes, outcome_colours(grouping), strict=True))
        keys = (
            [*_STOP_KEYS] if self._stopping else [(text, one, _DASHES[k % len(_DASHES)]) for k, (text, one) in outcomes]
        )
        keys += [(f"{name} setting", colour, "solid")] if ghost else []
        keys += [("data (dots and bars)", palette.NEUTRAL, "dot")] if snapshot.study.observed else []
        self._legend.show(keys)
        self._readout = Readout(snapshot, ghost, name)
        self.draw(snapshot)

    def draw(self, snapshot: Snapshot) -> None:
        for panel in self._panels:
            panel.draw(snapshot, self._focus)
        self._animation.draw(snapshot)
        if snapshot.log_likelihoods.size:
            self.best = max(self.best, snapshot.log_likelihoods.sum())
        readout = self._readout
        table = readout.stopping(snapshot) if self._stopping else readout.choices(snapshot, self._focus.condition)
        self._table.value = readout.likelihood(snapshot, self.best) + table
