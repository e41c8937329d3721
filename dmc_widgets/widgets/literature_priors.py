"""The DDM estimates that Tran et al. (2021) collected, under the prior that is fitted to them."""

import math
from collections.abc import Mapping
from html import escape
from typing import NamedTuple

import ipywidgets
import pandas as pd

from dmc_widgets.data import datasets
from dmc_widgets.data.labels import listing
from dmc_widgets.priors import Distribution, Mixture, Review, review, standing, tran2021_estimates, tran2021_review
from dmc_widgets.priors.candidates import FEWEST_ESTIMATES
from dmc_widgets.priors.distribution import Parametric
from dmc_widgets.priors.literature import DiffusionModel, is_enough, nearest, require_ddm
from dmc_widgets.priors.rescaling import PARAMETERS, check_scale
from dmc_widgets.priors.tran import SAMPLES, of_tasks
from dmc_widgets.results.fit import Fit
from dmc_widgets.results.literature_report import reported_draws
from dmc_widgets.widgets.background import Job
from dmc_widgets.widgets.frame import Frame, box
from dmc_widgets.widgets.literature_plot import LiteraturePlot
from dmc_widgets.widgets.message import Message, caption

# What each axis says, and where it ends: past all but a few estimates, so that it holds still as the filters change.
_AXES = {
    "v": ("v: size of the drift rate (evidence/s)", 10),
    "a": ("a: distance between the bounds (evidence)", 4),
    "z": ("z: start point, mirrored (share of a)", 1),
    "Ter": ("Ter: mean non-decision time (s)", 1.5),
    "sv": ("sv: SD of the drift rate across trials (evidence/s)", 4),
    "sz": ("sz: range of start points (share of a)", 1),
    "st0": ("st0: range of non-decision time (s)", 0.6),
}
_PAPERS, _BY_WEIGHT = "The paper's family", "Highest AIC weight"
_EVERY_TASK = ""
_CANDIDATES_SHOWN = 4

_CSS = """
.dmc-widget .dmc-filters { display: grid; grid-template-columns: repeat(auto-fit, minmax(230px, 1fr)); gap: 12px 24px;
  align-items: start; }
.dmc-widget .dmc-filters :is(.widget-dropdown, .widget-select-multiple, .widget-text) { width: 100%; margin: 0; }
.dmc-filters :is(select, input[type=text]) { min-width: 0; border-radius: 5px; }
.dmc-widget .dmc-reviewed .jupyter-button { min-width: 48px; }
.dmc-candidates :is(th, td):nth-child(2) { text-align: left; }
.dmc-candidates :is(th, td):not(:nth-child(2)) { white-space: nowrap; }
"""


class _Shown(NamedTuple):
    """One parameter's estimates in a selection, and their refit if there are enough."""

    parameter: str
    rows: pd.DataFrame
    refit: Review | None


class LiteraturePriors(Frame):
    """Published estimates of the DDM's parameters, filtered by sample and task, with the prior refitted to them.

    Args:
        own: A DDM fit, or values such as `{"v": 2.1, "Ter": 0.35}`, to place among the estimates.
        sample: The sample to open on, as in `priors.tran2021`.

    Attributes:
        own: Your estimates, by name.
    """

    def __init__(self, own: Fit | Mapping[str, float] | None = None, sample: str = "all") -> None:
        tran2021_review(sample)
        self.own, self._caution = _own_values(own), own.caution if isinstance(own, Fit) else ""
        self._samples: dict[str, pd.DataFrame] = {}
        super().__init__("Priors from the literature", "Tran et al. (2021)", _CSS)

        self.sample = ipywidgets.Dropdown(
            options={text.capitalize(): key for key, text in SAMPLES.items()}, value=sample
        )
        self.tasks = ipywidgets.SelectMultiple(rows=8, tooltip="Hold Ctrl or ⌘ to choose several tasks")
        self.parameter = ipywidgets.ToggleButtons(options=PARAMETERS, tooltips=[text for text, _ in _AXES.values()])
        self.choice = ipywidgets.Dropdown(options=[_PAPERS, _BY_WEIGHT], tooltip="Which candidate is the prior")
        self.mixture = ipywidgets.Checkbox(description="Use a whole mixture", indent=False)
        self.value = ipywidgets.Text(placeholder="a number", continuous_update=False, tooltip="Your own estimate")
        self._plot, self.verdict, self._typing = LiteraturePlot(), Message(), Message()
        self._neighbours, self._candidates = ipywidgets.HTML(), ipywidgets.HTML()
        self._filling = False
        self._show_own_value()

        self.sample.observe(lambda _: self._choose_sample(), "value")
        self.tasks.observe(lambda _: self._choose_tasks(), "value")
        self.parameter.observe(lambda _: self._show_own_value(), "value")
        self.value.observe(lambda _: self._type_value(), "value")
        for control in self.parameter, self.choice, self.mixture:
            control.observe(lambda _: self._update(), "value")

        filters = [caption("Sample", "heading"), self.sample, caption("Tasks", "heading"), self.tasks]
        fitting = [caption("Prior", "heading"), self.choice, self.mixture, caption("Your estimate", "heading")]
        fitting += [self.value, caption("In seconds, with noise 1. z and sz are relative."), self._typing]
        controls = box(box(*filters, kind="stack"), box(*fitting, kind="stack"), kind="filters")
        credit = caption(datasets.credit("tran2021"))
        picture = box(self._plot, self.verdict, self._neighbours, self._candidates, credit, kind="stack picture")
        self.body.children = [box(controls, box(self.parameter, picture, kind="stack reviewed"), kind="split")]
        self._choose_sample()

    @property
    def estimates(self) -> pd.DataFrame:
        """The published estimates of every parameter that pass the filters."""
        return of_tasks(self._sample(self.sample.value), self._tasks)

    @property
    def review(self) -> Review:
        """Every parameter, refitted to those estimates."""
        return review(self.estimates, self._choices)

    def prior(self, model: DiffusionModel) -> dict[str, Distribution]:
        """The refitted priors for a DDM's free parameters, to give to `dmc.fit`."""
        return self.review.priors(model, mixture=self.mixture.value)

    def numbers(self) -> pd.DataFrame:
        return self.review.table().assign(credit=datasets.credit("tran2021"))

    def python(self) -> str:
        tasks = f", tasks={self._tasks}" if self._tasks else ""
        choices = f", {self._choices}" if self._choices else ""
        lines = [
            "import dmc_widgets as dmc\n",
            f"estimates = dmc.priors.tran2021_estimates({self.sample.value!r}{tasks})",
            f"review = dmc.priors.review(estimates{choices})",
            f"# For your DDM: prior = review.priors(model{', mixture=True' if self.mixture.value else ''})",
        ]
        own = self._own_now()
        return "\n".join([*lines, f"dmc.priors.standing(estimates, {own})" if own else "review.table()"])

    @property
    def _tasks(self) -> list[str]:
        return [] if _EVERY_TASK in self.tasks.value else list(self.tasks.value)

    @property
    def _choices(self) -> dict[str, str]:
        return tran2021_review(self.sample.value).choices if self.choice.value == _PAPERS else {}

    def _sample(self, sample: str) -> pd.DataFrame:
        if sample not in self._samples:
            self._samples[sample] = tran2021_estimates(sample)
        return self._samples[sample]

    def _choose_sample(self) -> None:
        self._filling = True
        self.tasks.options, self.tasks.value = [("Every task", _EVERY_TASK)], [_EVERY_TASK]
        self._filling = False
        self._choose_tasks()

    def _choose_tasks(self) -> None:
        if not self._filling:
            # The paper chose its families for whole samples, and a few tasks may be too few estimates for a mixture.
            self._filling, self.choice.disabled = True, bool(self._tasks)
            self.choice.value = _BY_WEIGHT if self._tasks else _PAPERS
            self._filling = False
            self._update()

    def _own_now(self) -> dict[str, float]:
        return {name: value for name, value in self.own.items() if name.partition(".")[0] == self.parameter.value}

    def _show_own_value(self) -> None:
        self._filling = True
        self.value.value = "" if (value := self.own.get(self.parameter.value)) is None else f"{value:g}"
        self._filling = False
        self._typing.clear()

    def _type_value(self) -> None:
        if self._filling:
            return
        name, text = self.parameter.value, self.value.value.strip()
        with self._typing.catching():
            self.own = (
                self.own | _own_values({name: text}) if text else {k: v for k, v in self.own.items() if k != name}
            )
            self._typing.clear()
            self._update()

    def _update(self) -> None:
        if self._filling:
            return
        sample, tasks, parameter, choices = self.sample.value, self._tasks, self.parameter.value, self._choices

        def work(job: Job) -> _Shown:
            try:
                if sample not in self._samples:
                    job.report(0, "Reading the published estimates")
                estimates = of_tasks(self._sample(sample), tasks)
            except datasets.DataUnavailable as error:
                self.message.show(f"Only the paper's priors can be shown. {error}", "warning")
                return _Shown(parameter, pd.DataFrame({"estimate": []}, dtype=float), None)
            rows = estimates[estimates["parameter"] == parameter]
            return _Shown(parameter, rows, review(rows, choices) if is_enough(rows["estimate"].to_numpy()) else None)

        self.message.clear()
        self.refresh_python()
        self.background.start(work, self._draw)

    def _draw(self, shown: _Shown) -> None:
        (parameter, rows, refit), sample, own = shown, self.sample.value, self._own_now()
        if sample in self._samples and len(self.tasks.options) == 1:
            counts = self._samples[sample]["task"].value_counts()
            self._filling = True
            self.tasks.options = [*self.tasks.options, *((f"{task} ({n})", task) for task, n in counts.items())]
            self.tasks.value, self._filling = [_EVERY_TASK], False
        finding, published = (
            refit.findings[parameter] if refit else None,
            tran2021_review(sample).findings.get(parameter),
        )
        self._plot.show(
            parameter,
            *_AXES[parameter],
            rows["estimate"].to_numpy(),
            prior=finding.prior(self.mixture.value) if finding else None,
            whole=finding.distribution if finding else None,
            published=published.prior(self.mixture.value) if published else None,
            own=[abs(value) for value in own.values()],
        )
        self._candidates.value = _candidates_html(refit, parameter) if refit else ""
        placed = own if len(rows) else {}
        self._neighbours.value = _neighbours_html(rows, parameter, *placed.values()) if len(placed) == 1 else ""
        sentences = [_standing(name, row) for name, row in standing(rows, placed).iterrows()] if placed else []
        if sample in self._samples and refit is None:
            sentences.append(f"There are too few estimates of {parameter} here to refit: it takes {FEWEST_ESTIMATES}.")
        caution = self._caution if placed else ""
        self.verdict.show("\n".join([*sentences, caution]).strip(), "warning" if caution or refit is None else "info")


def _own_values(own: Fit | Mapping[str, float | str] | None) -> dict[str, float]:
    if isinstance(own, Fit):
        require_ddm(own.model, "The published estimates are")
        own.check_has_draws()
        own = {
            str(name): float(f"{value:.3g}")
            for name, value in reported_draws(own).median().items()
            if str(name).partition(".")[0] in PARAMETERS
        }
    if not isinstance(own, Mapping | None):
        raise TypeError(f"LiteraturePriors takes a DDM fit, or values such as {{'v': 2.1}}, not {own!r:.60}.")
    values = {}
    for name, given in (own or {}).items():
        if (parameter := str(name).partition(".")[0]) not in PARAMETERS:
            raise ValueError(f"The review covers {listing(PARAMETERS)}, not {name!r}. Ter is t0 + st0 / 2.")
        values[name] = float(pd.to_numeric(given, errors="coerce"))
        if not math.isfinite(values[name]):
            raise ValueError(f"An estimate must be a number, not {given!r}.")
        check_scale(parameter, pd.Series([values[name]]))
    return values


def _standing(name: object, row: pd.Series[float]) -> str:
    return (
        f"Your {name}, {row['value']:g}, is above {row['below']:.0%} of the {row['n']:,.0f} published estimates. "
        f"The middle 95% run from {row['lower']:.3g} to {row['upper']:.3g}."
    )


def _neighbours_html(rows: pd.DataFrame, parameter: str, value: float) -> str:
    close = nearest(rows, parameter, value)
    items = []
    for estimate, task, reference in zip(close["estimate"], close["task"], close["reference"], strict=True):
        authors_and_year = "".join(reference.partition(")")[:2])
        items.append(
            f'<div title="{escape(reference)}"><b>{estimate:.3g}</b> {escape(f"{task}: {authors_and_year}")}</div>'
        )
    return f'<div class="dmc-heading">Nearest to yours</div><div class="dmc-note">{"".join(items)}</div>'


def _candidates_html(refit: Review, parameter: str) -> str:
    table, chosen, rows = refit.candidates[parameter], refit.choices[parameter], []
    for place, (name, row) in enumerate(table.iterrows()):
        if place < _CANDIDATES_SHOWN or name == chosen:
            cells = [f"<b>✓ {name}</b>" if name == chosen else name, _brief(row["distribution"])]
            cells += [f"{row['aic']:.1f}", f"{row['weight']:.2f}"]
            rows.append(f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>")
    head = "<tr><th>Candidate</th><th>Best fit</th><th>AIC</th><th>Weight</th></tr>"
    return f'<table class="dmc-table dmc-candidates">{head}{"".join(rows)}</table>'


def _brief(distribution: Distribution) -> str:
    if isinstance(distribution, Mixture):
        parts = zip(distribution.weights, distribution.parts, strict=True)
        return " + ".join(f"{weight:.2f} {_brief(part)}" for weight, part in parts)
    assert isinstance(distribution, Parametric)
    return f"{type(distribution).__name__}({', '.join(f'{value:.3g}' for value in distribution.arguments.values())})"
