"""Controls for one parameter's prior: its family, that family's arguments, and its bounds."""

import math
from collections.abc import Callable
from dataclasses import replace
from html import escape
from typing import Any, Literal

import ipywidgets

from dmc_widgets.models.parameter import Parameter
from dmc_widgets.priors import Beta, Distribution, Gamma, LogNormal, Normal, StudentT, Uniform, Weibull
from dmc_widgets.priors.distribution import Parametric
from dmc_widgets.priors.matching import matching
from dmc_widgets.widgets.frame import box
from dmc_widgets.widgets.message import Message

type _Family = tuple[type[Parametric], Literal["natural", "log", "probit"]]

_ANYWHERE: dict[str, _Family] = {
    "Normal": (Normal, "natural"),
    "Student t": (StudentT, "natural"),
    "Uniform": (Uniform, "natural"),
}
_POSITIVE: dict[str, _Family] = {
    "Gamma": (Gamma, "natural"),
    "Lognormal": (LogNormal, "natural"),
    "Weibull": (Weibull, "natural"),
}
_SHARES: dict[str, _Family] = {"Beta": (Beta, "natural"), "Normal, probit scale": (Normal, "probit")}
_AS_GIVEN = "As given"

CSS = """
.dmc-prior-editor :is(.widget-hslider, .widget-dropdown, .widget-text) { width: 100%; margin: 0; }
.dmc-widget .dmc-prior-editor .widget-inline-hbox .widget-label { width: 68px; flex: none; text-align: left; }
.dmc-prior-editor .widget-readout { min-width: 56px; }
.dmc-widget .dmc-prior-editor .dmc-row { flex-wrap: nowrap; }
.dmc-widget .dmc-prior-editor .dmc-row .widget-inline-hbox .widget-label { width: auto; }
.dmc-prior-editor .dmc-row .widget-text { flex: 1 1 0; width: 0; }
.dmc-prior-editor .widget-text input { width: 0; min-width: 0; border-radius: 5px; }
"""


class PriorEditor(ipywidgets.VBox):  # type: ignore[misc]
    """Calls `changed` with each distribution that the user makes, and with the control that made it.

    `chooser`, which picks the parameter, is laid out with the rest.
    """

    def __init__(self, changed: Callable[[Distribution, object], None], chooser: ipywidgets.Widget) -> None:
        self._changed, self._filling = changed, False
        self.message, self._formula = Message(), ipywidgets.HTML()
        self.family = ipywidgets.Dropdown(description="Family")
        self.family.observe(self._listener(self._with_family), "value")
        self.bounds = {
            end: ipywidgets.Text(description=end, placeholder="none", continuous_update=False)
            for end in ("lower", "upper")
        }
        for text in self.bounds.values():
            text.observe(self._listener(self._with_bounds), "value")
        self.sliders: dict[str, Any] = {}
        self._arguments, self._bounds = box(kind="stack"), box(*self.bounds.values(), kind="row")
        super().__init__(
            [box(chooser, self.family, self._arguments, self._bounds, self._formula, kind="stack"), self.message]
        )
        self.add_class("dmc-prior-editor")

    def show(self, name: str, distribution: Distribution, description: Parameter) -> None:
        """Set the controls, without that counting as a change."""
        self._name, self._given, self._description = name, distribution, description
        positive = description.lower >= 0
        self._families = _ANYWHERE | (_POSITIVE if positive else {})
        self._families |= _SHARES if positive and description.upper <= 1 else {}
        kind = (type(distribution), getattr(distribution, "on", None))
        own = [label for label, family in self._families.items() if family == kind]
        self._filling = True
        self.family.options = [*([] if own else [_AS_GIVEN]), *self._families]
        self.family.value = own[0] if own else _AS_GIVEN
        self._filling = False
        self._fill(distribution)
        self._state()

    def _state(self) -> None:
        self._formula.value = f'<div class="dmc-note">{escape(f"{self._name} ~ {self._current}")}</div>'
        self.message.clear()

    def _fill(self, distribution: Distribution) -> None:
        self._current, self._filling = distribution, True
        arguments = distribution.arguments if isinstance(distribution, Parametric) else {}
        replaced, self.sliders = self.sliders, {name: self._slider(name, value) for name, value in arguments.items()}
        self._arguments.children = list(self.sliders.values())
        for slider in replaced.values():
            slider.close()
        for end, text in self.bounds.items():
            value = getattr(distribution, end, math.inf)
            text.value = f"{value:g}" if math.isfinite(value) else ""
        self._bounds.layout.display = "none" if isinstance(distribution, Uniform) else None  # Its sliders are bounds.
        self._filling = False

    def _slider(self, name: str, value: float) -> Any:
        current, description = self._current, self._description
        assert isinstance(current, Parametric)
        if name in current.positive:
            # The range starts a whole number of steps below the value, so that the handle sits on a step.
            power = math.log10(value)
            slider = ipywidgets.FloatLogSlider(value, min=power - 2, max=power + 1, step=0.05, readout_format=".3g")
        else:
            natural = current.on == "natural" and not isinstance(current, LogNormal)
            low, high = description.slider if natural else (-4, 2)
            step = 10.0 ** math.floor(math.log10((high - low) / 50))
            low, high = math.floor(min(low, value) / step) * step, max(high + (high - low) / 2, value)
            slider = ipywidgets.FloatSlider(
                value, min=low, max=high, step=step, readout_format=f".{max(-round(math.log10(step)), 2)}f"
            )
        slider.description = name
        slider.observe(self._listener(lambda: self._with_argument(name)), "value")
        return slider

    def _listener(self, build: Callable[[], Distribution]) -> Callable[[Any], None]:
        def listen(change: Any) -> None:
            if not self._filling:
                with self.message.catching():
                    if (built := build()) is not self._current:
                        self._changed(built, change["owner"])
                        self._current = built
                    if change["owner"] is self.family:
                        self._fill(built)
                    self._state()

        return listen

    def _with_argument(self, name: str) -> Distribution:
        assert isinstance(self._current, Parametric)
        slider, earlier, positive = self.sliders[name], self._current.arguments[name], name in self._current.positive
        # As it appears, a slider rounds its value to a step and reports that, which is not the user's doing.
        if abs(math.log10(slider.value / earlier) if positive else slider.value - earlier) < 0.51 * slider.step:
            return self._current
        changes: dict[str, Any] = {name: float(f"{slider.value:.3g}") if positive else round(slider.value, 9)}
        return replace(self._current, **changes)

    def _with_family(self) -> Distribution:
        if self.family.value == _AS_GIVEN:
            chosen = self._given
        else:
            earlier = self._current.truncated(self._description.lower, self._description.upper)
            chosen = matching(earlier, *self._families[self.family.value])
            chosen = chosen if isinstance(self._current, Uniform) else chosen.truncated(*self._typed_bounds())
        return chosen

    def _with_bounds(self) -> Distribution:
        return self._current.with_bounds(*self._typed_bounds())

    def _typed_bounds(self) -> tuple[float, float]:
        ends = []
        for (end, text), absent in zip(self.bounds.items(), (-math.inf, math.inf), strict=True):
            try:
                ends.append(float(text.value.strip() or absent))
            except ValueError:
                raise ValueError(f"The {end} bound must be a number, or blank for none, not {text.value!r}.") from None
        return ends[0], ends[1]
