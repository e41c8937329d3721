"""Means of normal functions over an interval, for accumulators whose start point is uniform.

The closed forms are differences between the interval's ends, which cancel when it is narrow and underflow when it
is far out. So a narrow interval is averaged at its two Gauss points instead, and all is scaled by the largest density.
"""

import math
from typing import NamedTuple

from dmc_widgets.numerics.jit import inlined
from dmc_widgets.numerics.special import ROOT_2PI, exp, log_positive, mills

_NARROW = 0.03  # Two Gauss points are then good to 1e-9, and the closed forms lose under two digits.
_GAUSS_OFFSET = 0.5 / math.sqrt(3)


class Interval(NamedTuple):
    """An interval of z, mirrored if need be so that its middle is positive.

    Attributes:
        sign: -1 if it was mirrored.
        near, far: Its ends or, if it is narrow, its Gauss points. Only `near` can be negative.
        log_scale: What to add to the log of anything built from the densities and tails here.
    """

    narrow: bool
    sign: float
    offset: float
    near: float
    far: float
    near_density: float
    far_density: float
    log_scale: float


@inlined
def interval(middle: float, width: float) -> Interval:
    distance = abs(middle)
    narrow = width * (1.0 + distance) < _NARROW
    offset = width * (_GAUSS_OFFSET if narrow else 0.5)
    near, far = distance - offset, distance + offset
    near_density = exp(-0.5 * near * near if near < 0.0 else 0.0) / ROOT_2PI
    far_density = near_density * exp(-2.0 * distance * offset)
    log_scale = -0.5 * near * near if near > 0.0 else 0.0
    return Interval(narrow, -1.0 if middle < 0.0 else 1.0, offset, near, far, near_density, far_density, log_scale)


@inlined
def tails(z: Interval) -> tuple[float, float]:
    """The upper tail at `near` and at `far`, scaled."""
    beyond = z.near_density * mills(abs(z.near))
    return (1.0 - beyond if z.near < 0.0 else beyond), z.far_density * mills(z.far)


@inlined
def mean_tail(z: Interval, width: float) -> float:
    """The mean of the upper tail over the mirrored interval, scaled."""
    near_tail, far_tail = tails(z)
    integral = (z.near_density - z.near * near_tail) - (z.far_density - z.far * far_tail)
    return 0.5 * (near_tail + far_tail) if z.narrow else integral / width


@inlined
def log_mean_flux(height: float, shift: float, width: float) -> float:
    """The log of the mean of y φ(y - shift), for y within `width` around `height`, and nowhere negative."""
    z = interval(height - shift, width)
    near_tail, far_tail = tails(z)
    slant = z.sign * (z.near_density - z.far_density)
    at_gauss_points = 0.5 * (height * (z.near_density + z.far_density) - z.offset * slant)
    closed_form = (shift * (near_tail - far_tail) + slant) / width
    return z.log_scale + log_positive(at_gauss_points if z.narrow else closed_form)
