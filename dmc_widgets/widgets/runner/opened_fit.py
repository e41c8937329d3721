"""One replication's fit: each posterior beside its true value."""

from collections.abc import Callable
from html import escape

import ipywidgets
import numpy as np

from dmc_widgets.figures import palette
from dmc_widgets.numerics.density_curve import smooth
from dmc_widgets.results.fit import Fit
from dmc_widgets.results.group_fit import GroupFit
from dmc_widgets.studies.recovery import RecoveryStudy
from dmc_widgets.widgets import charts
from dmc_widgets.widgets.background import Background
from dmc_widgets.widgets.frame import box
from dmc_widgets.widgets.message import Message
from dmc_widgets.widgets.plots import Legend
from dmc_widgets.widgets.runner.views import axis_name, padded
from dmc_widgets.widgets.study_controls import html_table, with_error


class OpenedFit:
    """It refits in a thread of its own, so that a study can go on meanwhile. `closed` follows its Close button."""

    def __init__(self, closed: Callable[[], None]) -> None:
        self.fit: Fit | GroupFit | None = None
        self.number: int | None = None
        self.message, self._heading, self._table = Message(), ipywidgets.HTML(), ipywidgets.HTML()
        self.background, self._charts = Background(self.message), charts.Charts("small")
        legend = Legend([("posterior", palette.POSTERIOR, "area"), ("true value", palette.TRUE, "solid")])
        closer = ipywidgets.Button(description="Close")
        closer.on_click(lambda _: self.close())
        closer.on_click(lambda _: closed())
        bar = box(self._heading, closer, kind="row explorer-bar")
        self.box = box(bar, self.message, legend, self._charts, self._table, kind="stack opened")
        self.close()

    def open(self, study: RecoveryStudy, number: int, whose: str = "") -> None:
        if number not in study.status.index:
            raise ValueError(f"Replication {number:,} has not been run. Choose one that has.")
        self.close()
        self.number = number
        self._heading.value = f'<div class="dmc-heading">Replication {number:,}{whose}</div>'
        self.box.layout.display = None
        if (outcome := study.status.loc[number])["status"] == "failed":
            self.message.show(f"It failed. {outcome['message']}", "error")
            return
        self.message.show("Fitting it again, with the same seed…")
        self.background.start(lambda _: study.refit(number), lambda fit: self._show(study, number, fit))

    def close(self) -> None:
        self.background.abandon()
        self.fit = self.number = None
        self._charts.charts, self._table.value, self.box.layout.display = [], "", "none"

    def _show(self, study: RecoveryStudy, number: int, fit: Fit | GroupFit) -> None:
        self.fit, table = fit, study.table()
        own = table[table["replication"] == number].set_index("parameter")[["true", "lower", "median", "upper"]]
        self.message.show(fit.verdict, "good" if fit.converged else "warning")
        rows = ([escape(str(name)), *map(with_error, row)] for name, row in own.iterrows())
        self._table.value = html_table(["Parameter", "true", "2.5%", "median", "97.5%"], rows)
        if isinstance(fit, Fit) and fit.values.size:
            pairs = zip(fit.model.parameters, fit.flat_values.T, strict=True)
            self._charts.charts = [_posterior(fit, name, draws, own["true"][name]) for name, draws in pairs]


def _posterior(fit: Fit, name: str, draws: np.ndarray, true: float) -> charts.Chart:
    description = fit.model.descriptions[name]
    x, density = smooth(
        draws, *(fit.prior[name].support if name in fit.prior else (description.lower, description.upper))
    )
    top, span = 1.1 * density.max(), padded(np.fmin(x[0], true), np.fmax(x[-1], true))
    marks = [
        charts.band(x, 0 * density, density, palette.POSTERIOR),
        charts.line((x, density), palette.POSTERIOR),
        charts.line(([true, true], [0, top]), palette.TRUE),
    ]
    return charts.chart(name, axis_name(fit.model, name, "value"), "density", (*span, 0, top), marks)
