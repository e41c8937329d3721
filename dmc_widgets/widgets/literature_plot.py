"""A histogram of published estimates under the distribution fitted to them."""

import bqplot
import ipywidgets
import numpy as np

from dmc_widgets.figures import palette
from dmc_widgets.numerics.arrays import Floats
from dmc_widgets.priors import Distribution, Mixture
from dmc_widgets.priors.literature import histogram
from dmc_widgets.widgets.overlay_plots import place_mark
from dmc_widgets.widgets.plots import Legend, Swatch, figure

_PUBLISHED = palette.SERIES[4]
_POINTS = 400


class LiteraturePlot(ipywidgets.Box):  # type: ignore[misc]
    def __init__(self) -> None:
        self._x, self._y = bqplot.LinearScale(min=0, max=1, allow_padding=False), bqplot.LinearScale(min=0, max=1)
        scales = {"x": self._x, "y": self._y}
        grey = {"colors": [palette.NEUTRAL], "fill_opacities": [0.35], "stroke_width": 0.5}
        self._bars = bqplot.Lines(scales=scales, fill="inside", **grey)
        self._prior = bqplot.Lines(scales=scales, colors=[palette.PRIOR], stroke_width=3)
        self._whole = bqplot.Lines(scales=scales, colors=[palette.PRIOR], line_style="dotted", stroke_width=3)
        self._published = bqplot.Lines(scales=scales, colors=[_PUBLISHED], line_style="dashed")
        self._own = bqplot.Lines(scales=scales, colors=[palette.POSTERIOR], stroke_width=3)
        marks = [self._bars, self._whole, self._prior, self._published, self._own]
        self._figure = figure(self._x, self._y, marks, x_label="estimate", y_label="density", height=290)
        self._legend = Legend()
        super().__init__([self._legend, self._figure])
        self.add_class("dmc-stack")

    def show(
        self,
        parameter: str,
        label: str,
        end: float,
        estimates: Floats,
        *,
        prior: Distribution | None,
        whole: Distribution | None,
        published: Distribution | None,
        own: list[float],
    ) -> None:
        """`prior` is what the refit proposes, and `whole` the candidate that it is part of."""
        end = max([end, *(1.05 * value for value in own if value > end)])
        x, (edges, heights) = np.linspace(0, end, _POINTS + 1)[1:], histogram(parameter, estimates, end)
        place_mark(self._bars, np.repeat(edges, 2), np.pad(np.repeat(heights, 2), 1))
        key: list[tuple[str, str, Swatch]] = []
        if len(estimates):
            key.append((f"{len(estimates):,} published estimates", palette.NEUTRAL, "area"))
        top = float(heights.max())
        curves: list[tuple[bqplot.Lines, Distribution | None, str, Swatch]] = [
            (self._prior, prior, "refitted prior", "solid"),
            (self._whole, whole if isinstance(whole, Mixture) and whole != prior else None, "whole mixture", "dotted"),
            (self._published, published, "the paper's prior", "dashed"),
        ]
        for mark, distribution, text, swatch in curves:
            mark.visible = distribution is not None
            if distribution is not None:
                place_mark(mark, x, density := distribution.pdf(x))
                top = max(top, density[3:].max())
                key.append((text, mark.colors[0], swatch))
        top = 1.08 * top or 1.0
        place_mark(self._own, np.array([[value, value] for value in own]), np.array([[0, top]] * len(own)))
        if own:
            key.append(("your estimate (upright)", palette.POSTERIOR, "solid"))
        self._x.max, self._y.max, self._figure.axes[0].label = end, top, label
        self._legend.show(key)
