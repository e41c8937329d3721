"""Lays a `Pooling` out for the browser: people's estimates, their errors, and one person's data and fit."""

import functools
import itertools
import threading
from collections.abc import Callable
from html import escape
from pathlib import Path
from typing import Any

import anywidget
import pandas as pd
import traitlets

from dmc_widgets.data.people import split_people
from dmc_widgets.figures import palette
from dmc_widgets.studies.pooling import KINDS, Pooling
from dmc_widgets.widgets.frame import box
from dmc_widgets.widgets.message import Message

_FOLDER = Path(__file__).parent
_EXPLORER = _FOLDER.parent / "explorer"  # Its sliders and axes are used here too.
CSS = "".join((folder / "style.css").read_text("utf-8") for folder in (_EXPLORER, _FOLDER))
_LABELS = frozendict(none="No pooling", partial="Partial pooling", complete="Complete pooling")
_MARGIN = 0.08


class Stage(anywidget.AnyWidget):  # type: ignore[misc]
    """The browser sends the place of a person who is chosen by pointer or keyboard."""

    _esm = "\n".join(path.read_text("utf-8") for path in (_EXPLORER / "canvas.js", _FOLDER / "stage.js"))
    scene = traitlets.Dict().tag(sync=True)
    stale = traitlets.Bool(False).tag(sync=True)


class Picture:
    """An axis only ever widens until `forget_axes`, so that it holds still from one refit to the next."""

    def __init__(self, clicked: Callable[[int], None]) -> None:
        self.stage, self.warning = Stage(), Message()
        self.stage.on_msg(lambda _, content, _buffers: clicked(content["person"]))
        self.box = box(self.warning, self.stage, kind="stack picture")
        self._axes: dict[str, tuple[float, float]] = {}
        self._lock = threading.Lock()  # A click and a finishing refit both draw.
        self._person_panel = functools.lru_cache(1)(_person_panel)

    def forget_axes(self) -> None:
        self._axes = {}

    def draw(self, pooling: Pooling, parameter: str, subject: str) -> None:
        with self._lock:
            group, own = pooling.group, pooling.estimates.loc[[parameter]].droplevel(0)
            about = list(group.model.descriptions.values())[list(group.hierarchy.prior).index(parameter)]
            is_ter = parameter not in group.model.members
            meaning = "mean non-decision time" if is_ter else about.meaning
            symbol = "" if is_ter or parameter.startswith(about.symbol) else f" ({about.symbol})"
            axis = self._axis(parameter, own, about.lower, about.upper)
            self.warning.show(pooling.caution, "warning")
            self.stage.scene = {
                "title": _size(group.data),
                "label": f"{parameter}{symbol}: {meaning}" + (f" ({about.unit})" if about.unit else ""),
                "axis": axis,
                "curves": pooling.population_curve(parameter, *axis).to_dict("list"),
                "subjects": own.index.tolist(),
                "people": own.to_dict("list"),
                "labels": dict(_LABELS),
                "chosen": own.index.get_loc(subject),
                "scores": _scores_html(pooling, parameter),
                "person": self._person_panel(pooling, subject),
            }

    def _axis(self, parameter: str, own: pd.DataFrame, lower: float, upper: float) -> tuple[float, float]:
        points = own.filter([*KINDS, "true", "partial_lower", "partial_upper"]).to_numpy()
        least, most = float(points.min()), float(points.max())
        low, high = self._axes.get(parameter, (most, least))
        if least < low or most > high:
            room = _MARGIN * (most - least)
            low, high = max(min(low, least - room), lower), min(max(high, most + room), upper)
        self._axes[parameter] = low, high
        return low, high


def _size(data: pd.DataFrame) -> str:
    counts = [len(table) for table in split_people(data).values()]
    trials = f"{min(counts):,}" + (f" to {max(counts):,}" if max(counts) > min(counts) else "")
    return f"{len(counts)} people, {trials} trials each"


def _scores_html(pooling: Pooling, parameter: str) -> str:
    known = "true" in pooling.estimates
    scores = (pooling.errors() if known else pooling.spreads()).loc[[parameter]].iloc[0]
    converged, rows = pooling.estimates.all(), []
    for kind, score in scores.items():
        flag = " ⚠" if not converged[f"{kind}_converged"] else " ✓" if known and score == scores.min() else ""
        bar = f'<i class="dmc-pooling-{kind}" style="width: {100 * score / scores.max():.0f}%"></i>'
        rows.append(f"<tr><th>{_LABELS[str(kind)]}</th><td>{bar}</td><td>{score:#.2g}</td><td>{flag}</td></tr>")
    heading, note = (
        (f"Error in {parameter}", "Root mean squared distance from each person's true value. Lower is better.")
        if known
        else (f"Spread of {parameter}", "The SD of people's estimates. With no pooling, it includes their noise.")
    )
    return (
        f'<div class="dmc-heading">{escape(heading)}</div><table>{"".join(rows)}</table>'
        f'<div class="dmc-note">{note}</div>'
    )


def _person_panel(pooling: Pooling, subject: str) -> dict[str, Any]:
    cdfs, data = pooling.person(subject), pooling.separate[subject].data
    outcomes = cdfs.index.unique("outcome").tolist()
    colours = (palette.CORRECT, palette.ERROR) if outcomes == ["correct", "error"] else itertools.cycle(palette.SERIES)
    trials = f"{data['SSD'].isna().sum():,} go" if "SSD" in pooling.group.model.numeric_columns else f"{len(data):,}"
    return {
        "title": f"Person {subject}: {trials} trials",
        "times": cdfs.index.unique("time").tolist(),
        "outcomes": [
            {"name": outcome, "colour": colour, **cdfs.loc[[outcome]].fillna(0).to_dict("list")}
            for outcome, colour in zip(outcomes, colours, strict=False)
            if cdfs.loc[[outcome]].any(axis=None)  # A task with one response has no errors.
        ],
    }
