"""Sliders for any model's parameters, with its process and predictions following them."""

import pprint
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import RLock

import ipywidgets
import numpy as np
import pandas as pd

from dmc_widgets.fitting.single import check_data, sample
from dmc_widgets.models import predictions
from dmc_widgets.models.model import Model
from dmc_widgets.models.parameter_map import by_member
from dmc_widgets.models.prior import JointPrior, Priors
from dmc_widgets.models.staircase import DEFAULT_STAIRCASE, Staircase
from dmc_widgets.results.fit import Fit
from dmc_widgets.studies.challenge import Challenge
from dmc_widgets.widgets.background import Job
from dmc_widgets.widgets.explorer import tables
from dmc_widgets.widgets.explorer.controls import Sliders, ViewControls, covariate_descriptions, show
from dmc_widgets.widgets.explorer.picture import TRUTH, Picture
from dmc_widgets.widgets.explorer.state import Snapshot, Study, first_factors
from dmc_widgets.widgets.frame import Frame, box
from dmc_widgets.widgets.message import caption

_CSS = Path(__file__).parent / "explorer" / "style.css"
_SIMULATED_TRIALS = 1000
_FEWEST_PER_CELL = 40
_GLIDE_STEPS = 14
_GLIDE_STEP_SECONDS = 0.06


class ModelExplorer(Frame):
    """Move a model's parameters, and watch its trials, densities, quantiles and accuracy follow.

    Args:
        theta: Where the sliders start. Parameters that it leaves out have their defaults.
        data: One participant's trials, to draw under the model and to fit.
        by: The factors to keep apart at first.
        prior: For the Fit button.
        staircase: For a stop-signal model, how the delay is set.
        seed: For fits, simulated data and challenges.

    Attributes:
        fit: The last result of the Fit button for these data, or None.
        challenge: The one in progress, or None.
        score: That of the challenge's guess, once it has been scored.
    """

    def __init__(
        self,
        model: Model,
        theta: Mapping[str, float] | None = None,
        data: pd.DataFrame | None = None,
        *,
        by: str | Iterable[str] | None = None,
        prior: Priors | None = None,
        staircase: Staircase = DEFAULT_STAIRCASE,
        seed: int | None = None,
    ) -> None:
        if not isinstance(model, Model):
            raise TypeError(f"The first argument must be a model, such as dmc.LBA(design), not {model!r:.60}.")
        self.model, self._prior, self._staircase = model, prior, staircase
        JointPrior(model, prior)
        self._start = self._merged(model.defaults, {} if theta is None else theta)
        self._rng, self._lock = np.random.default_rng(seed), RLock()
        by = first_factors(model) if by is None else by
        grouping = predictions.Grouping(model.design, by, "response" if len(model.design.responses) == 1 else None)
        if data is not None:
            check_data(model, data)
        self._now = Snapshot(Study(model, data, grouping.by, grouping.split, {}, staircase), self._start)
        super().__init__("Model explorer", model.name, _CSS.read_text("utf-8"))
        self._build(grouping)
        self._ghost: dict[str, float] | None = None
        self._ghost_name, self._data_source, self._is_impossible = "pinned", "", False
        self.fit: Fit | None = None
        self.challenge: Challenge | None = None
        self.score: int | None = None
        self._fitted: dict[str, float] | None = None
        self._sliders.set(self._start)
        self.rescale()

    def _build(self, grouping: predictions.Grouping) -> None:
        model = self.model
        self._sliders = Sliders(model.descriptions, self._slider_moved)
        self._covariates = Sliders(covariate_descriptions(model), lambda _: self._act(self._regroup))
        self._view = ViewControls(
            model, grouping, *(partial(self._act, one) for one in (self._regroup, self._redraw, self.rescale))
        )
        self._picture, self._answers = Picture(), ipywidgets.HTML()
        actions: dict[str, tuple[Callable[[], None], str]] = {
            "Pin": (self.pin, "Keep this setting as a ghost to compare with"),
            "Unpin": (self.unpin, "Remove the ghost"),
            "Reset": (self.reset, "Put the sliders back where they started"),
            "Rescale axes": (self.rescale, "Make the axes suit this setting"),
            "Simulate data": (self.simulate, "Draw data from this setting"),
            "Fit": (self.start_fit, "Fit the data, and move the sliders to the posterior medians"),
            "Challenge": (self.start_challenge, "Guess the hidden parameters behind some data"),
            "Score my guess": (self.score_guess, "Reveal the hidden parameters"),
            "End challenge": (self.end_challenge, "Go back to where you were"),
        }
        points = {point: (partial(self.show_preset, point), "Show a preset") for point in predictions.presets(model)}
        self._buttons = {}
        for text, (action, tooltip) in (actions | points).items():
            self._buttons[text] = ipywidgets.Button(description=text, tooltip=tooltip)
            self._buttons[text].on_click(lambda _, action=action: self._act(action))
        buttons = list(self._buttons.values())
        self._presets = box(*([caption("Presets:")] if points else []), *buttons[len(actions) :], kind="row")
        sliders = [*self._sliders.by_name.values(), *self._covariates.by_name.values()]
        # What is said about a setting belongs by the plots, and a tall widget's foot is often out of sight.
        self.children: Iterable[ipywidgets.Widget]
        self.children = [child for child in self.children if child not in (self.message, self.background)]
        view = box(self._view.box, box(*buttons[:4], kind="row"), kind="row explorer-bar")
        main = box(view, self.background, self.message, self._picture.box, self._answers, kind="stack")
        self.body.children = [
            box(self._presets, box(*buttons[4 : len(actions)], kind="row"), kind="row explorer-bar"),
            box(box(*sliders, kind="controls explorer-sliders"), main, kind="split"),
        ]

    @property
    def theta(self) -> dict[str, float]:
        """The parameters that are drawn. Set some or all of them to move the sliders."""
        return dict(self._now.theta)

    @theta.setter
    def theta(self, theta: Mapping[str, float]) -> None:
        with self._lock:
            self._move_to(self._merged(self._now.theta, theta))
            self.rescale()

    @property
    def data(self) -> pd.DataFrame | None:
        """The trials that are drawn under the model. Set it to change them."""
        return self._now.study.data

    @data.setter
    def data(self, data: pd.DataFrame | None) -> None:
        if data is not None:
            check_data(self.model, data)
        self._use_data(data, "")

    @property
    def prediction(self) -> predictions.Prediction:
        """The numbers behind the plots."""
        return self._now.prediction

    @property
    def ghost(self) -> dict[str, float] | None:
        """The pinned parameters."""
        return self._ghost and dict(self._ghost)

    def pin(self) -> None:
        self._show_ghost(self.theta)

    def unpin(self) -> None:
        self._show_ghost(None)

    def reset(self) -> None:
        self.theta = self.model.defaults if self.challenge else self._start

    def rescale(self) -> None:
        with self._lock:
            ghosts = [Snapshot(self._now.study, self._ghost)] if self._ghost else []
            self._picture.set_axes([self._now, *ghosts], self._view.condition, self._view.stopping)
            self._redraw()

    def show_preset(self, point: str) -> None:
        """Move to the setting that makes a point, and pin the one that it differs from."""
        before, after, explanation = predictions.demonstrate(self.model, point)
        self._ghost, self._ghost_name = before, "pinned"
        self._view.show_stopping()
        self.theta = after
        changes = [
            f"{name} from {before[name]:g} to {value:g}" for name, value in after.items() if value != before[name]
        ]
        moved = ", ".join(changes[:4]) + (", and so on" if len(changes) > 4 else "")
        self.message.show(f"{point}. {explanation} Against the pinned setting, this moves {moved}.")

    def simulate(self) -> None:
        """Overlay data that are simulated from this setting."""
        n, seed = max(_SIMULATED_TRIALS // len(self.model.design.cells), _FEWEST_PER_CELL), self._seed()
        data = self.model.simulate(self.theta, n, seed, ssd=self._staircase)
        ssd = f", ssd=dmc.{self._staircase}" if self._now.study.has_stop_signals else ""
        self._use_data(data, f"data = model.simulate({_literal(self.theta)}, n={n}, seed={seed}{ssd})")

    def start_fit(self) -> None:
        """Fit the data in the background, then move the sliders to the posterior medians."""
        if self.data is None:
            raise ValueError("There are no data to fit. Give data=, or press Simulate data.")
        self.background.start(partial(self._fit, self.data, self._seed()))

    def start_challenge(self) -> None:
        """Hide some parameters, show data from them, and put the sliders at their defaults."""
        challenge = Challenge(self.model, self._seed())
        if self.challenge is None:
            self._put_aside = self.theta, self._ghost, self.data, self._data_source, self.fit, self._fitted
        self._ghost = None
        self._move_to(self.model.defaults)
        self._use_data(challenge.data, "data = explorer.challenge.data", challenge)
        self.message.show("These data come from hidden values. Match them with the sliders, then press Score my guess.")

    def score_guess(self) -> None:
        if self.challenge is None or self.score is not None:
            raise ValueError("There is no guess waiting for a score. Press Challenge to start one.")
        self.score, self._answers.value = (
            self.challenge.score(self.theta),
            tables.answers(self.challenge.table(self.theta)),
        )
        self._show_ghost(self.challenge.truth, TRUTH)
        self.message.show(
            f"You score {self.score} out of 100, where 0 is no better than the defaults. It judges your predictions, "
            "since different values can predict much the same data. Press Fit to see what the sampler makes of them.",
            "good" if self.score >= 50 else "info",
        )

    def end_challenge(self) -> None:
        """Go back to the setting and data from before the challenge."""
        if self.challenge is not None:
            theta, self._ghost, data, source, fit, fitted = self._put_aside
            self._ghost_name = "pinned"
            self._move_to(theta)
            self._use_data(data, source)
            self.fit, self._fitted = fit, fitted
            self._refresh()

    def python(self) -> str:
        study, lines = self._now.study, [self._data_source] if self._data_source else []
        if self.fit is not None:
            lines.append(f"fit = dmc.fit(model, data{', prior=prior' * bool(self._prior)}, seed={self.fit.seed})")
        lines += [f"# {self._picture.warning.text}"] if self._picture.warning.text else []
        lines.append(f"theta = {_literal(self.theta)}")
        return "\n".join(lines + study.python())

    def numbers(self) -> pd.DataFrame:
        ghost = {self._ghost_name: Snapshot(self._now.study, self._ghost)} if self._ghost else {}
        table = tables.numbers({"model": self._now} | ghost)
        return table.assign(warning=self._picture.warning.text) if self._picture.warning.text else table

    def _merged(self, values: Mapping[str, float], changes: Mapping[str, float]) -> dict[str, float]:
        if not hasattr(changes, "keys"):
            return self.model.complete(changes)
        named = by_member(dict(changes), self.model.members)
        return self.model.complete({name: value for name, value in values.items() if name not in named} | dict(changes))

    def _seed(self) -> int:
        return int(self._rng.integers(1_000_000))

    def _act(self, action: Callable[[], None]) -> None:
        with self._lock, self.message.catching():
            if not self._is_impossible:
                self.message.clear()
            action()

    def _slider_moved(self, name: str) -> None:
        with self._lock, self.message.catching():
            try:
                self._move_to(self.model.complete(self._sliders.values))
            except ValueError as error:
                self._is_impossible = True
                raise ValueError(f"{error} The plots show the last setting that was possible.") from error
            self._view.follow(self._now.study.grouping, self.model.members[name].levels)
            self._picture.draw(self._now)
            self._refresh()

    def _move_to(self, theta: dict[str, float]) -> None:
        self._now = Snapshot(self._now.study, theta)
        self._sliders.set(theta)
        if self._is_impossible:
            self._is_impossible = False
            self.message.clear()

    def _show_ghost(self, theta: dict[str, float] | None, name: str = "pinned") -> None:
        with self._lock:
            self._ghost, self._ghost_name = theta, name
            self._redraw()

    def _redraw(self) -> None:
        """Draw everything, on the axes as they are."""
        ghost = Snapshot(self._now.study, self._ghost) if self._ghost else None
        self._picture.set_backdrop(self._now, ghost, self._ghost_name, self._view.condition)
        self._picture.draw(self._now)
        self._refresh()

    def _study(self, data: pd.DataFrame | None) -> Snapshot:
        study = Study(self.model, data, self._view.by, self._view.split, self._covariates.values, self._staircase)
        return Snapshot(study, self.theta)

    def _regroup(self) -> None:
        before = self._now.study.grouping
        try:
            self._now = self._study(self.data)
        finally:
            self._view.set(self._now.study.grouping)
        if (before.by, before.split) == (self._view.by, self._view.split):  # A covariate moved, so the axes hold still.
            self._redraw()
        else:
            self.rescale()

    def _use_data(self, data: pd.DataFrame | None, source: str, challenge: Challenge | None = None) -> None:
        with self._lock:
            self._now = self._study(data)
            self.background.abandon()
            self._data_source, self.challenge, self.score, self.fit, self._fitted = source, challenge, None, None, None
            self._answers.value, self._picture.best = "", -np.inf
            self.rescale()

    def _refresh(self) -> None:
        """Bring the buttons, the warning and the Python into line with the state."""
        guessing, has_own_data = (
            self.challenge is not None and self.score is None,
            self.data is not None and not self._data_source,
        )
        shown = {
            "Unpin": self._ghost is not None,
            "Simulate data": self.challenge is None and not has_own_data,
            "Fit": self.data is not None and not guessing,
            "Score my guess": guessing,
            "End challenge": self.challenge is not None,
        }
        for text, is_shown in shown.items():
            show(self._buttons[text], is_shown)
        for slider in self._covariates.by_name.values():
            show(slider, self.data is None)
        doubtful = (
            self.fit is not None and not self.fit.converged and self._fitted in (self._now.theta, self._ghost or {})
        )
        self._picture.warning.show("These values come from a fit that has not converged." * doubtful, "warning")
        self.refresh_python()

    def _fit(self, data: pd.DataFrame, seed: int, job: Job) -> None:
        job.report(0, "Fitting")
        fit = sample(
            self.model,
            data,
            self._prior,
            seed,
            stop=job.stop,
            progress=lambda at: job.report(at.share, f"Fitting: {at.stage}"),
        )
        start, answer = self.theta, _typical(fit)
        for step in range(1, _GLIDE_STEPS if answer and not job.stop.is_set() else 0):
            share = (1 - np.cos(np.pi * step / _GLIDE_STEPS)) / 2
            with self._lock, suppress(ValueError):  # The way there can pass through settings that are impossible.
                if not job.abandoned and answer:
                    self._move_to({name: value + share * (answer[name] - value) for name, value in start.items()})
                    self._picture.draw(self._now)
            job.stop.wait(_GLIDE_STEP_SECONDS)
        with self._lock:
            if job.abandoned:
                return
            self.fit, self._fitted = fit, answer
            self.theta = answer or {}
            where = "The sliders are at the posterior medians." if answer else "The sliders have not moved."
            self.message.show(f"{fit.verdict} {where}", "good" if fit.converged else "warning")


def _typical(fit: Fit) -> dict[str, float] | None:
    if not fit.values.size:
        return None
    return dict(zip(fit.model.parameters, np.median(fit.flat_values, axis=0).tolist(), strict=True))


def _literal(theta: dict[str, float]) -> str:
    return pprint.pformat(theta, width=100, sort_dicts=False)
