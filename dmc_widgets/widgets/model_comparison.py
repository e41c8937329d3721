"""The information criteria of several fits, beside where each one misses the data."""

import itertools
from collections.abc import Mapping
from pathlib import Path

import bqplot
import ipywidgets
import numpy as np
import pandas as pd

from dmc_widgets.figures import palette
from dmc_widgets.numerics.arrays import Floats
from dmc_widgets.results.comparison import compare
from dmc_widgets.results.fit import Fit
from dmc_widgets.results.predictive import PredictiveCheck, overview
from dmc_widgets.results.predictive_statistics import NO_RESPONSE
from dmc_widgets.widgets.background import Job
from dmc_widgets.widgets.comparison_tables import Row, criteria_html, misfits_html, row_label
from dmc_widgets.widgets.frame import Frame, box
from dmc_widgets.widgets.message import Message, caption
from dmc_widgets.widgets.plots import Legend, Swatch, figure

_CSS = Path(__file__).with_suffix(".css").read_text("utf-8")
_MOST_CONDITIONS_AT_FIRST = 8
_MOST_ROWS = 200
_DASHES: tuple[Swatch, ...] = ("solid", "dashed", "dotted")


class ModelComparison(Frame):
    """Compare fits of the same trials, given by name: `ModelComparison({"simple": fit1, "full": fit2})`.

    Attributes:
        table: The criteria, as `dmc.compare` gives them.
        checks: Each model's predictive check, filled in in the background.
        misfits: Each check's table of misfits, for the conditions that are chosen.
    """

    def __init__(self, fits: Mapping[str, Fit]) -> None:
        self.table = compare(fits)
        self.fits = {str(name): fit for name, fit in fits.items()}
        self.checks: dict[str, PredictiveCheck] = {}
        self.misfits: dict[str, pd.DataFrame] = {}
        self._cdfs: dict[str, pd.DataFrame] = {}
        self._rows: list[Row] = []
        self._colours = dict(zip(self.fits, itertools.cycle(palette.SERIES[:-1]), strict=False))  # Grey is the data.
        self._dashes = dict(zip(self.fits, itertools.cycle(_DASHES), strict=False))
        trials = len(next(iter(fits.values())).data)
        super().__init__("Model comparison", f"Which model accounts best for these {trials:,} trials, and why", _CSS)

        # A model is checked by the others' factors too: an effect that it leaves out is where it will misfit.
        designs = [fit.model.design for fit in fits.values()]
        self._scored = all(design.is_scored for design in designs)
        factors = {name: levels for design in designs for name, levels in design.factors.items()}
        columns = [*factors, *(name for design in designs for name in design.covariates)]
        columns = [name for name in dict.fromkeys(columns) if all(name in fit.data for fit in fits.values())]
        usable = {name: levels for name, levels in factors.items() if name in columns}
        first = overview(usable, self._scored, _MOST_CONDITIONS_AT_FIRST)
        self._split = {
            # MathJax would read dollar signs in a description as mathematics.
            name: ipywidgets.Checkbox(
                name in first, description=name.replace("$", "\N{FULLWIDTH DOLLAR SIGN}"), indent=False
            )
            for name in columns
        }
        self._row = ipywidgets.Dropdown(description="Show", layout={"width": "100%"})
        for checkbox in self._split.values():
            checkbox.observe(lambda _: self._tabulate(), "value")
        self._row.observe(lambda _: self._show_row(), "value")
        self._lay_out()
        self.background.start(self._simulate, self._receive)

    @property
    def by(self) -> list[str]:
        """The columns that the trials are split by."""
        return [name for name, checkbox in self._split.items() if checkbox.value]

    def python(self) -> str:
        arguments = f"by={self.by!r}" + ("" if self._scored else ", scored=False")
        named = ", ".join(f"{name!r}: fit{place}" for place, name in enumerate(self.fits, 1))
        return "\n".join([
            f"fits = {{{named}}}  # Your own fits.",
            "criteria = dmc.compare(fits)",
            "checks = {name: fit.predictive() for name, fit in fits.items()}",
            f"misfits = {{name: check.misfits({arguments}) for name, check in checks.items()}}",
            f"cdfs = {{name: check.cdfs({arguments}) for name, check in checks.items()}}",
        ])  # fmt: skip

    def numbers(self) -> pd.DataFrame:
        """A row of criteria for each model, then a row for each of its predictive checks."""
        parts = [self.table.reset_index()]
        for name, table in self.misfits.items():
            rows = [row_label(table, key[:-1]) for key in table.index]
            labels = {"model": name, "trials": rows, "statistic": table.index.get_level_values(-1)}
            checks = pd.DataFrame(labels | {"converged": self.fits[name].converged})
            parts.append(checks.join(table.reset_index(drop=True)))
        return pd.concat(parts, ignore_index=True)

    def _lay_out(self) -> None:
        self._scales = {"x": bqplot.LinearScale(), "y": bqplot.LinearScale(min=0)}
        self._plot = figure(*self._scales.values(), x_label="RT (s)", y_label="cumulative probability", height=300)
        self._data = bqplot.Scatter(scales=self._scales, colors=[palette.NEUTRAL], default_size=16)
        self._curves, self._bands = {}, {}
        for name, colour in self._colours.items():
            shared = {"scales": self._scales, "colors": [colour]}
            self._curves[name] = bqplot.Lines(line_style=self._dashes[name], **shared)
            self._bands[name] = bqplot.Lines(fill="between", fill_opacities=[0.15], stroke_width=0, **shared)
        self._plot.marks = [*self._bands.values(), *self._curves.values(), self._data]
        key = [(name, self._colours[name], self._dashes[name]) for name in self.fits]
        self._map, caution = ipywidgets.HTML(), Message()
        if unconverged := [name for name, fit in self.fits.items() if not fit.converged]:
            caution.show(f"Not converged: {', '.join(unconverged)}. Do not rely on this comparison.", "warning")
        criteria_note = "Lower is better. Under each is its difference from the best (± standard error) and its weight."
        if self.table["warning"].str.contains("Pareto").any():
            criteria_note += " A high Pareto k marks a trial that sways a fit, which makes LOOIC and WAIC less certain."
        where = box(
            box(caption("Where each model misfits", "heading"), caption("Split by"), *self._split.values(), kind="row"),
            self._map,
            caption(
                "Model minus data: the outcome's share of trials in percentage points, and its RT percentiles in ms. "
                "In bold, the data are outside the model's 95% interval; a few such are expected by chance."
            ),
            kind="stack",
        )
        legend = Legend([("data", palette.NEUTRAL, "dot"), *key, ("95% interval", palette.NEUTRAL, "area")])
        self._how = box(self._row, self._plot, legend, kind="stack")
        self._how.layout.display = "none"
        criteria = ipywidgets.HTML(criteria_html(self.table, self._colours))
        beside = box(where, self._how, kind="beside")
        self.body.children = [box(caution, criteria, caption(criteria_note), beside, kind="stack picture")]

    def _simulate(self, job: Job) -> dict[str, PredictiveCheck]:
        checks: dict[str, PredictiveCheck] = {}
        for name, fit in self.fits.items():
            if job.stop.is_set():
                break
            job.report(len(checks) / len(self.fits), f"Simulating from {name}")
            checks[name] = PredictiveCheck.of(fit)
        return checks

    def _receive(self, checks: dict[str, PredictiveCheck]) -> None:
        self.checks = checks
        self._tabulate()

    def _tabulate(self) -> None:
        self.refresh_python()
        self.message.clear()
        if unchecked := [name for name in self.fits if name not in self.checks]:
            self.message.show(f"There is no predictive check of {', '.join(unchecked)} yet.")
        if not self.checks:
            return
        with self.message.catching():
            misfits = {name: check.misfits(self.by, self._scored) for name, check in self.checks.items()}
            joined = pd.concat(misfits.values())
            counts = joined["misfit"].groupby(level=list(range(joined.index.nlevels - 1)), sort=False).sum()
            if len(counts) > _MOST_ROWS:
                raise ValueError(
                    f"That split makes {len(counts):,} rows, and {_MOST_ROWS} fit. Split by fewer columns."
                )
            self.misfits, self._rows = misfits, [key if isinstance(key, tuple) else (key,) for key in counts.index]
            self._cdfs = {name: check.cdfs(self.by, self._scored) for name, check in self.checks.items()}
            timed = {row: count for row, count in zip(self._rows, counts, strict=True) if row[-1] != NO_RESPONSE}
            self._row.options = [(", ".join(map(str, row)), row) for row in timed]
            self._row.value = max(timed, key=lambda row: timed[row])
            self._show_row()
            self._how.layout.display = None

    def _show_row(self) -> None:
        if (row := self._row.value) is None:
            return
        self._map.value = misfits_html(self.misfits, self._rows, row)
        tops = [0.02]
        for name, table in self._cdfs.items():
            own = table[[key[:-1] == row for key in table.index]]
            times = own.index.get_level_values(-1).to_numpy(dtype=float)
            _set(self._curves[name], times, own["predicted"].to_numpy())
            _set(self._bands[name], times, own[["lower", "upper"]].to_numpy().T)
            if len(own):
                _set(self._data, times, own["observed"].to_numpy())
                tops += [own["upper"].max(), own["observed"].max()]
        self._scales["y"].max = top = float(np.ceil(max(tops) * 50) / 50)
        across, up = self._plot.axes
        across.tick_values, up.tick_values = _ticks(self._data.x[0], self._data.x[-1]), _ticks(0, top)


def _ticks(low: float, high: float) -> Floats:
    """Up to six round values. bqplot's own are either too many for a narrow plot, or not round."""
    steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10((high - low) / 5))
    step = steps[steps >= (high - low) / 5.5][0]
    return np.arange(np.ceil(low / step), high / step + 1e-9) * step


def _set(mark: bqplot.Mark, x: object, y: object) -> None:
    with mark.hold_sync():
        mark.x, mark.y = x, y
