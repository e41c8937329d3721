"""Leave-one-out prediction by Pareto-smoothed importance sampling (Vehtari, Simpson, Gelman, Yao and Gabry, 2024)."""

import math

import numpy as np

from dmc_widgets.numerics.arrays import Floats

FEWEST_DRAWS = 25  # Their top fifth is the shortest tail that can be fitted.


def reliable_below(draws: int) -> float:
    """The Pareto k above which this many draws cannot estimate a trial's prediction."""
    return min(1 - 1 / math.log10(draws), 0.7)


def leave_one_out(log_likelihood: Floats, efficiency: float = 1.0) -> tuple[Floats, Floats]:
    """Each trial's log predictive density had it been left out, and the Pareto k of its importance ratios.

    Args:
        log_likelihood: Shaped (trial, draw).
        efficiency: The effective share of the draws, which sets how many of them form the tail.
    """
    count = log_likelihood.shape[1]
    length = int(3 * math.sqrt(count / efficiency)) if count * efficiency > 225 else count // 5
    lowest = log_likelihood.min(axis=1)
    ratios = np.exp(lowest[:, None] - log_likelihood)  # One over the likelihood, scaled so that the largest is 1.
    ratios.partition(count - length - 1, axis=1)
    body, tail = ratios[:, :-length], np.sort(ratios[:, -length:], axis=1)
    cutoff = body[:, -1:]
    with np.errstate(all="ignore"):
        k, scale = _fit_pareto(tail - cutoff)
        quantiles = np.expm1(-k * np.log1p(-(np.arange(length) + 0.5) / length)) * scale / k
        smoothed = np.where(np.isfinite(k), np.minimum(cutoff + quantiles, 1), tail)
        # In the body, weight times likelihood is the same for every draw.
        weighted = body.shape[1] + np.where(tail > 0, smoothed / tail, 1).sum(axis=1)
    # A tail with no fit is harmless if it is flat, as when no free parameter bears on the trial.
    unfitted = np.where(cutoff[:, 0] > 0.5, -np.inf, np.inf)
    log_density = lowest + np.log(weighted / (body.sum(axis=1) + smoothed.sum(axis=1)))
    return log_density, np.where(np.isfinite(k[:, 0]), k[:, 0], unfitted)


def _fit_pareto(excess: Floats) -> tuple[Floats, Floats]:
    """The shape and scale of a generalised Pareto for each sorted row, as columns (Zhang and Stephens, 2009)."""
    length = excess.shape[1]
    size = 30 + math.isqrt(length)
    quartile, largest = excess[:, int(length / 4 + 0.5) - 1], excess[:, -1]
    # A grid over minus shape over scale, with the profile likelihood of each point as its weight.
    grid = 1 / largest + (1 - np.sqrt(size / (np.arange(size) + 0.5)))[:, None] / (3 * quartile)
    shapes = np.array([np.log1p(-point[:, None] * excess).mean(axis=1) for point in grid])
    profile = length * (np.log(-grid / shapes) - shapes - 1)
    weights = np.exp(profile - profile.max(axis=0))
    best = ((grid * weights).sum(axis=0) / weights.sum(axis=0))[:, None]
    shape = np.log1p(-best * excess).mean(axis=1, keepdims=True)
    return (length * shape + 10 * 0.5) / (length + 10), -shape / best  # A prior worth ten draws pulls k towards 0.5.
