"""A grid of small plots, all redrawn by one message, which suits results that stream in."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import anywidget
import numpy as np
import traitlets
from numpy.typing import ArrayLike

from dmc_widgets.widgets.explorer.panel import DASHES, Line, Ranges, axes, joined, packed
from dmc_widgets.widgets.plots import Swatch

_FOLDER = Path(__file__).parent
CSS = (_FOLDER / "charts.css").read_text("utf-8")

type Mark = dict[str, Any]
type Chart = dict[str, Any]


class Charts(anywidget.AnyWidget):  # type: ignore[misc]
    """`picked` gets the id of the target that is nearest to a click. `kind` is a class for the stylesheet."""

    _esm = "\n".join((_FOLDER / name).read_text("utf-8") for name in ("explorer/canvas.js", "charts.js"))
    charts = traitlets.List[Chart]().tag(sync=True)

    def __init__(self, kind: str, picked: Callable[[int], None] | None = None) -> None:
        super().__init__(_dom_classes=["dmc-charts", f"dmc-{kind}"])
        if picked is not None:
            self.on_msg(lambda _widget, content, _buffers: picked(int(content["id"])))


def chart(
    title: str,
    x_label: str,
    y_label: str,
    ranges: Ranges,
    marks: Iterable[Mark],
    targets: tuple[ArrayLike, ArrayLike, ArrayLike] = ([], [], []),
) -> Chart:
    """`targets` are the ids and coordinates of what can be clicked. One with a missing height spans the plot."""
    ids, places = targets[0], targets[1:]
    return axes(title, x_label, y_label, ranges) | {"marks": list(marks), "ids": packed(ids), "targets": packed(places)}


def line(points: Line, colour: str, dash: Swatch = "solid", width: float = 2, alpha: float = 1) -> Mark:
    return {"points": packed(points), "colour": colour, "dash": DASHES.index(dash), "width": width, "alpha": alpha}


def bars(x: ArrayLike, lower: ArrayLike, upper: ArrayLike, colour: str, width: float = 1.5, alpha: float = 1) -> Mark:
    """An upright line at each `x`."""
    return line(joined(np.column_stack([x, x]), np.column_stack([lower, upper])), colour, "solid", width, alpha)


def band(x: ArrayLike, lower: ArrayLike, upper: ArrayLike, colour: str) -> Mark:
    outline = np.concatenate([x, np.flip(x)]), np.concatenate([lower, np.flip(upper)])
    return line(outline, colour, alpha=0.18) | {"filled": True}


def dots(points: Line, colour: str, radius: float = 2.5, hollow: bool = False) -> Mark:
    return {"points": packed(points), "colour": colour, "radius": radius, "hollow": hollow}
