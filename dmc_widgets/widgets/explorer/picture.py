"""All that the explorer draws."""

from pathlib import Path
from typing import Any

import anywidget
import numpy as np
import traitlets

from dmc_widgets.figures import palette
from dmc_widgets.widgets.explorer import plots, tables
from dmc_widgets.widgets.explorer.animation import Animation
from dmc_widgets.widgets.explorer.state import TRUTH, Ghost, Snapshot
from dmc_widgets.widgets.frame import box
from dmc_widgets.widgets.message import Message
from dmc_widgets.widgets.plots import Legend

_CHOICE_PANELS = plots.Densities(), plots.Cumulative(), plots.QuantileProbability()
_STOP_PANELS = plots.Inhibition(), plots.SignalRespond(), plots.StopTimes()


class Stage(anywidget.AnyWidget):  # type: ignore[misc]
    """The plots and the table, redrawn by one message.

    As bqplot figures they took a message each and about twice the browser's time, which was too slow to follow a drag.
    """

    _esm = "\n".join(
        Path(__file__).with_name(f"{name}.js").read_text("utf-8") for name in ("canvas", "animation", "stage")
    )
    panels = traitlets.List[dict[str, Any]]().tag(sync=True)
    live = traitlets.Dict().tag(sync=True)


class Picture:
    """Each of `set_axes`, `set_backdrop` and `draw` is to be followed by the next. A moving slider needs only the last.

    Attributes:
        warning: A line that is saved with the figure.
        best: The highest log-likelihood that has been drawn.
    """

    def __init__(self) -> None:
        self.stage, self.warning, self.best = Stage(), Message(), -np.inf
        self._legend = Legend()
        self.box = box(self._legend, self.stage, self.warning, kind="stack picture")

    def set_axes(self, snapshot: Snapshot, ghost: Ghost | None, condition: int, stopping: bool) -> None:
        """Choose the plots, with axes that suit a setting, the ghost and the data."""
        snapshots = [snapshot, *([Snapshot(snapshot.study, ghost.theta)] if ghost else [])]
        self._stopping, self._panels = stopping, _STOP_PANELS if stopping else _CHOICE_PANELS
        self._focus = plots.first_focus(snapshots, condition)
        self._animation = Animation(snapshot, self._focus, stopping)
        self._ranges = [panel.ranges(snapshots, self._focus) for panel in self._panels]

    def set_backdrop(self, snapshot: Snapshot, pinned: Ghost | None, condition: int) -> None:
        """Lay out the data and the ghost, for a condition."""
        study = snapshot.study
        ghost, name = (Snapshot(study, pinned.theta), pinned.name) if pinned else (None, "")
        colour = palette.TRUE if name == TRUTH else palette.NEUTRAL
        self._focus, self._readout = self._focus._replace(condition=condition), tables.Readout(snapshot, ghost, name)
        self._stills = [
            panel.still(study, ghost, self._focus, ranges) | {"ghostColour": colour}
            for panel, ranges in zip(self._panels, self._ranges, strict=True)
        ]
        keys = list(dict.fromkeys(key for panel in self._panels for key in panel.keys(study)))
        keys += [(f"{name} setting", colour, "solid")] if ghost else []
        keys += [("data (dots and bars)", palette.NEUTRAL, "dot")] if study.observed else []
        self._legend.show(keys)

    def draw(self, snapshot: Snapshot) -> None:
        focus, readout = self._focus, self._readout
        if snapshot.log_likelihoods.size:
            self.best = max(self.best, snapshot.log_likelihoods.sum())
        live = {
            "panels": [panel.live(snapshot, focus) for panel in self._panels],
            "process": self._animation.live(snapshot, focus),
            "table": readout.stopping(snapshot) if self._stopping else readout.choices(snapshot, focus.condition),
            "likelihood": readout.likelihood(snapshot, self.best),
        }
        with self.stage.hold_sync():
            self.stage.panels, self.stage.live = self._stills, live
