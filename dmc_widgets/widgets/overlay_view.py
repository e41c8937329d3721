"""A grid of prior and posterior panels, with its legend, verdict, warnings and table of sensitivity."""

import threading
from collections.abc import Callable, Mapping
from html import escape
from typing import NamedTuple

import ipywidgets
import numpy as np
import pandas as pd

from dmc_widgets.figures import palette
from dmc_widgets.results.marginals import Marginal, draws_curve
from dmc_widgets.widgets.frame import box
from dmc_widgets.widgets.message import Message, caption
from dmc_widgets.widgets.overlay_plots import Layer, OverlayPanel, interval_html
from dmc_widgets.widgets.plots import Legend, Swatch

_KEPT_COLOURS = tuple(palette.SERIES[place] for place in (0, 3, 4, 5))  # Those that mean nothing else here.
MOST_KEPT = len(_KEPT_COLOURS)
_MOST_PANELS = 12


class Overlay(NamedTuple):
    """Every parameter under one prior.

    Attributes:
        status: A sentence on how its draws stand, which is a warning unless they are `trustworthy`.
        draws: By name, for what another overlay may show in place of one of these, as `Ter` for `t0`.
    """

    marginals: list[Marginal]
    status: str
    trustworthy: bool = True
    draws: pd.DataFrame | None = None

    def layer(self, place: int, name: str, colour: str) -> Layer:
        own = self.marginals[place]
        if own.name == name:
            return Layer(colour, own.prior.curve, own.posterior, own.interval)
        if self.draws is None or name not in self.draws or own.posterior is None:
            return Layer(colour, None, None, np.full(3, np.nan))
        return Layer(colour, None, *draws_curve(self.draws[name].to_numpy()))


class OverlayView(ipywidgets.Box):  # type: ignore[misc]
    """Shows `Overlay`s, whatever kind of fit they came from. `chosen` is called with the place of a clicked one."""

    def __init__(self, chosen: Callable[[int], None]) -> None:
        self._chosen, self._lock = chosen, threading.Lock()
        self.zoom = ipywidgets.ToggleButtons(options=["Prior", "Posterior"], tooltips=["Span the prior", "Zoom in"])
        self.zoom.observe(lambda _: self.show(*self._shown), "value")
        self.status, self.warnings = Message(), Message()
        self.status.add_class("dmc-overlay-status")
        self._legend, self._grid, self._table = Legend(), box(kind="overlays"), ipywidgets.HTML()
        self._note = caption("")
        super().__init__([self.status, self._legend, self._grid, self._note, self.warnings, self._table])
        self.add_class("dmc-stack")

    def reframe(self) -> None:
        """Let the next `show` choose the axes afresh."""
        for panel in self._grid.children:
            panel.reframe()

    def show(self, current: Overlay, ghost: Overlay | None, kept: Mapping[str, Overlay], selected: int) -> None:
        """Draw the page of panels that has the selected parameter."""
        with self._lock:  # Both a click and a finished fit call this, from different threads.
            self._shown = current, ghost, kept, selected
            count, first = len(current.marginals), selected - selected % _MOST_PANELS
            places = range(first, min(first + _MOST_PANELS, count))
            self._grid.children += tuple(OverlayPanel(self._chosen) for _ in places[len(self._grid.children) :])
            for position, panel in enumerate(self._grid.children):
                panel.layout.display = None if position < len(places) else "none"
            colours, rows = dict(zip(kept, _KEPT_COLOURS, strict=False)), []
            for panel, place in zip(self._grid.children, places, strict=False):
                one = current.marginals[place]
                layers = [other.layer(place, one.name, colours[name]) for name, other in kept.items()]
                faded = [ghost.layer(place, one.name, palette.NEUTRAL)._replace(prior=None)] if ghost else []
                panel.show(one, faded + layers, place, zoomed=self.zoom.value == "Posterior", chosen=place == selected)
                rows.append(_row(one, layers))

            labels = [_marked(name, other) for name, other in kept.items()]
            self._legend.show(_key(current, ghost, dict(zip(labels, colours.values(), strict=True))))
            paging = f" These are {first + 1} to {places.stop} of {count}: choose a parameter to see the rest."
            note = "Priors are dashed. Each curve is scaled to its peak. Figures are the median and 95% interval."
            self._note.value = f'<div class="dmc-note">{note}{paging if len(places) < count else ""}</div>'
            self.status.show(current.status, "info" if current.trustworthy else "warning")
            found = [warning for one in current.marginals for warning in one.warnings] if current.trustworthy else []
            self.warnings.show("\n".join(found), "warning")
            heads = "".join(f"<th>{escape(text)}</th>" for text in ["Posterior", _marked("now", current), *labels])
            compared = any(other.marginals[0].posterior for other in kept.values())
            self._table.value = f'<table class="dmc-table"><tr>{heads}</tr>{"".join(rows)}</table>' if compared else ""


def _marked(label: str, overlay: Overlay) -> str:
    return label if overlay.trustworthy or overlay.draws is None else f"{label} (not converged)"


def _row(one: Marginal, layers: list[Layer]) -> str:
    intervals = [one.interval, *(layer.interval for layer in layers)]
    width = min((float(np.ptp(own)) for own in intervals if np.isfinite(own).all()), default=None)
    cells = "".join(f"<td>{interval_html(own, width) if np.isfinite(own).all() else '…'}</td>" for own in intervals)
    return f"<tr><td>{escape(one.name)}</td>{cells}</tr>"


def _key(current: Overlay, ghost: Overlay | None, kept: Mapping[str, str]) -> list[tuple[str, str, Swatch]]:
    entries: list[tuple[str, str, Swatch]] = [("prior", palette.PRIOR, "dashed")]
    if ghost or current.marginals[0].posterior:
        entries += [("posterior", palette.POSTERIOR, "area"), ("95% interval", palette.POSTERIOR, "solid")]
    if current.marginals[0].true is not None:
        entries.append(("true value (upright)", palette.TRUE, "solid"))
    if ghost:
        entries.append((_marked("last posterior", ghost), palette.NEUTRAL, "solid"))
    return entries + [(label, colour, "solid") for label, colour in kept.items()]
