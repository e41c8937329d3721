"""A slider that says what its parameter means."""

import math
from html import escape

import ipywidgets
import traitlets

from dmc_widgets.models.parameter import Parameter

_FEWEST_STEPS = 50


class ParameterSlider(ipywidgets.VBox):  # type: ignore[misc]
    """Observe or set `value`. Setting it beyond the slider's range widens the range."""

    value = traitlets.CFloat()

    def __init__(self, name: str, parameter: Parameter, value: float | None = None) -> None:
        low, high = parameter.slider
        decimals = math.ceil(-math.log10((high - low) / _FEWEST_STEPS))
        step = 10.0**-decimals
        if parameter.open:
            low, high = max(low, parameter.lower + step), min(high, parameter.upper - step)
        self.slider = ipywidgets.FloatSlider(
            min=low, max=high, step=step, readout_format=f".{max(decimals, 0)}f", tooltip=f"{name}: {parameter.meaning}"
        )
        symbol = f"<i>{escape(parameter.symbol)}</i>" if parameter.symbol not in ("", name) else ""
        meaning = parameter.meaning + (f" ({parameter.unit})" if parameter.unit else "")
        label = f'<div class="dmc-label"><b>{escape(name)}</b> {symbol} <span>{escape(meaning)}</span></div>'
        super().__init__([ipywidgets.HTML(label), self.slider])
        self.add_class("dmc-slider")
        self.value = parameter.default if value is None else value
        self._move_slider()
        self.observe(self._move_slider, "value")
        traitlets.dlink((self.slider, "value"), (self, "value"))

    def _move_slider(self, _: object = None) -> None:
        value, slider = self.value, self.slider
        slider.min, slider.max = min(slider.min, value), max(slider.max, value)
        slider.value = value
