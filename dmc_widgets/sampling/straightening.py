"""A change of coordinates that makes a thin, curved, skewed posterior look like a standard normal.

Positions are first whitened, in an order that puts the best-determined parameter last. Each whitened coordinate is
then a quadratic in those before it, plus a residual whose spread depends on them too and whose shape is a
piecewise-linear function of a normal score. The map is triangular, so its Jacobian is a sum. Any such map leaves the
sampler exact; a good one makes it fast.
"""

import math
from typing import NamedTuple

import numpy as np

from dmc_widgets.numerics.arrays import Floats, Ints
from dmc_widgets.numerics.jit import inlined
from dmc_widgets.numerics.special import exp

_KNOT_STEP = 0.5
_KNOT_SCORES = np.arange(-2, 2.1, _KNOT_STEP)
_KNOT_PROBABILITIES = np.array([0.5 * math.erfc(-score / math.sqrt(2)) for score in _KNOT_SCORES])
_TRUSTED = 3.5  # Spreads are held constant beyond this many SDs, where there were no draws to learn from.
_SIGNIFICANT = 5.0  # The chi-square that a term must earn.
_MOST_PRODUCTS = 300


class Shape(NamedTuple):
    """The map, with row j of each table belonging to whitened coordinate j.

    Attributes:
        root: The lower Cholesky factor of the covariance, in `order`.
        pairs: The two coordinates of each product; those of coordinate j run from `starts[j]` to `starts[j + 1]`.
        knots: The residual at each of the normal scores, and `log_slopes` its log slope between them.
    """

    order: Ints
    centre: Floats
    root: Floats
    linear: Floats
    starts: Ints
    pairs: Ints
    curvature: Floats
    offset: Floats
    spread: Floats
    knots: Floats
    log_slopes: Floats


def linear_shape(centre: Floats, root: Floats, order: Ints | None = None) -> Shape:
    size = centre.size
    return Shape(
        order=np.arange(size) if order is None else order,
        centre=centre,
        root=np.ascontiguousarray(root),
        linear=np.zeros((size, size)),
        starts=np.zeros(size + 1, dtype=np.int64),
        pairs=np.zeros((0, 2), dtype=np.int64),
        curvature=np.zeros(0),
        offset=np.zeros(size),
        spread=np.zeros((size, size)),
        knots=np.tile(_KNOT_SCORES, (size, 1)),
        log_slopes=np.zeros((size, _KNOT_SCORES.size - 1)),
    )


def identity_shape(size: int) -> Shape:
    return linear_shape(np.zeros(size), np.eye(size))


def _covariance(positions: Floats) -> tuple[Floats, Floats]:
    centre = positions.mean(axis=0)
    covariance = (positions - centre).T @ (positions - centre) / len(positions)
    return centre, covariance + np.diag(1e-9 * covariance.diagonal() + 1e-24 * (1 + centre**2))


def learn_linear(positions: Floats) -> Shape:
    """Whitening alone, from positions in rows."""
    centre, covariance = _covariance(positions)
    return linear_shape(centre, np.linalg.cholesky(covariance))


def learn(positions: Floats, effective: float) -> Shape:
    """The full map, from positions in rows that are worth `effective` independent ones."""
    centre, covariance = _covariance(positions)
    order = _best_determined_last(covariance)
    root = np.linalg.cholesky(covariance[np.ix_(order, order)])
    shape = linear_shape(centre[order], root, order)
    whitened = np.linalg.inv(root) @ (positions - centre).T[order]
    size, count = whitened.shape
    trusted = whitened.clip(-_TRUSTED, _TRUSTED)

    later, earlier = np.tril_indices(size)
    affordable = (earlier == later) | (earlier < _MOST_PRODUCTS // size)
    candidates = np.column_stack([earlier, later])[affordable & (later < size - 1)]
    features = np.concatenate([np.ones((1, count)), whitened, whitened[candidates[:, 0]] * whitened[candidates[:, 1]]])
    gram, moments = features @ features.T / count, features @ whitened.T / count

    pairs, curvature = [], []
    for j in range(size):
        products = 1 + size + np.flatnonzero(candidates[:, 1] < j)
        chosen = _select(gram, moments[:, j], np.arange(1 + j), products, effective)
        weights = np.linalg.solve(gram[np.ix_(chosen, chosen)] + 1e-9 * np.eye(chosen.size), moments[chosen, j])
        shape.offset[j], shape.linear[j, :j] = weights[0], weights[1 : 1 + j]
        pairs.append(candidates[chosen[1 + j :] - 1 - size])
        curvature.append(weights[1 + j :])
        residual = whitened[j] - weights @ features[chosen]
        shape.spread[j, :j] = _log_spread(residual, trusted[:j], effective)
        shape.knots[j] = _knots(residual * np.exp(-shape.spread[j, :j] @ trusted[:j]), effective)
    return shape._replace(
        starts=np.cumsum([0, *map(len, pairs)]),
        pairs=np.concatenate(pairs),
        curvature=np.concatenate(curvature),
        log_slopes=np.log(np.diff(shape.knots) / _KNOT_STEP),
    )


def _best_determined_last(covariance: Floats) -> Ints:
    sd = np.sqrt(covariance.diagonal())
    precision, order = np.linalg.inv(covariance / np.outer(sd, sd)), []
    for _ in range(sd.size):
        order.append(last := precision.diagonal().argmax())
        precision = precision - np.outer(precision[last], precision[last] / precision[last, last])
    return np.array(order[::-1])


def _select(gram: Floats, moments: Floats, required: Ints, optional: Ints, effective: float) -> Ints:
    """The required features, then optional ones for as long as the best explains enough of a unit variance."""
    if optional.size == 0:
        return required
    inner = gram[np.ix_(required, required)] + 1e-9 * np.eye(required.size)
    cross = gram[np.ix_(required, optional)]
    projection = np.linalg.solve(inner, np.column_stack([cross, moments[required]]))
    left = gram[np.ix_(optional, optional)] - cross.T @ projection[:, :-1]
    shared = moments[optional] - cross.T @ projection[:, -1]
    unexplained = float(1 - moments[required] @ projection[:, -1])
    chosen: list[np.intp] = []
    while len(chosen) < effective / 10:
        gains = np.where(left.diagonal() > 1e-6, shared**2 / np.maximum(left.diagonal(), 1e-6), 0)
        best = gains.argmax()
        if not gains[best] * effective > _SIGNIFICANT * max(unexplained, 1e-9):
            break
        chosen.append(best)
        unexplained -= gains[best]
        ratios = left[best] / left[best, best]
        shared, left = shared - ratios * shared[best], left - np.outer(ratios, left[best])
    return np.concatenate([required, optional[chosen]])


def _log_spread(residual: Floats, earlier: Floats, effective: float) -> Floats:
    """The slopes of a residual's log size on earlier coordinates, each shrunk by how uncertain it is."""
    size = np.abs(residual)
    slopes = earlier @ (size / size.mean() - 1) / size.size
    size = size * np.exp(-slopes @ earlier)
    slopes += earlier @ (size / size.mean() - 1) / size.size
    return slopes * np.maximum(1 - 2 / (effective * slopes**2 + 1e-12), 0)


def _knots(residual: Floats, effective: float) -> Floats:
    """The residual's quantiles, drawn towards a normal's, which also keeps them strictly rising."""
    quantiles = np.sort(residual)[(_KNOT_PROBABILITIES * residual.size).astype(int)]
    trust = effective / (effective + 30)
    return trust * quantiles + (1 - trust) * (residual.mean() + (residual.std() + 1e-9) * _KNOT_SCORES)


@inlined
def convert(shape: Shape, position: Floats, straight: Floats, whitened: Floats, to_straight: np.bool_) -> float:
    """Fill in `straight` from `position`, or the reverse. Returns log |d position / d straight|, up to a constant.

    `whitened` is scratch space with two rows.
    """
    log_jacobian, last = 0.0, _KNOT_SCORES.size - 2
    for j in range(position.size):
        base, mean, log_sd = shape.centre[j], shape.offset[j], 0.0
        for i in range(j):
            base += shape.root[j, i] * whitened[0, i]
            mean += shape.linear[j, i] * whitened[0, i]
            log_sd += shape.spread[j, i] * whitened[1, i]
        for p in range(shape.starts[j], shape.starts[j + 1]):
            mean += shape.curvature[p] * whitened[0, shape.pairs[p, 0]] * whitened[0, shape.pairs[p, 1]]
        sd = exp(log_sd)
        if to_straight:
            own = (position[shape.order[j]] - base) / shape.root[j, j]
            residual, k = (own - mean) / sd, 0
            while k < last and residual >= shape.knots[j, k + 1]:
                k += 1
            share = (residual - shape.knots[j, k]) / (shape.knots[j, k + 1] - shape.knots[j, k])
            straight[j] = _KNOT_SCORES[k] + _KNOT_STEP * share
        else:
            steps = (straight[j] - _KNOT_SCORES[0]) / _KNOT_STEP
            k = int(min(steps, last)) if steps > 0.0 else 0
            own = mean + sd * (shape.knots[j, k] + (steps - k) * (shape.knots[j, k + 1] - shape.knots[j, k]))
            position[shape.order[j]] = base + shape.root[j, j] * own
        whitened[0, j], whitened[1, j] = own, min(max(own, -_TRUSTED), _TRUSTED)
        log_jacobian += log_sd + shape.log_slopes[j, k]
    return log_jacobian
