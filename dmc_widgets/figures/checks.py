"""Figures of posterior predictive checks.

Each takes a fit, or a `PredictiveCheck` to choose the replicates or to show a group. `by` and `scored` are as in the
check's own methods, except that a large design is pooled over some factors unless `by` is given.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from dmc_widgets.figures import palette
from dmc_widgets.figures.sheet import INK, MOST_PANELS, Sheet, Style, plain, width_of
from dmc_widgets.results.fit import Fit
from dmc_widgets.results.group_fit import GroupFit
from dmc_widgets.results.people import People, as_people
from dmc_widgets.results.predictive import PERCENTILES, By, PredictiveCheck, condition_label, overview
from dmc_widgets.results.predictive_statistics import CORRECT, ERROR, NO_RESPONSE

_MOST_BY_DEFAULT = 16
_BAND = 0.25  # Its opacity.
_MARKERS, _DASHES = "os^Dv<>p", ("-", "--", "-.", ":")
_RING: Style = frozendict(color=INK, marker="o", markersize=8, markerfacecolor="none", markeredgewidth=0.7, linewidth=0)


class _Look(NamedTuple):
    colour: str
    marker: str = "o"
    dashes: Any = "-"


type Source = Fit | GroupFit | Mapping[str, Fit] | PredictiveCheck


def proportions(source: Source, by: By = None, scored: bool = True) -> Sheet:
    """How often each outcome occurs in each condition, against the model's 95% interval."""
    check, by = _prepare(source, by, scored)
    table = check.proportions(by, scored)
    labels = [condition_label(table.index.names[:-1], key[:-1]) for key in table.index]
    rows, conditions = pd.factorize(np.array(labels))
    if len(conditions) > MOST_PANELS:
        raise ValueError(f"{len(conditions):,} conditions are too many to show. Choose fewer factors with by=.")
    outcomes, ticks = table.index.get_level_values(-1), [plain(text, 50) for text in conditions]
    looks = _looks(outcomes, check)
    interval = Line2D([], [], color=palette.NEUTRAL, linewidth=6, alpha=0.4, solid_capstyle="butt")
    sheet = Sheet(
        list(looks),
        "proportion of trials",
        panel=(2.6, 0.25 + 0.2 * len(ticks)),
        share=(False, True),
        columns=len(looks),
        left=width_of(ticks),
        key=_point_key(interval, table),
        caution=check.caution,
    )
    for axes, (outcome, look) in zip(sheet.axes, looks.items(), strict=True):
        own, places = table[outcomes == outcome], rows[outcomes == outcome]
        axes.hlines(places, own["lower"], own["upper"], color=look.colour, linewidth=6, alpha=0.35)
        axes.plot(own["predicted"], places, "|", color=look.colour, markersize=6)
        _draw_data(axes, own["observed"], places, own["misfit"], _Look(INK))
        axes.margins(x=0.08)
    sheet.axes[0].set_yticks(range(len(ticks)), ticks)
    sheet.axes[0].set_ylim(len(ticks) - 0.4, -0.6)
    return sheet


def percentiles(
    source: Source, by: By = None, scored: bool = True, percentiles: Sequence[float] = PERCENTILES
) -> Sheet:
    """RT percentiles of each outcome in each condition, against the model's 95% interval."""
    check, by = _prepare(source, by, scored)
    table = check.percentiles(by, scored, percentiles)
    sheet = _by_condition(table, check, "percentile", "RT (s)", _draw_points)
    sheet.axes[0].set(xlim=(0, 100), xticks=percentiles if len(percentiles) <= len(PERCENTILES) else PERCENTILES)
    return sheet


def densities(source: Source, by: By = None, scored: bool = True, bins: int = 25) -> Sheet:
    """Histograms of RT over the model's 95% band. An outcome's area is its share of the trials."""
    check, by = _prepare(source, by, scored)
    sheet = _by_condition(check.densities(by, scored, bins), check, "RT (s)", "density (per s)", _draw_steps)
    sheet.axes[0].set_ylim(bottom=0)
    return sheet


def cdfs(source: Source, by: By = None, scored: bool = True) -> Sheet:
    """The share of trials that have had each outcome by each time, over the model's 95% band."""
    check, by = _prepare(source, by, scored)
    sheet = _by_condition(check.cdfs(by, scored), check, "RT (s)", "cumulative probability", _draw_curve)
    sheet.axes[0].set(ylim=(0, 1.02), yticks=[0, 0.5, 1])
    return sheet


def inhibition(source: Source, by: By = (), bins: int | None = 5) -> Sheet:
    """The chance of responding despite a stop signal, against its delay."""
    check, by = _prepare(source, by, True)
    sheet = _by_delay(check.inhibition(by, bins), check, "P(respond)")
    sheet.axes[0].set_ylim(-0.03, 1.03)
    return sheet


def signal_respond(source: Source, by: By = (), bins: int | None = 5) -> Sheet:
    """The median RT of responses that escaped a stop signal, against its delay."""
    check, by = _prepare(source, by, True)
    return _by_delay(check.signal_respond(by, bins), check, "signal-respond RT (s)")


def _prepare(source: Source, by: By, scored: bool) -> tuple[PredictiveCheck, By]:
    source = as_people(source) if isinstance(source, Mapping) else source
    check = source.predictive() if isinstance(source, Fit | GroupFit | People) else source
    if not isinstance(check, PredictiveCheck):
        raise TypeError(f"This figure is of a fit, or of fit.predictive(), not of a {type(source).__name__}.")
    design, most = check.model.design, _MOST_BY_DEFAULT // (1 + check.has_stop_trials)
    return check, overview(design.factors, scored and design.is_scored, most) if by is None else by


def _looks(outcomes: pd.Index, check: PredictiveCheck) -> dict[str, _Look]:
    silent = palette.STOP if check.has_stop_trials else palette.NEUTRAL
    meant = {CORRECT: palette.CORRECT, ERROR: palette.ERROR, NO_RESPONSE: silent}
    spare = [colour for colour in palette.SERIES if colour not in meant.values()]
    order = [
        one for one in dict.fromkeys([CORRECT, ERROR, *check.model.design.responses, NO_RESPONSE]) if one in outcomes
    ]
    return {
        outcome: _Look(
            meant.get(outcome, spare[k % len(spare)]), _MARKERS[k % len(_MARKERS)], _DASHES[k % len(_DASHES)]
        )
        for k, outcome in enumerate(order)
    }


def _split(table: pd.DataFrame, levels: int) -> Iterator[tuple[str, pd.DataFrame]]:
    """The title and the rows of each condition, which the first `levels` of the index make."""
    if not levels:
        yield "", table
        return
    codes, keys = table.index.droplevel([*range(levels, table.index.nlevels)]).factorize()
    for code, key in enumerate(keys):
        yield condition_label(table.index.names[:levels], key if levels > 1 else [key], "\n"), table[codes == code]


def _by_condition(
    table: pd.DataFrame,
    check: PredictiveCheck,
    x_label: str,
    y_label: str,
    draw: Callable[[Axes, Any, pd.DataFrame, _Look], None],
) -> Sheet:
    if table.empty:
        raise ValueError("No outcome has five RTs in any one condition. Pool some of the conditions with by=.")
    panels, looks = list(_split(table, table.index.nlevels - 2)), _looks(table.index.get_level_values(-2), check)
    band = Patch(color=palette.NEUTRAL, alpha=_BAND + 0.1, linewidth=0)
    key: dict[str, Artist] = {}
    for outcome, look in looks.items():
        marks: Style = {"marker": look.marker, "markersize": 3.5, "linewidth": 0}
        style: Style = marks if draw is _draw_points else {"linestyle": look.dashes, "linewidth": 1}
        key[f"data: {outcome}"] = Line2D([], [], color=look.colour, **style)
    key["model: 95% interval"] = band
    if draw is _draw_points and table["misfit"].any():
        key["outside it"] = Line2D([], [], **_RING)
    share = True, draw is not _draw_points  # One scale for all would hide the misfits of the fast conditions.
    sheet = Sheet([title for title, _ in panels], x_label, y_label, share=share, key=key, caution=check.caution)
    for axes, (_, rows) in zip(sheet.axes, panels, strict=True):
        for name, own in rows.groupby(level=rows.index.nlevels - 2, sort=False):
            draw(axes, own.index.get_level_values(-1), own, looks[str(name)])
    return sheet


def _by_delay(table: pd.DataFrame, check: PredictiveCheck, y_label: str) -> Sheet:
    panels = list(_split(table, table.index.nlevels - 1))
    key = _point_key(Patch(color=palette.STOP, alpha=_BAND + 0.1, linewidth=0), table)
    titles, x_label = [title for title, _ in panels], "stop-signal delay (s)"
    sheet = Sheet(titles, x_label, y_label, share=(True, True), key=key, caution=check.caution)
    for axes, (_, rows) in zip(sheet.axes, panels, strict=True):
        rows = rows.sort_values("SSD")
        _draw_points(axes, rows["SSD"], rows, _Look(palette.STOP), INK)
        axes.vlines(rows["SSD"], rows["lower"], rows["upper"], color=palette.STOP, linewidth=0.8)
    return sheet


def _point_key(interval: Artist, table: pd.DataFrame) -> dict[str, Artist]:
    key = {"data": Line2D([], [], color=INK, marker="o", markersize=3.5, linewidth=0), "model: 95% interval": interval}
    return key | {"outside it": Line2D([], [], **_RING)} if table["misfit"].any() else key


def _draw_band(axes: Axes, x: Any, rows: pd.DataFrame, look: _Look, step: Any = None) -> None:
    axes.fill_between(x, rows["lower"], rows["upper"], color=look.colour, alpha=_BAND, linewidth=0, step=step)


def _draw_curve(axes: Axes, x: Any, rows: pd.DataFrame, look: _Look) -> None:
    _draw_band(axes, x, rows, look)
    axes.plot(x, rows["observed"], color=look.colour, linestyle=look.dashes, linewidth=1)


def _draw_steps(axes: Axes, x: Any, rows: pd.DataFrame, look: _Look) -> None:
    _draw_band(axes, x, rows, look, "mid")
    axes.step(x, rows["observed"], where="mid", color=look.colour, linestyle=look.dashes, linewidth=0.9)


def _draw_points(axes: Axes, x: Any, rows: pd.DataFrame, look: _Look, ink: str | None = None) -> None:
    _draw_band(axes, x, rows, look)
    axes.plot(x, rows["predicted"], color=look.colour, linewidth=0.7)
    _draw_data(axes, x, rows["observed"], rows["misfit"], look._replace(colour=ink or look.colour))


def _draw_data(axes: Axes, x: Any, y: Any, misfit: pd.Series, look: _Look) -> None:
    axes.plot(x, y, look.marker, color=look.colour, markersize=3.5, markeredgewidth=0, zorder=3)
    axes.plot(np.asarray(x)[misfit], np.asarray(y)[misfit], **_RING)
