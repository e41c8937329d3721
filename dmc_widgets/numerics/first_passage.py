"""First passage of a Wiener process with noise 1 between two bounds: its density, and exact simulation."""

import math

import numpy as np

from dmc_widgets.numerics.arrays import Floats, Ints
from dmc_widgets.numerics.jit import Kernel, compiled, inlined, scratch
from dmc_widgets.numerics.quadrature import GAUSS_NODES, GAUSS_WEIGHTS, MOST_GAUSS_NODES
from dmc_widgets.numerics.special import INF, ROOT_2PI, exp, log_positive, sin_pi

_SERIES_SWITCH = 0.3  # In scaled time. Five small-time terms below it, and three large-time terms above, give 4e-9.
_NEGLIGIBLE_LOG = 18.0
_BLOCK = 16  # Times that share one rule over start points.


@inlined
def _series(u: float, w: float) -> float:
    """The driftless density at scaled time u from start w (Navarro and Fuss, 2009), less its leading factor."""
    early = u < _SERIES_SWITCH
    first = exp(-2.0 * (1.0 - w) / u if early else -0.5 * math.pi**2 * u)
    second = exp(-2.0 * (1.0 + w) / u)
    both, cubed = first * second, first * first * first
    images = w + (w - 2) * first + (w + 2) * second + both * ((w - 4) * first * first + (w + 4) * second * second)
    cosine = sin_pi(0.5 - w)
    modes = 1.0 + 4.0 * cubed * cosine + 3.0 * cubed * cubed * first * first * (4.0 * cosine * cosine - 1.0)
    return images if early else sin_pi(min(w, 1.0 - w)) * modes


@inlined
def _exponent(t: float, w: float, a: float, v: float, sv: float) -> float:
    """All that is exponential in the density: the series' leading factor, and the drift averaged over `sv`."""
    u, x = t / (a * a), a * w
    drift = (sv * sv * x * x - 2.0 * v * x - v * v * t) / (2.0 + 2.0 * sv * sv * t)
    return drift - 0.5 * (w * w / u if u < _SERIES_SWITCH else math.pi**2 * u)


@inlined
def _log_density(t: float, series: float, exponent: float, a: float, sv: float) -> float:
    u = t / (a * a)
    variance = (1.0 + sv * sv * t) * (u * u * u if u < _SERIES_SWITCH else 1.0)
    factor = (1 / ROOT_2PI if u < _SERIES_SWITCH else math.pi) / (a * a * math.sqrt(variance))
    return exponent + log_positive(series * factor) if t > 1e-90 else -INF


@inlined
def _start_range(t: float, a: float, v: float, sv: float, low: float, high: float) -> tuple[float, float, float, float]:
    """The start points that matter at time t: the first, their width, the best, and how hard they are to integrate."""
    u, spread = t / (a * a), 1.0 + sv * sv * t
    early = u < _SERIES_SWITCH
    # Early on the density is a Gaussian in the start point, and can be far narrower than the range.
    mode, variance = -v * t / a, u * spread
    best = min(max(mode, low), high)
    reach = math.sqrt((best - mode) * (best - mode) + 2.0 * _NEGLIGIBLE_LOG * variance)
    first, last = (max(low, mode - reach), min(high, mode + reach)) if early else (low, high)
    early_slope = max(last - mode, mode - first) / variance + (2.0 / u if 1.0 - last < 5.0 * u else 0.0)
    slope = early_slope if early else a * (abs(v) + sv * sv * a) / spread
    return first, last - first, best if early else 0.5 * (low + high), (last - first) * (slope + 3.0)


@Kernel
def log_passage_density(_context: Ints, values: Floats, times: Floats, n: int, _role: int, out: Floats) -> None:
    """Add the log-density at the lower bound. The values are the onset, `a`, upward `v`, `z`, `sv` and `sz`."""
    onset, a, v, z, sv, sz = values[0], values[1], values[2], values[3], values[4], values[5]
    if sz < 1e-7:
        for i in range(n):
            t = times[i] - onset
            out[i] += _log_density(t, _series(t / (a * a), z), _exponent(t, z, a, v, sv), a, sv)
        return
    firsts, widths, scales, sums = scratch(_BLOCK), scratch(_BLOCK), scratch(_BLOCK), scratch(_BLOCK)
    for start in range(0, n, _BLOCK):
        count = min(_BLOCK, n - start)
        for i in range(count):
            t = max(times[start + i] - onset, 1e-90)
            firsts[i], widths[i], best, difficulty = _start_range(t, a, v, sv, z - 0.5 * sz, z + 0.5 * sz)
            scales[i], sums[i] = _exponent(t, best, a, v, sv), difficulty if t > 1e-90 else 0.0
        hardest = 0.0
        for i in range(count):
            hardest, sums[i] = max(hardest, sums[i]), 0.0
        nodes = int(min(2.2 + 1.8 * math.sqrt(hardest), MOST_GAUSS_NODES))
        for node in range(nodes):
            place, weight = GAUSS_NODES[nodes, node], GAUSS_WEIGHTS[nodes, node]
            for i in range(count):
                t, w = times[start + i] - onset, firsts[i] + widths[i] * place
                relative = min(_exponent(t, w, a, v, sv) - scales[i], 600.0)
                sums[i] += weight * _series(t / (a * a), w) * exp(relative)
        for i in range(count):
            out[start + i] += _log_density(times[start + i] - onset, sums[i] * widths[i] / sz, scales[i], a, sv)


@inlined
def _exit_time(rng: np.random.Generator, pull: float) -> float:
    """When a process that starts at 0 with drift `pull`, at least 0, first reaches -1 or 1.

    That time does not depend on which is reached. So draw the time to reach 1 alone, an inverse Gaussian, and keep
    it with the probability that such a path never touched -1, which the method of images gives as a series.
    """
    while True:
        half_square = 0.5 * rng.standard_normal() ** 2
        t = 1.0 / (pull + half_square + math.sqrt(half_square * (2.0 * pull + half_square)))
        if rng.random() * (1.0 + pull * t) > 1.0:
            t = 1.0 / (pull * pull * t)
        if t < 40.0:  # The chance of keeping a longer one is below 1e-18.
            untouched, term, k = 1.0, 1.0, 0
            while term > 1e-17:
                k += 1
                term = (2 * k + 1) * math.exp(-2.0 * k * (k + 1) / t)
                untouched += -term if k % 2 else term
            if rng.random() < untouched:
                return t


@compiled
def draw_passages(
    rng: np.random.Generator, widths: Floats, drifts: Floats, starts: Floats, bounds: Ints, times: Floats
) -> None:
    """Fill in the bound reached (1 is the upper) and the time, with no time step and so no bias.

    Each step leaves the widest interval around the current position that fits between the bounds. One of its ends is
    a bound, so about half of the steps finish the trial.
    """
    for i in range(times.size):
        a, position, elapsed = widths[i], starts[i], 0.0
        while 0.0 < position < a:
            radius = min(position, a - position)
            elapsed += radius * radius * _exit_time(rng, abs(drifts[i]) * radius)
            if rng.random() * (1.0 + math.exp(-2.0 * drifts[i] * radius)) < 1.0:
                position = a if radius < position else position + radius
            else:
                position -= radius
        bounds[i], times[i] = 1 if position >= a else 0, elapsed
