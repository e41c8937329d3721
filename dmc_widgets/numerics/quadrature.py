"""Quadrature rules, and the bookkeeping of adaptive integration in log space."""

import math

import numpy as np
from numpy.polynomial import legendre

from dmc_widgets.numerics.arrays import Floats
from dmc_widgets.numerics.jit import helper, inlined
from dmc_widgets.numerics.special import INF, exp

MOST_GAUSS_NODES = 32
PANEL_SIZE = 16


def _gauss_tables() -> tuple[Floats, Floats]:
    nodes, weights = np.zeros((2, MOST_GAUSS_NODES + 1, MOST_GAUSS_NODES))
    for count in range(1, MOST_GAUSS_NODES + 1):
        k = np.arange(1, count)
        points, vectors = np.linalg.eigh(np.diag(k / np.sqrt(4 * k * k - 1), -1))
        nodes[count, :count], weights[count, :count] = (points + 1) / 2, vectors[0] ** 2
    return nodes, weights


def _lobatto_rule() -> tuple[Floats, Floats, Floats]:
    nodes = np.concatenate([[-1], legendre.Legendre.basis(PANEL_SIZE - 1).deriv().roots().real, [1]])
    to_coefficients = np.linalg.inv(legendre.legvander(nodes, PANEL_SIZE - 1))
    to_area = np.linalg.inv(np.vander(nodes, increasing=True)).T / (2 * np.arange(1, PANEL_SIZE + 1))
    return (nodes + 1) / 2, to_coefficients[[0, -2, -1]], np.ascontiguousarray(to_area)


GAUSS_NODES, GAUSS_WEIGHTS = _gauss_tables()
"""Row n holds the n-point Gauss-Legendre rule for the mean over 0 to 1."""

# A Lobatto rule includes its ends, so a narrow peak cannot hide in the gap between two panels.
PANEL_NODES, _PANEL_WEIGHTS, _TO_AREA = _lobatto_rule()


@helper
def measure_panel(logs: Floats) -> tuple[float, float, float]:
    """From a function's log at `PANEL_NODES`: its largest log, and relative to that, its mean and the mean's error."""
    peak = -INF
    for i in range(PANEL_SIZE):
        peak = max(peak, logs[i])
    if peak == -INF:
        return -INF, 0.0, 0.0
    for i in range(logs.size):
        logs[i] = exp(logs[i] - peak)
    mean = second_last = last = 0.0
    for i in range(PANEL_SIZE):
        mean += _PANEL_WEIGHTS[0, i] * logs[i]
        second_last += _PANEL_WEIGHTS[1, i] * logs[i]
        last += _PANEL_WEIGHTS[2, i] * logs[i]
    # The last Legendre coefficients measure the error of interpolation. The rule is exact to twice that degree, so
    # its own error is near their square; the power 1.5 leaves a margin.
    roughness = (abs(second_last) + abs(last)) / mean
    return peak, mean, mean * roughness * math.sqrt(roughness)


@helper
def fit_area(logs: Floats, area: Floats) -> float:
    """Turn a function's logs at `PANEL_NODES` into its values, and fill `area` with the coefficients that
    `area_between` needs. Returns about how far the polynomial through the values is from the function."""
    for i in range(logs.size):
        logs[i], area[i] = exp(logs[i]), 0.0
    second_last = last = 0.0
    for i in range(PANEL_SIZE):
        value = logs[i]
        second_last += _PANEL_WEIGHTS[1, i] * value
        last += _PANEL_WEIGHTS[2, i] * value
        for j in range(area.size):
            area[j] += _TO_AREA[i, j] * value
    return 0.3 * (abs(second_last) + abs(last))


@inlined
def area_between(area: Floats, start: float, end: float) -> float:
    """The area under a panel's polynomial between two places from 0 to 1."""
    # Horner's rule for the divided difference, which does not cancel when the places are close.
    low, high = 2.0 * start - 1.0, 2.0 * end - 1.0
    value = slope = 0.0
    for j in range(PANEL_SIZE):
        value = value * high + area[PANEL_SIZE - 1 - j]
        slope = slope * low + value
    return slope * (high - low)
