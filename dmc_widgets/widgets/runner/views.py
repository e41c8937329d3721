"""A study's replications as charts, and its summary as a table and sentences."""

from collections.abc import Callable, Iterable
from html import escape

import ipywidgets
import numpy as np
import pandas as pd

from dmc_widgets.figures import palette
from dmc_widgets.models.model import Model
from dmc_widgets.results.draws import INTERVAL, evenly_spaced
from dmc_widgets.studies.recovery import RecoveryStudy
from dmc_widgets.widgets import charts
from dmc_widgets.widgets.explorer.panel import Key
from dmc_widgets.widgets.frame import box
from dmc_widgets.widgets.message import Message
from dmc_widgets.widgets.study_controls import html_table, with_error

INTERVALS, SCATTER, COVERAGE = VIEWS = "Intervals", "True against estimated", "Running coverage"
_NOMINAL = INTERVAL[1] - INTERVAL[0]
_MOST_INTERVALS, _MOST_POINTS = 300, 1000
_TROUBLED: Key = "not converged (ringed) or failed (ringed, at the foot)", palette.NEUTRAL, "dot"
KEYS: dict[str, list[Key]] = {
    INTERVALS: [
        ("true value", palette.TRUE, "solid"),
        ("95% interval that holds it", palette.POSTERIOR, "area"),
        ("misses it (with a dot)", palette.ERROR, "dot"),
    ],
    SCATTER: [("posterior median", palette.POSTERIOR, "dot"), ("perfect recovery", palette.TRUE, "solid")],
    COVERAGE: [
        ("share of intervals that hold the truth", palette.POSTERIOR, "solid"),
        ("95%", palette.TRUE, "dashed"),
    ],
}

type Spans = dict[str, tuple[float, float]]


def keys(view: str, studies: Iterable[RecoveryStudy]) -> list[Key]:
    troubled = any(study.counts["converged"] < len(study) for study in studies)
    return KEYS[view] + [_TROUBLED] * (troubled and view != COVERAGE)


def padded(low: float, high: float) -> tuple[float, float]:
    if not np.isfinite(low + high):
        return 0, 1
    margin = 0.06 * (high - low) or 0.1 * abs(low) or 0.1
    return low - margin, high + margin


def spans(tables: Iterable[pd.DataFrame], view: str) -> Spans:
    """For each parameter, a range that suits all of these studies, so that they can be compared by eye."""
    columns = ["true", "median"] if view == SCATTER else ["true", "lower", "upper"]
    grouped = pd.concat(tables).groupby("parameter", observed=True)[columns]
    low, high = grouped.min().min(axis=1), grouped.max().max(axis=1)
    return {name: padded(low[name], high[name]) for name in low.index}


def axis_name(model: Model, name: str, otherwise: str) -> str:
    return (name in model.members and model.descriptions[name].unit) or otherwise


class StudyView:
    """One study's column. `picked` gets the number of a replication that is clicked."""

    def __init__(self, picked: Callable[[int], None]) -> None:
        self._heading, self.verdict = ipywidgets.HTML(), Message()
        self._charts, self.summary = charts.Charts("small", picked), ipywidgets.HTML()
        self.box = box(self._heading, self.verdict, self._charts, kind="stack")

    def show(self, study: RecoveryStudy, role: str, label: str, view: str, ranges: Spans, opened: int | None) -> None:
        """`role` says which of two studies it is, and is empty for one alone."""
        self._heading.value = heading = f'<div class="dmc-heading">{escape(role + label)}</div>'
        self.verdict.show(study.verdict, "warning" if study.counts["converged"] < len(study) else "info")
        tables = dict(iter(study.table().groupby("parameter", observed=True)))
        if view == COVERAGE:
            running = study.running_coverage()
            self._charts.charts = [_coverage(name, running[name], _room(study)) for name in study.names]
        else:
            draw = _intervals if view == INTERVALS else _scatter
            self._charts.charts = [draw(study, name, tables[name], ranges[name], opened) for name in study.names]
        self.summary.value = heading * bool(role) + _summary_html(study)


def _room(study: RecoveryStudy) -> int:
    """The end of the replication axis. It grows in a few steps, so that the first results are not squeezed."""
    last = study.status.index.max()
    return min(study.requested, next(end for power in range(1, 7) for k in (1, 3) if (end := k * 10**power) >= last))


def _intervals(
    study: RecoveryStudy, name: str, own: pd.DataFrame, span: tuple[float, float], opened: int | None
) -> charts.Chart:
    shown = min(_room(study), _MOST_INTERVALS)
    own = own[own["replication"] <= shown]
    x, true, lower, median, upper = own[["replication", "true", "lower", "median", "upper"]].to_numpy(float).T
    missed, width = (true < lower) | (true > upper), float(np.clip(140 / shown, 0.8, 6))
    troubled, chosen = own["status"].to_numpy() != "converged", x == opened
    is_fixed = np.unique(true).size == 1
    marks = [
        charts.bars(
            x[chosen], np.full(chosen.sum(), span[0]), np.full(chosen.sum(), span[1]), palette.NEUTRAL, 11, 0.35
        ),
        charts.bars(x[~missed], lower[~missed], upper[~missed], palette.POSTERIOR, width, 0.7),
        charts.bars(x[missed], lower[missed], upper[missed], palette.ERROR, max(width, 1.3)),
        charts.dots((x[missed], median[missed]), palette.ERROR, 1.3 + width / 2),
        charts.line(([0, shown + 1], true[[0, 0]]), palette.TRUE)
        if is_fixed and x.size
        else charts.dots((x, true), palette.TRUE, 0.6 + width / 2.5),
        charts.dots((x[troubled], np.nan_to_num(median[troubled], nan=span[0])), palette.NEUTRAL, 3, hollow=True),
    ]
    x_label = "replication" + (f" (the first {shown})" if shown < _room(study) else "")
    targets = x, x, np.full(x.size, np.nan)
    return charts.chart(name, x_label, axis_name(study.fitted, name, "value"), (0, shown + 1, *span), marks, targets)


def _scatter(
    study: RecoveryStudy, name: str, own: pd.DataFrame, span: tuple[float, float], opened: int | None
) -> charts.Chart:
    own = own.dropna(subset="true").head(_MOST_POINTS)
    number, true, median = own[["replication", "true", "median"]].to_numpy(float).T
    median, troubled = np.nan_to_num(median, nan=span[0]), own["status"].to_numpy() != "converged"
    marks = [
        charts.line((span, span), palette.TRUE, width=1.5),
        charts.dots((true[~troubled], median[~troubled]), palette.POSTERIOR, 1.2),
        charts.dots((true[troubled], median[troubled]), palette.NEUTRAL, 3, hollow=True),
        charts.dots((true[number == opened], median[number == opened]), palette.NEUTRAL, 4),
    ]
    unit = axis_name(study.fitted, name, "")
    x_label, y_label = (f"{text} ({unit})" if unit else text for text in ("true", "estimated"))
    return charts.chart(
        name, x_label if len(own) else "no true value", y_label, (*span, *span), marks, (number, true, median)
    )


def _coverage(name: str, running: pd.Series, room: int) -> charts.Chart:
    shown = running.iloc[np.unique([*evenly_spaced(len(running), _MOST_POINTS), len(running) - 1])]
    x = shown.index.to_numpy(float)
    marks = [
        charts.line(([0, room], [_NOMINAL] * 2), palette.TRUE, "dashed", 1.5),
        charts.line((x, shown.to_numpy(float)), palette.POSTERIOR),
    ]
    return charts.chart(name, "replication", "coverage", (0, room, 0, 1.02), marks, (x, x, x * np.nan))


def _summary_html(study: RecoveryStudy) -> str:
    summary, described = study.summary(), study.fitted.descriptions
    columns = {"true": ".3g", "bias": ".2g", "rmse": ".2g", "width": ".2g", "coverage": ".1%", "correlation": ".2f"}
    columns = {name: style for name, style in columns.items() if summary[name].notna().any()}
    rows = [
        [
            escape(str(name)),
            *(with_error(row[key], row.get(f"{key}_se", np.nan), style) for key, style in columns.items()),
        ]
        for name, row in summary.iterrows()
    ]
    headings = ["Parameter", *({"rmse": "RMSE", "width": "interval width"}.get(name, name) for name in columns)]

    def meaning(name: str) -> str:
        one = described.get(name)
        return ", ".join(filter(None, [one.symbol * (one.symbol != name), one.meaning, one.unit])) if one else ""

    sentences = "".join(
        f'<li><div class="dmc-label"><b>{escape(name)}</b> <span>{escape(meaning(name))}</span></div>'
        f"{escape(text)}</li>"
        for name, text in study.sentences().items()
    )
    return f'{html_table(headings, rows)}<ul class="dmc-sentences">{sentences}</ul>'
