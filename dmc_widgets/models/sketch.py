"""How a model draws the inside of one trial. See `predictions.sample_process`, which draws any model."""

import math
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from dmc_widgets.models.pathways import Race
from dmc_widgets.numerics.arrays import Floats

UNDECIDED = ""
"""The response of a path that could still end in several ways. No label is blank."""

_STEPS = 300
_OVERSHOOT = 0.5826  # Siegmund's correction, in SDs of a step, for the crossings that happen between steps.


class Path(NamedTuple):
    """Evidence at evenly spaced times from `start` to `end`.

    Attributes:
        response: What reaching its bound does; None for a stop runner.
        finished: Whether it reaches its bound at `end`, rather than running out of time.
    """

    response: str | None
    start: float
    end: float
    heights: Floats
    finished: bool = True

    def until(self, time: float) -> Path:
        """The part before a time."""
        if self.end <= time:
            return self
        share = max(time - self.start, 0) / (self.end - self.start) if self.start < time else 0.0
        places = np.arange(self.heights.size) / (self.heights.size - 1)
        kept = np.linspace(0, share, max(math.ceil(share * self.heights.size), 2))
        return Path(self.response, min(self.start, time), time, np.interp(kept, places, self.heights), False)


class Sketch(NamedTuple):
    """A race's paths, the height of each response's bound, and what the heights measure."""

    paths: list[Path]
    bounds: dict[str | None, float]
    measure: str = "evidence"


@runtime_checkable
class Sketches(Protocol):
    """A model with this method is drawn by it. Any other is drawn as straight ramps to its finishing times."""

    def sample_paths(self, race: Race, rng: np.random.Generator, horizon: float) -> Sketch:
        """One trial of a race whose values are numbers, leaving out `st0`. Paths may stop at `horizon`.

        Draw the same random numbers whatever the values, so that the picture changes smoothly with them.
        """


def ramp(response: str | None, onset: float, duration: float, low: float = 0.0, high: float = 1.0) -> Path:
    return Path(response, min(onset, onset + duration), onset + duration, np.array([low, high]))


def diffusion(
    rng: np.random.Generator, onset: float, horizon: float, start: float, drift: float, bounds: dict[str | None, float]
) -> Path:
    """A path with noise 1, up to the first of one or two bounds that it reaches. The last bound is the upper."""
    *below, (upper, top) = bounds.items()
    lower, bottom = below[0] if below else (UNDECIDED, -math.inf)
    # The steps are short beside the distance to go, so a fast decision is drawn in as much detail as a slow one.
    step = min(horizon / _STEPS, max(min(top - bottom, 2 * top) ** 2 / 200, horizon / _STEPS / 20))
    rng, count = rng.spawn(1)[0], math.ceil(horizon / step)
    heights = start + np.append(0, np.cumsum(drift * step + math.sqrt(step) * rng.standard_normal(count)))
    margin = _OVERSHOOT * math.sqrt(step)
    outside = np.flatnonzero((heights[1:] >= top - margin) | (heights[1:] <= bottom + margin))
    if not outside.size:
        return Path(UNDECIDED if below else upper, onset, onset + count * step, heights, False)
    heights = heights[: outside[0] + 2]
    response, heights[-1] = (upper, top) if top - heights[-1] < heights[-1] - bottom else (lower, bottom)
    return Path(response, onset, onset + (heights.size - 1) * step, heights)
