"""A plan's power and precision curves, and the numbers that it says are needed."""

import itertools
import math
from typing import NamedTuple

import ipywidgets
import numpy as np
import pandas as pd

from dmc_widgets.figures import palette
from dmc_widgets.models.group_simulation import MOST_PEOPLE
from dmc_widgets.studies.plan import METHOD, Plan
from dmc_widgets.widgets import charts
from dmc_widgets.widgets.explorer.panel import DASHES
from dmc_widgets.widgets.frame import box
from dmc_widgets.widgets.message import Message, caption
from dmc_widgets.widgets.plots import Legend
from dmc_widgets.widgets.study_controls import html_table, with_error

_NAMES = frozendict(n="trials per cell", participants="participants")
_SMALL_GROUP = 5  # Intervals from fewer people are so wide that they would flatten the rest of the plot.


class Target(NamedTuple):
    power: float
    width: float | None


class Curves:
    """Attributes: `warning` and `answer` are lines that are saved with the figure."""

    def __init__(self) -> None:
        self.warning, self.answer = Message(), Message()
        self._shown: tuple[Plan, Plan | None, Target] | None = None
        self._halves = _Half("participants", "n"), _Half("n", "participants")
        note = caption(f"Bands and ± are one Monte Carlo standard error. {METHOD}")
        halves = box(*(half.box for half in self._halves), kind="grid")
        self.box = box(self.warning, self.answer, halves, note, kind="stack picture")
        self.box.layout.display = "none"

    def show(self, plan: Plan, kept: Plan | None, target: Target) -> None:
        if self._shown == (plan, kept, target):  # As it is while a slider is dragged.
            return
        plans = [plan, *([kept] if kept else [])]
        needed = [one.participants_needed(*target) for one in plans]
        most = max(*plan.participants, 2 * _SMALL_GROUP)
        sizes = np.unique(np.geomspace(2, most, 60).round().astype(int)).tolist()
        by_people, by_trials = self._halves
        by_people.show([one.table(sizes) for one in plans], needed, target, MOST_PEOPLE)
        tables, trials = (
            [one.table(plan.participants) for one in plans],
            [one.trials_needed(*target) for one in plans],
        )
        by_trials.show(tables, trials, target, plan.fits.index[-1], plan.fits.index[0])
        self.answer.show(_answer(plan, needed[0]["participants"], target))
        self._shown, self.box.layout.display = (plan, kept, target), None


class _Half:
    """Curves along one of the plan's two numbers, with a line for each value of the other."""

    def __init__(self, along: str, each: str) -> None:
        self._along, self._each = along, each
        self._legend, self._charts, self._table = Legend(), charts.Charts("curves"), ipywidgets.HTML()
        heading = caption(f"How many {_NAMES[along]}?", "heading")
        self.box = box(heading, self._legend, self._charts, self._table, kind="stack")

    def show(
        self, tables: list[pd.DataFrame], needed: list[pd.DataFrame], target: Target, most: int, least: int = 0
    ) -> None:
        """The first of each list is the plan's, and any second is the kept design's."""
        (table, *kept), along = tables, self._along
        values = table.index.unique(self._each)
        styles = dict(zip(values, zip(itertools.cycle(palette.SERIES[:-1]), itertools.cycle(DASHES)), strict=False))
        name = _NAMES[self._each]
        keys = [(f"{value} {name}" if value == values[-1] > 1 else str(value), *styles[value]) for value in values]
        self._legend.show([*keys, *(("kept design", palette.NEUTRAL, "solid") for _ in kept)])
        right = 1.03 * table.index.get_level_values(along).max()
        people = table.index.get_level_values("participants")
        widths = table["width"][np.isfinite(table["width"]) & ((people >= _SMALL_GROUP) | (along == "n"))]
        drawn = []
        for column, title, label, top, goal in (
            ("power", "Power", "chance of detecting the effect", 1.02, target.power),
            ("width", "Precision", "width of the 95% interval", 1.1 * widths.max() if len(widths) else 1, target.width),
        ):
            marks = [charts.line(([0, right], [goal, goal]), palette.NEUTRAL, "dashed", 1)] if goal else []
            for _, own in (group for one in kept for group in one.groupby(level=self._each)):
                marks.append(charts.line((own.index.get_level_values(along), own[column]), palette.NEUTRAL, width=1))
            for value, own in table.groupby(level=self._each):
                x, y, error = own.index.get_level_values(along), own[column], own[f"{column}_se"].fillna(0)
                colour, dash = styles[value]
                marks += [
                    charts.band(x, np.maximum(y - error, 0), np.minimum(y + error, top), colour),
                    charts.line((x, y), colour, dash),
                ]
                marks += [charts.dots((x, y), colour, 2)] if along == "n" else []
            drawn.append(charts.chart(title, _NAMES[along], label, (0, right, 0, top), marks))
        self._charts.charts = drawn

        def cell(one: pd.DataFrame, value: int) -> str:
            """Any whole number can be tipped over by one, however small its error."""
            count, error = one.loc[value].to_numpy() if value in one.index else (math.nan, math.nan)
            if count == math.inf:
                return f"over {most:,}" if one is needed[0] else "more than was tried"
            return f"{least:,} or fewer" if count == least else with_error(count, np.maximum(error, 1), ",.0f")

        headings = [name.capitalize(), f"{_NAMES[along]} needed", *("kept design" for _ in kept)]
        self._table.value = html_table(headings, ([str(x), *(cell(one, x) for one in needed)] for x in values))


def _answer(plan: Plan, needed: pd.Series, target: Target) -> str:
    aim = f"{target.power:.0%} power" + (f" and an interval no wider than {target.width:g}" if target.width else "")
    start = f"For {aim}, with an effect of {plan.effect:.3g} (SD {plan.spread:.3g} between people)"
    if (reached := needed[np.isfinite(needed)]).empty:
        return f"{start}, even {MOST_PEOPLE:,} participants are not enough."
    cells = len(plan.model.design.cells)
    options = [
        f"{reached[n]:,.0f} participants with {n:,} trials per cell ({n * cells:,} per person)"
        for n in dict.fromkeys(reached.index[[0, -1]])
    ]
    return f"{start}, you need about {', or '.join(options)}. From {len(plan.estimates):,} simulated fits."
