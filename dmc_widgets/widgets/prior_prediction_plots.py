"""Plots of people drawn from a prior: their accuracy against their median RT, and their RT distributions."""

from html import escape

import bqplot
import ipywidgets
import numpy as np

from dmc_widgets.figures import palette
from dmc_widgets.results.prior_predictive import LEVELS, PriorPrediction
from dmc_widgets.widgets.frame import box
from dmc_widgets.widgets.overlay_plots import place_mark
from dmc_widgets.widgets.plots import Legend, Swatch, figure

_FASTEST, _SLOWEST = 0.05, 20  # Anyone beyond these is drawn at the edge.
_MOST_LINES = 40
_INK = "var(--jp-ui-font-color1)"


class PredictionPlots(ipywidgets.Box):  # type: ignore[misc]
    def __init__(self) -> None:
        x, y = bqplot.LogScale(min=_FASTEST, max=_SLOWEST, allow_padding=False), bqplot.LinearScale(min=0, max=1)
        person = {"scales": {"x": x, "y": y}, "colors": [palette.PRIOR]}
        data = {"scales": {"x": x, "y": y}, "colors": [_INK], "marker": "diamond"}
        self._people = bqplot.Scatter(**person, default_size=18, opacities=[0.6], stroke_width=0)
        self._seen = bqplot.Scatter(**data, default_size=90, stroke_width=0)
        self._lines = bqplot.Lines(**person, stroke_width=1, opacities=[0.5] * _MOST_LINES)
        self._seen_line = bqplot.Lines(**data, marker_size=40)
        self._choices = figure(x, y, [self._people, self._seen], x_label="median RT (s)", y_label="share", height=210)
        spreads = figure(x, y, [self._lines, self._seen_line], x_label="RT (s)", y_label="RTs this fast", height=210)
        for plot in self._choices, spreads:
            plot.axes[0].tick_values, plot.axes[0].tick_format = [0.1, 0.2, 0.5, 1, 2, 5, 10], "~g"
            plot.axes[1].tick_values, plot.axes[1].tick_format = [0, 0.25, 0.5, 0.75, 1], ".0%"
        self._legend, self.sentence = Legend(), ipywidgets.HTML()
        super().__init__([self.sentence, self._legend, box(self._choices, spreads, kind="grid")])
        self.add_class("dmc-stack")
        self.show(None, None)

    def show(self, predicted: PriorPrediction | None, observed: PriorPrediction | None) -> None:
        self.layout.visibility = "hidden" if predicted is None else "visible"
        if predicted is None:
            return
        responds = np.isfinite(predicted.rt).all(axis=1)
        rt = predicted.rt[responds].clip(_FASTEST, _SLOWEST)
        self._choices.axes[1].label = predicted.choice
        place_mark(self._people, rt[:, 2], predicted.people["choice"].to_numpy()[responds])
        place_mark(self._lines, rt[:_MOST_LINES], np.zeros_like(rt[:_MOST_LINES]) + LEVELS)
        key: list[tuple[str, str, Swatch]] = [("a person drawn from the prior", palette.PRIOR, "dot")]
        if observed is not None and np.isfinite(observed.rt).all():
            seen = observed.rt[0].clip(_FASTEST, _SLOWEST)
            place_mark(self._seen, seen[[2]], observed.people["choice"].to_numpy())
            place_mark(self._seen_line, seen, LEVELS)
            key.append(("◆ the data", _INK, "solid"))
        else:
            self._seen.visible = self._seen_line.visible = False
        self._legend.show(key)
        choice, median = (predicted.summary().loc[name] for name in ("choice", "rt_50"))
        shares = " to ".join(dict.fromkeys(f"{choice[end]:.0%}" for end in ("lower", "upper")))
        self.sentence.value = (
            f"<b>What the prior predicts.</b> For 95% of people the median RT is {median['lower']:.2f} to "
            f"{median['upper']:.2f} s. For 95%, {escape(predicted.choice)} is {shares}."
        )
