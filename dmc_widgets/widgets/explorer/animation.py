"""The process itself, as trials for the browser to play."""

from typing import Any

import numpy as np

from dmc_widgets.figures import palette
from dmc_widgets.models.design import Cell
from dmc_widgets.models.predictions import Grouping, sample_process
from dmc_widgets.models.predictions.process import Trial
from dmc_widgets.models.sketch import UNDECIDED
from dmc_widgets.widgets.explorer.panel import DASHES, Focus, axes, outcome_colours, packed
from dmc_widgets.widgets.explorer.state import Snapshot

_TRIALS = 14
_STAIRCASE_TRIALS = 20
_SEED = 3  # The trials keep their luck as the sliders move, so that they change smoothly.
_LONGEST_TITLE = 26
_CONDITIONS_LOOKED_AT = 12


class Animation:
    """Its axes suit the setting that it is made with, and then hold still."""

    def __init__(self, snapshot: Snapshot, focus: Focus, stopping: bool) -> None:
        self._stopping, study = stopping, snapshot.study
        conditions = {focus.condition, *range(min(len(study.grouping.conditions), _CONDITIONS_LOOKED_AT))}
        trials = [trial for k in conditions for trial in self._sample(snapshot, focus._replace(condition=k))]
        top = max((height for trial in trials for height in trial.sketch.bounds.values()), default=1)
        lowest = min((path.heights.min() for trial in trials for path in trial.sketch.paths), default=0)
        self._measure = next((trial.sketch.measure for trial in trials if trial.sketch.paths), "evidence")
        headroom = 1.6 if self._measure == "evidence" else 1.3  # Only a bound on evidence can move.
        self._heights = np.clip(lowest, -0.6 * top, -0.16 * top), top * headroom
        delays = 0, _STAIRCASE_TRIALS + 1, 0, 1.6 * max(0.1, *(trial.ssd or 0 for trial in trials))
        self._stairs = axes("The staircase", "stop trial", "stop-signal delay (s)", delays) if stopping else None

    def live(self, snapshot: Snapshot, focus: Focus) -> dict[str, Any]:
        study, design = snapshot.study, snapshot.study.model.design
        cell, trials = study.examples[focus.condition], self._sample(snapshot, focus)
        styles, bounds = _styles(study.grouping, cell, self._stopping), dict[float, dict[str, None]]()
        for trial in trials:
            for response, height in trial.sketch.bounds.items():
                bounds.setdefault(float(height), {})[response or "stop"] = None
        shown = {name: cell[name] for name in design.factors} | {
            name: f"{cell[name]:.3g}" for name in design.covariates
        }
        named = str(Cell(shown))
        levels = named if len(named) <= _LONGEST_TITLE else ", ".join(shown.values())
        title = f"{'Stop trials' if self._stopping else 'Trials'} with {levels}"
        ranges = focus.earliest, focus.latest, *self._heights
        return {
            "race": axes(title, "time from the stimulus (s)", self._measure, ranges),
            "stairs": self._stairs,
            "deadline": design.deadline,
            "bounds": [[height, ", ".join(names)] for height, names in bounds.items()],
            "trials": [_described(trial, styles) for trial in trials],
        }

    def _sample(self, snapshot: Snapshot, focus: Focus) -> list[Trial]:
        study = snapshot.study
        count, staircase = (_STAIRCASE_TRIALS, study.staircase) if self._stopping else (_TRIALS, None)
        cell = study.examples[focus.condition]
        return sample_process(
            study.model, snapshot.theta, cell, count, _SEED, horizon=focus.latest, staircase=staircase
        )


def _described(trial: Trial, styles: dict[str | None, tuple[str, int]]) -> dict[str, Any]:
    paths = [
        [*styles[one.response], one.start, one.end, one.finished, packed(one.heights)] for one in trial.sketch.paths
    ]
    time = None if np.isnan(trial.time) else trial.time
    words = trial.ending if trial.ending != "response" else ""
    ending = " ".join(filter(None, [trial.response, words, "" if time is None else f"at {time:.2f} s"]))
    return {"paths": paths, "time": time, "ending": ending, "ssd": trial.ssd, "responded": trial.responded}


def _styles(grouping: Grouping, cell: Cell, stopping: bool) -> dict[str | None, tuple[str, int]]:
    """Each runner's colour and its place in `DASHES`, as in the plots beside it."""
    styles: dict[str | None, tuple[str, int]] = {None: (palette.STOP, 1), UNDECIDED: (palette.NEUTRAL, 0)}
    for response in grouping.design.responses:
        if stopping:
            styles[response] = palette.CORRECT, 0
        elif grouping.split == "response" and response == grouping.design.withheld:
            styles[response] = palette.NEUTRAL, 1
        else:
            place = grouping.outcome_of(cell, response)
            styles[response] = outcome_colours(grouping)[place], place % len(DASHES)
    return styles
