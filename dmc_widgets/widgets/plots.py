"""bqplot figures and legends in the suite's style."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import Literal

import bqplot
import ipywidgets

type Swatch = Literal["solid", "dashed", "dotted", "area", "dot"]


def figure(
    x: bqplot.Scale,
    y: bqplot.Scale,
    marks: Sequence[bqplot.Mark] = (),
    *,
    x_label: str = "",
    y_label: str = "",
    title: str = "",
    height: int = 260,
) -> bqplot.Figure:
    """A figure as wide as its container. Its `axes` are the horizontal one, then the vertical one."""
    axes = [
        bqplot.Axis(scale=x, label=x_label, label_offset="34px", grid_lines="none"),
        bqplot.Axis(scale=y, label=y_label, label_offset="40px", grid_lines="none", side="left"),
    ]
    margin = {"top": 28 if title else 10, "bottom": 42 if x_label else 26, "left": 56 if y_label else 42, "right": 16}
    return bqplot.Figure(
        marks=list(marks),
        axes=axes,
        title=title,
        fig_margin=margin,
        padding_y=0,
        display_toolbar=False,
        layout={"width": "100%", "height": f"{height}px"},
    )


class Legend(ipywidgets.HTML):  # type: ignore[misc]
    """A key that sits outside the plots and wraps, so that it never covers them. Entries are (text, colour, swatch)."""

    def __init__(self, entries: Iterable[tuple[str, str, Swatch]] = ()) -> None:
        super().__init__()
        self.show(entries)

    def show(self, entries: Iterable[tuple[str, str, Swatch]]) -> None:
        keys = "".join(
            f'<span><i class="dmc-swatch-{swatch}" style="color: {escape(colour)}"></i>{escape(text)}</span>'
            for text, colour, swatch in entries
        )
        self.value = f'<div class="dmc-legend">{keys}</div>'
