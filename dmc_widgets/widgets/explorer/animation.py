"""The process itself, played trial by trial on a canvas."""

from pathlib import Path
from typing import Any

import anywidget
import numpy as np
import traitlets

from dmc_widgets.figures import palette
from dmc_widgets.models.design import Cell
from dmc_widgets.models.predictions import Grouping, sample_process
from dmc_widgets.models.predictions.process import Trial
from dmc_widgets.models.sketch import UNDECIDED
from dmc_widgets.widgets.explorer.panel import HEIGHT, Focus, outcome_colours
from dmc_widgets.widgets.explorer.state import Snapshot

_TRIALS = 14
_STAIRCASE_TRIALS = 24
_SEED = 3
_HEADROOM = 1.6


class Animation(anywidget.AnyWidget):  # type: ignore[misc]
    """The browser plays the trials by itself. They keep their luck as the sliders move, so that they morph."""

    _esm = Path(__file__).with_suffix(".js")
    scene = traitlets.Dict().tag(sync=True)

    def lay_out(self, snapshot: Snapshot, focus: Focus, stopping: bool) -> None:
        """Choose the cell and set the axes, which then hold still."""
        study, design = snapshot.study, snapshot.study.model.design
        self._cell = cell = study.cell_in(focus.condition)
        self._staircase, self._horizon = study.staircase if stopping else None, focus.latest
        self._styles = _styles(study.grouping, cell, stopping)
        trials = self._sample(snapshot)
        top = max((height for trial in trials for height in trial.sketch.bounds.values()), default=1)
        lowest = min((path.heights.min() for trial in trials for path in trial.sketch.paths), default=0)
        measure = next((trial.sketch.measure for trial in trials if trial.sketch.paths), "evidence")
        shown = {name: cell[name] for name in design.factors} | {
            name: f"{cell[name]:.3g}" for name in design.covariates
        }
        self._frame = {
            "title": f"{'Stop trials' if stopping else 'Trials'} with {Cell(shown)}",
            "measure": measure,
            "height": HEIGHT,
            "times": [focus.earliest, focus.latest],
            "heights": [max(min(lowest, -0.14 * top), -0.6 * top), top * (_HEADROOM if measure == "evidence" else 1.3)],
            "deadline": design.deadline,
            "delays": [0, 1.6 * max(0.1, *(trial.ssd or 0 for trial in trials))] if stopping else None,
        }

    def draw(self, snapshot: Snapshot) -> None:
        trials, bounds = self._sample(snapshot), dict[float, dict[str, None]]()
        for trial in trials:
            for response, height in trial.sketch.bounds.items():
                bounds.setdefault(float(height), {})[response or "stop"] = None
        self.scene = self._frame | {
            "bounds": [[height, ", ".join(names)] for height, names in bounds.items()],
            "trials": [self._described(trial) for trial in trials],
        }

    def _sample(self, snapshot: Snapshot) -> list[Trial]:
        count, model = _STAIRCASE_TRIALS if self._staircase else _TRIALS, snapshot.study.model
        return sample_process(
            model, snapshot.theta, self._cell, count, _SEED, horizon=self._horizon, staircase=self._staircase
        )

    def _described(self, trial: Trial) -> dict[str, Any]:
        paths = [
            [*self._styles[path.response], path.start, path.end, path.finished, path.heights.astype("<f4").tobytes()]
            for path in trial.sketch.paths
        ]
        time = None if np.isnan(trial.time) else trial.time
        words = trial.ending if trial.ending != "response" else ""
        ending = " ".join(filter(None, [trial.response, words, "" if time is None else f"at {time:.2f} s"]))
        return {"paths": paths, "time": time, "ending": ending, "ssd": trial.ssd, "responded": trial.responded}


def _styles(grouping: Grouping, cell: Cell, stopping: bool) -> dict[str | None, tuple[str, bool]]:
    """Each runner's colour, as in the plots beside it, and whether it is dashed."""
    styles: dict[str | None, tuple[str, bool]] = {None: (palette.STOP, True), UNDECIDED: (palette.NEUTRAL, False)}
    for response in grouping.design.responses:
        if stopping:
            styles[response] = palette.CORRECT, False
        elif grouping.split == "response" and response == grouping.design.withheld:
            styles[response] = palette.NEUTRAL, True
        else:
            place = grouping.outcome_of(cell, response)
            styles[response] = outcome_colours(grouping)[place], place % 2 == 1
    return styles
