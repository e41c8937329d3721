"""Sliders for a set of parameters, each with its meaning, symbol and unit, and a box to type an exact value in."""

import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from dmc_widgets.models.parameter import Parameter

_FEWEST_STEPS = 50


class Sliders(anywidget.AnyWidget):  # type: ignore[misc]
    """`moved` gets the name of a slider that the user moves. It is not called for `set`.

    These are not `FloatSlider`s, because one of those rounds a value that is set from Python to its own step, and
    sends that back as if the user had chosen it. A fit's answer would not survive.
    """

    _esm = Path(__file__).with_suffix(".js")
    rows = traitlets.List[dict[str, Any]]().tag(sync=True)
    values = traitlets.Dict().tag(sync=True)

    def __init__(self, descriptions: Mapping[str, Parameter], moved: Callable[[str], None]) -> None:
        self._moved, self._known = moved, {name: float(one.default) for name, one in descriptions.items()}
        super().__init__(rows=[_row(name, one) for name, one in descriptions.items()], values=self._known)

    def set(self, values: Mapping[str, float]) -> None:
        self._known = dict(values)
        self.values = self._known

    @traitlets.observe("values")
    def _report(self, change: Any) -> None:
        changed = [name for name, value in change["new"].items() if value != self._known[name]]
        self._known = change["new"]
        if changed:
            self._moved(changed[0])


def _row(name: str, parameter: Parameter) -> dict[str, Any]:
    low, high = parameter.slider
    decimals = math.ceil(-math.log10((high - low or 1) / _FEWEST_STEPS))
    step = 10.0**-decimals
    if parameter.open:
        low, high = max(low, parameter.lower + step), min(high, parameter.upper - step)
    return {
        "name": name,
        "symbol": "" if parameter.symbol == name else parameter.symbol,
        "meaning": parameter.meaning
        + (f" ({parameter.unit.replace(' ', '\N{NO-BREAK SPACE}')})" if parameter.unit else ""),
        "low": low,
        "high": high,
        "decimals": decimals,
    }
