"""Sends a sampler's progress to the browser: only the points that are new, and only as fast as they are drawn."""

import math
from pathlib import Path
from typing import Any, NamedTuple

import anywidget
import numpy as np
import traitlets

from dmc_widgets.figures import palette
from dmc_widgets.fitting.assessment import Assessment, failing
from dmc_widgets.numerics.arrays import Floats, Ints
from dmc_widgets.sampling.classic_run import ClassicRun
from dmc_widgets.widgets.trace_canvas.levels import Level

_FOLDER = Path(__file__).parent
CSS = (_FOLDER / "style.css").read_text("utf-8")
_SHORTEST_SPAN = 200
_MOST_POINTS = 100_000  # On the screen, over all panels.
_MOST_ROWS, _FEWEST_ROWS = 400, 100
# Every message from the browser makes JupyterLab redraw its busy signs, which costs more than a frame does.
_FRAMES_PER_RECEIPT = 6


class Window(NamedTuple):
    """The iterations on the screen: `span` of them after `start`, of which the last in every `stride` is drawn."""

    start: int
    span: int
    stride: int


def window(iteration: int, widest: float, lines: int) -> Window:
    """The axis doubles as the run grows, up to `widest`, and then turns by half pages. In between, it holds still."""
    span = _SHORTEST_SPAN
    while span < iteration and span < widest:
        span *= 2
    half = span // 2
    start = max(0, math.ceil((iteration - span) / half)) * half
    stride = 1
    while span // stride > min(_MOST_ROWS, max(_FEWEST_ROWS, _MOST_POINTS // lines)):
        stride *= 2
    return Window(start, span, stride)


def _listed(values: Floats) -> list[Any]:
    """JSON has no NaN."""
    return np.where(np.isfinite(values), values.astype(object), np.array(None)).tolist()


class TraceCanvas(anywidget.AnyWidget):  # type: ignore[misc]
    """The traces and the population view. The browser sets `chain` and `pair`, and reports what it has drawn."""

    # anywidget loads a single module, so the scripts are joined, each after those that it uses.
    _esm = "\n".join((_FOLDER / f"{name}.js").read_text("utf-8") for name in ("plot", "traces", "population", "view"))

    setup = traitlets.Dict().tag(sync=True)
    frame = traitlets.Dict().tag(sync=True)
    readings = traitlets.Dict().tag(sync=True)
    proposal = traitlets.Dict().tag(sync=True)
    chain = traitlets.Int(0).tag(sync=True)
    pair = traitlets.List(traitlets.Int()).tag(sync=True)

    def __init__(self, level: Level, chains: int) -> None:
        self._columns, self._panels = level.columns, len(level.traces) + 1
        parameters = [
            {
                "name": trace.name,
                "symbol": trace.symbol,
                "meaning": trace.meaning,
                "truth": _listed(np.array([trace.truth]))[0],
                "coordinate": trace.coordinate,
                "coordinateUnit": trace.coordinate_unit,
                "trueCoordinate": _listed(np.array([trace.true_coordinate]))[0],
            }
            for trace in level.traces
        ]
        colours = [colour for colour in palette.SERIES if colour not in (palette.TRUE, palette.NEUTRAL)]
        super().__init__(
            setup={
                "parameters": parameters,
                "chains": chains,
                "colours": colours,
                "chainsHeading": level.chains_heading,
                "framesPerReceipt": _FRAMES_PER_RECEIPT,
            },
            pair=[0, min(1, len(parameters) - 1)],
        )
        self._serial = self._drawn = self._rows_sent = 0
        self._window: Window | None = None

    @property
    def is_behind(self) -> bool:
        """Whether the browser has frames left to draw, as it always has in a hidden tab."""
        return self._serial - self._drawn >= 2 * _FRAMES_PER_RECEIPT

    def note_drawn(self, serial: int) -> None:
        self._drawn = max(self._drawn, serial)

    def forget(self) -> None:
        """Make the next frame a whole one."""
        self._window = None

    def show_traces(self, sampler: ClassicRun, widest: float) -> None:
        shown = window(sampler.iteration, widest, sampler.chains * self._panels)
        if shown != self._window:
            self._window, self._rows_sent = shown, 0
        start, span, stride = shown
        first_row, self._rows_sent = self._rows_sent, (sampler.iteration - start) // stride
        begin, end = start + first_row * stride, start + self._rows_sent * stride
        drawn = slice(begin + stride - 1, end, stride)
        points = np.concatenate(
            [sampler.values[drawn, :, self._columns], sampler.log_posterior[drawn, :, None]], axis=2
        )
        self._serial += 1
        self.frame = {
            "serial": self._serial,
            "iteration": sampler.iteration,
            "start": start,
            "span": span,
            "stride": stride,
            "firstRow": first_row,
            "points": points.swapaxes(1, 2).clip(-1e30, 1e30).astype("<f4").tobytes(),
            "migrationOn": sampler.migration_on[begin:end].reshape(-1, stride).any(axis=1).tolist(),
            "migrated": sampler.migrated[begin:end].reshape(-1, stride).any(axis=1).tolist(),
            "strandings": [iteration for iteration, _ in sampler.strandings if iteration >= start],
        }

    def show_proposal(self, sampler: ClassicRun) -> None:
        chain = self.chain
        proposal = sampler.last_proposal(chain, self._columns.start + self.pair[0])
        self.proposal = {
            "iteration": sampler.iteration,
            "chain": chain,
            "chains": _listed(proposal.chains[:, self._columns]),
            "position": _listed(proposal.position[self._columns]),
            "donors": proposal.donors.tolist(),
            "migrated": proposal.migrated,
            "accepted": proposal.accepted,
        }

    def show_readings(self, assessment: Assessment | None, target_ess: Ints) -> None:
        if assessment is None:
            self.readings = {}
            return
        diagnostics, counts = assessment.diagnostics, assessment.first_kept < assessment.iteration
        unmet = failing(target_ess, diagnostics)
        self.readings = {
            "firstKept": assessment.first_kept,
            "counts": counts,
            "rhat": _listed(diagnostics.rhat[self._columns]),
            "ess": _listed(diagnostics.ess[self._columns]),
            "met": [counts and j not in unmet for j in range(diagnostics.ess.size)[self._columns]],
            "acceptance": _listed(np.array([assessment.acceptance_rate]))[0],
        }
