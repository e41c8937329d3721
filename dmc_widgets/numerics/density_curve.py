"""A density curve from draws, which does not sag or spill at a bound."""

import math
from typing import NamedTuple

import numpy as np

from dmc_widgets.numerics.arrays import Floats
from dmc_widgets.numerics.special import TINY

POINTS = 200


class Curve(NamedTuple):
    x: Floats
    density: Floats


def smooth(draws: Floats, lower: float = -math.inf, upper: float = math.inf, effective: float | None = None) -> Curve:
    """A kernel estimate, with the non-negative linear boundary correction of Jones and Foster (1996).

    The curve starts or ends exactly at a bound that the draws come near. `effective` is how many independent draws
    these are worth.
    """
    first, quarter, three_quarters, last = np.quantile(draws, [0.001, 0.25, 0.75, 0.999])
    spread = min(draws.std(), (three_quarters - quarter) / 1.349) or draws.std() or 1e-9
    width = max(spread * (effective or draws.size) ** -0.2, (last - first) / POINTS)
    x = np.linspace(max(lower, first - 3 * width), min(upper, last + 3 * width), POINTS)
    step = x[1] - x[0]
    counts = np.histogram(draws, POINTS - 1, (x[0], x[-1]))[0] / (draws.size * step)
    distance = (x[:, None] - (x[:-1] + step / 2)) / width
    kernel = np.exp(-0.5 * distance**2)
    mass, lean, reach = ((kernel * distance**power).sum(axis=1) for power in range(3))
    local_mean = kernel @ counts / mass
    local_line = (reach * (kernel @ counts) - lean * ((kernel * distance) @ counts)) / (mass * reach - lean**2)
    density = local_mean * np.exp(np.minimum(local_line / np.maximum(local_mean, TINY), 3) - 1)
    return Curve(x, density * counts.sum() * step / np.trapezoid(density, x))
