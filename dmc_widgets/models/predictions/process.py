"""Simulated trials with their insides showing, for any model."""

import math
from typing import NamedTuple

import numpy as np

from dmc_widgets.models.design import Cell
from dmc_widgets.models.mixture import Mixture
from dmc_widgets.models.model import Model
from dmc_widgets.models.parameter_map import Theta
from dmc_widgets.models.pathways import Guess, Pathway, Race
from dmc_widgets.models.sketch import Sketch, Sketches, ramp
from dmc_widgets.models.staircase import Staircase

_PROGRESS = "progress to the finish"


class Trial(NamedTuple):
    """One trial, with every path cut off where the first one finishes.

    Attributes:
        response: The winner's, even if it is withheld; None if nothing won, or the stop runner did.
        time: When it was settled; NaN if it never was, or not by the horizon.
        ending: "response", "withheld", "lapse", "stopped", "too late", "never started" or "still going".
        ssd: The delay of its stop signal, if it had one.
    """

    sketch: Sketch
    response: str | None
    time: float
    ending: str
    ssd: float | None

    @property
    def responded(self) -> bool:
        return self.ending in ("response", "lapse")


def sample_process(
    model: Model,
    theta: Theta,
    cell: Cell | None = None,
    n: int = 12,
    seed: int = 0,
    *,
    horizon: float = 3.0,
    staircase: Staircase | None = None,
) -> list[Trial]:
    """Run trials of one cell, by default the first. With one seed, they change smoothly with the parameters.

    Args:
        theta: A value for every parameter, as `model.complete` gives.
        horizon: How many seconds to follow a diffusion for.
        staircase: For a stop-signal model: give every trial a stop signal, at the delays that this sets.
    """
    cell = Cell(model.typical_cells[0] if cell is None else cell)
    if staircase is not None:
        cell["SSD"] = staircase.start
    trials, known = [], {}
    for index in range(n):
        rng, delay = np.random.default_rng([seed, index]), cell.get("SSD")
        if delay not in known:
            known[delay] = model.pathways(cell, theta)
        edges = np.cumsum([pathway.probability for pathway in known[delay][:-1]])
        pathway = known[delay][np.searchsorted(edges, rng.random(), side="right")]
        trials.append(_run(model, pathway, rng, horizon, delay))
        if staircase is not None:
            cell["SSD"] = staircase.after(cell.SSD, stopped=not trials[-1].responded)
    return trials


def _run(model: Model, pathway: Pathway, rng: np.random.Generator, horizon: float, ssd: float | None) -> Trial:
    if isinstance(pathway, Race) and (artist := _artist(model)):
        sketch = _delayed(artist.sample_paths(pathway, rng, horizon), pathway.st0 * rng.random())
    elif isinstance(pathway, Race) and all(one.draw for one in pathway.runners):
        paths = [ramp(one.response, one.onset, one.draw(rng, 1, *one.values)[0]) for one in pathway.runners if one.draw]
        sketch = _delayed(Sketch(paths, dict.fromkeys(pathway.responses, 1.0), _PROGRESS), pathway.st0 * rng.random())
    else:
        options, (chosen,), (time,) = pathway.sample(rng, 1)
        if not np.isfinite(time):
            return Trial(Sketch([], {}), None, math.nan, "never started", ssd)
        if isinstance(pathway, Guess):
            return _judged(model, Sketch([], {}), options[chosen], time, ssd, "lapse")
        onset = min(one.onset for one in pathway.runners) if isinstance(pathway, Race) else 0.0
        sketch = Sketch([ramp(options[chosen], onset, time - onset)], dict.fromkeys(options, 1.0), _PROGRESS)

    winner = min(sketch.paths, key=lambda path: (path.end, path.finished))
    end = winner.end if winner.end < math.inf else horizon
    sketch = sketch._replace(paths=[path.until(end) for path in sketch.paths])
    if not winner.finished or end < winner.end:
        return Trial(sketch, None, math.nan, "still going", ssd)
    return _judged(model, sketch, winner.response, winner.end, ssd, "response")


def _artist(model: Model) -> Sketches | None:
    """The model that can draw this one's races, if any. A mixture's parts can, where they are all of a kind."""
    if isinstance(model, Mixture):
        artists = [_artist(part) for part in model.models.values()]
        return artists[0] if len(set(map(type, artists))) == 1 else None
    return model if isinstance(model, Sketches) else None


def _delayed(sketch: Sketch, delay: float) -> Sketch:
    return sketch._replace(paths=[one._replace(start=one.start + delay, end=one.end + delay) for one in sketch.paths])


def _judged(model: Model, sketch: Sketch, response: str | None, time: float, ssd: float | None, ending: str) -> Trial:
    if response is None:
        ending = "stopped"
    elif response == model.design.withheld:
        ending = "withheld"
    elif time >= (model.design.deadline or math.inf):
        ending = "too late"
    return Trial(sketch, response, float(time), ending, ssd)
