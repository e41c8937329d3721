"""CDFs and quantiles of densities, from polynomials on panels that are split until they fit.

Panels are laid out in u, where t = anchor + scale sinh(u). That is even near the anchor and logarithmic away from it,
so a few panels cover both a sharp leading edge and a tail that lasts for years.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre, polynomial

from dmc_widgets.numerics.arrays import Floats, Ints
from dmc_widgets.numerics.jit import compiled, helper
from dmc_widgets.numerics.quadrature import PANEL_NODES, PANEL_SIZE

_SCALE = 0.02  # Seconds.
_FARTHEST = 36.0
_RIGHT_EDGES = np.array([1.5, 3, 4, 5, 6, 7.5, 10, 14, 22, _FARTHEST])
_EDGES = np.concatenate([-_RIGHT_EDGES[::-1], [0], _RIGHT_EDGES])
_TOLERANCE = 1e-5  # Of a curve's mass, for each panel's last coefficients. Its integral is far better than that.
_PARTS = 4
_MOST_ROUNDS = 12
_MOST_PANELS = 200  # Per curve, on average. A simulated density can be too rough ever to meet the tolerance.
_BISECTIONS = 40

_TO_LEGENDRE = np.linalg.inv(legendre.legvander(2 * PANEL_NODES - 1, PANEL_SIZE - 1))
_TO_INTEGRAL = polynomial.polyint(np.linalg.inv(polynomial.polyvander(2 * PANEL_NODES - 1, PANEL_SIZE - 1)), lbnd=-1)


class Integrals(NamedTuple):
    """The integrals of some curves. Those that are the same share their panels.

    Attributes:
        firsts, ends: Each curve's range of panels, which are in order of time.
        masses: Each curve's whole integral.
        moments: Each curve's integral of time times density.
        powers: For each panel, its curve's integral so far, as a polynomial in -1 to 1 across the panel.
    """

    firsts: Ints
    ends: Ints
    anchors: Floats
    masses: Floats
    moments: Floats
    lows: Floats
    highs: Floats
    powers: Floats

    def cdf(self, times: Floats) -> Floats:
        """Each curve's integral up to each time."""
        out = np.empty((self.firsts.size, times.size))
        _fill_cdf(self, times, out)
        return out

    def quantiles(self, pools: Ints, weights: Floats, count: int, levels: Floats) -> Floats:
        """Quantiles of `count` weighted sums of the curves, given each curve's pool. NaN for a pool with no mass."""
        bounds = np.concatenate([[0], np.cumsum(np.bincount(pools, minlength=count))])
        out = np.empty((count, levels.size))
        _fill_quantiles(self, np.argsort(pools, kind="stable"), bounds, weights, levels, out)
        return out


def integrate(
    log_density: Callable[[Ints, Floats], Floats],
    groups: Ints,
    starts: Floats,
    ends: Floats,
    anchors: Floats,
    places: Ints,
) -> Integrals:
    """Integrate curves that come in pieces, and list them in the order of `places`.

    Args:
        log_density: Takes a group for each row of times.
        groups, starts, ends: Each piece's group and times, shaped (curve, piece).
        anchors: For each curve, a time at or near which it changes fastest.
    """
    with np.errstate(over="ignore"):
        first, last = (np.arcsinh((t - anchors[:, None]) / _SCALE)[..., None] for t in (starts, ends))
    lows, highs = np.maximum(_EDGES[:-1], first), np.minimum(_EDGES[1:], last)
    curve, piece, _ = np.nonzero(lows < highs)
    group, lows, highs = groups[curve, piece], lows[lows < highs], highs[lows < highs]
    logs, fresh = np.empty((curve.size, PANEL_SIZE)), np.ones(curve.size, dtype=bool)
    for round_ in range(_MOST_ROUNDS + 1):
        u = lows[fresh, None] + (highs - lows)[fresh, None] * PANEL_NODES
        times = anchors[curve[fresh], None] + _SCALE * np.sinh(u)
        logs[fresh] = log_density(group[fresh], times) + np.log(_SCALE * np.cosh(u))
        # Measured against its own peak, a curve is resolved however rare it is, and however narrow.
        peaks = np.full(anchors.size, -1e300)
        np.maximum.at(peaks, curve, logs.max(axis=1))
        heights = np.exp(logs - peaks[curve, None]) * (highs - lows)[:, None]
        mass, *last_two = _TO_LEGENDRE[[0, -2, -1]] @ heights.T
        rough = np.abs(last_two).sum(axis=0) > _TOLERANCE * np.bincount(curve, mass)[curve]
        if not rough.any() or round_ == _MOST_ROUNDS or curve.size > _MOST_PANELS * anchors.size:
            break
        parent = np.repeat(np.arange(curve.size), np.where(rough, _PARTS, 1))
        part = np.arange(parent.size) - np.searchsorted(parent, parent)
        widths = ((highs - lows) / np.where(rough, _PARTS, 1))[parent]
        lows = lows[parent] + part * widths
        highs, curve, group, logs, fresh = lows + widths, curve[parent], group[parent], logs[parent], rough[parent]

    bounds = np.searchsorted(curve, np.arange(anchors.size + 1))
    scales = np.exp(peaks)
    shares = mass / np.maximum(
        np.bincount(curve, mass)[curve], 1e-300
    )  # So that a rare curve's sums keep their digits.
    before = np.cumsum(shares) - shares
    masses = np.bincount(curve, mass, anchors.size) * scales
    powers = heights @ _TO_INTEGRAL.T * (scales[curve, None] / 2)
    powers[:, 0] += (before - before[bounds[curve]]) * masses[curve]
    times = anchors[curve, None] + _SCALE * np.sinh(lows[:, None] + (highs - lows)[:, None] * PANEL_NODES)
    moments = np.bincount(curve, (heights * times) @ _TO_LEGENDRE[0], anchors.size) * scales
    firsts, lasts = bounds[places], bounds[places + 1]
    return Integrals(firsts, lasts, anchors[places], masses[places], moments[places], lows, highs, powers)


@helper
def _mass_before(table: Integrals, curve: int, time: float) -> float:
    u = math.asinh((time - table.anchors[curve]) / _SCALE)
    for panel in range(table.firsts[curve], table.ends[curve]):
        if u < table.highs[panel]:
            x = max(2 * (u - table.lows[panel]) / (table.highs[panel] - table.lows[panel]) - 1, -1.0)
            total = 0.0
            for power in range(PANEL_SIZE, -1, -1):
                total = total * x + table.powers[panel, power]
            return min(max(total, 0.0), table.masses[curve])
    return table.masses[curve]


@compiled
def _fill_cdf(table: Integrals, times: Floats, out: Floats) -> None:
    for curve in range(out.shape[0]):
        for i in range(times.size):
            out[curve, i] = _mass_before(table, curve, times[i])


@compiled
def _fill_quantiles(table: Integrals, order: Ints, bounds: Ints, weights: Floats, levels: Floats, out: Floats) -> None:
    for pool in range(out.shape[0]):
        curves, whole = order[bounds[pool] : bounds[pool + 1]], 0.0
        for curve in curves:
            whole += weights[curve] * table.masses[curve]
        for i in range(levels.size):
            low, high = -_FARTHEST, _FARTHEST
            for _ in range(_BISECTIONS):
                middle, mass = 0.5 * (low + high), 0.0
                time = _SCALE * math.sinh(middle)
                for curve in curves:
                    mass += weights[curve] * _mass_before(table, curve, time)
                low, high = (middle, high) if mass < levels[i] * whole else (low, middle)
            out[pool, i] = _SCALE * math.sinh(high) if whole > 0 else math.nan
