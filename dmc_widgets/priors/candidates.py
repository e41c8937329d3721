"""Fits the candidate distributions of Tran et al. (2021) to a set of estimates, and weighs them by AIC."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
lazy from scipy import optimize, special

from dmc_widgets.numerics.arrays import Floats
from dmc_widgets.numerics.special import LOG_ROOT_2PI
from dmc_widgets.numerics.threads import serial_blas
from dmc_widgets.priors.distribution import Distribution
from dmc_widgets.priors.families import Gamma, LogNormal, Normal, StudentT, Weibull
from dmc_widgets.priors.mixture import Mixture

FEWEST_ESTIMATES = 10
FEWEST_FOR_A_MIXTURE = 50
MOST_ESTIMATES = 20_000
_STRAY_ZEROS = 0.01
# A mixture's likelihood grows without limit as one part closes in on a repeated value. A part narrower than this, as
# a share of the estimates' SD, is such a spike and says nothing about the next study.
_NARROWEST_PART = 0.1

type _Vector = Sequence[float] | Floats


class _Sample(NamedTuple):
    """Distinct estimates, in units of their median so that one set of start points and limits suits any parameter."""

    x: Floats
    counts: Floats
    unit: float
    upper: float


class _Family(NamedTuple):
    """A candidate, searched over a centre and the log of a spread, which mean much the same in every family.

    Attributes:
        build: The distribution at a point, for a sample's unit and upper bound.
        score: The log density, and its slope along each coordinate, where there is no upper bound.
    """

    name: str
    build: Callable[[_Vector, float, float], Distribution]
    start: Callable[[float, float], list[float]]
    limits: list[tuple[float, float]]
    score: Callable[[_Vector, Floats], tuple[Floats, Floats, Floats]] | None = None


def _normal_score(at: _Vector, x: Floats) -> tuple[Floats, Floats, Floats]:
    mean, sd = at[0], math.exp(at[1])
    z, edge = (x - mean) / sd, mean / sd
    log_mass = special.log_ndtr(edge)
    hazard = math.exp(-0.5 * edge * edge - LOG_ROOT_2PI - log_mass)
    return -0.5 * z * z - (at[1] + LOG_ROOT_2PI + log_mass), (z - hazard) / sd, z * z + (hazard * edge - 1)


def _gamma_score(at: _Vector, x: Floats) -> tuple[Floats, Floats, Floats]:
    shape, log_x = math.exp(-2 * at[1]), np.log(x)
    ratio = x * math.exp(-at[0])
    kernel = log_x - ratio + (math.log(shape) - at[0])
    by_spread = -2 * shape * (kernel + (1 - special.digamma(shape)))
    return shape * kernel - log_x - math.lgamma(shape), shape * (ratio - 1), by_spread


def _lognormal_score(at: _Vector, x: Floats) -> tuple[Floats, Floats, Floats]:
    sd, log_x = math.exp(at[1]), np.log(x)
    z = (log_x - at[0]) / sd
    return -0.5 * z * z - log_x - (at[1] + LOG_ROOT_2PI), z / sd, z * z - 1


def _linear_start(mean: float, sd: float) -> list[float]:
    return [mean, math.log(sd)]


def _log_start(mean: float, sd: float) -> list[float]:
    return [math.log(mean), math.log(sd / mean)]


# A normal whose mean falls far below 0 tends to an exponential, so its likelihood levels off with no peak to find.
_LINEAR_LIMITS, _LOG_LIMITS = [(-100.0, 1e4), (-10.0, 10.0)], [(-10.0, 10.0), (-8.0, 2.0)]
_NORMAL = _Family(
    "normal",
    lambda at, unit, upper: Normal(at[0] * unit, math.exp(at[1]) * unit, lower=0, upper=upper),
    _linear_start,
    _LINEAR_LIMITS,
    _normal_score,
)
_STUDENT_T = _Family(
    "t",
    lambda at, unit, upper: StudentT(at[0] * unit, math.exp(at[1]) * unit, math.exp(at[2]), lower=0, upper=upper),
    lambda mean, sd: [1, math.log(sd / 2), 1],
    [*_LINEAR_LIMITS, (-1.5, 7.0)],
)
_GAMMA = _Family(
    "gamma",
    lambda at, unit, _: Gamma(math.exp(-2 * at[1]), math.exp(-2 * at[1] - at[0]) / unit),
    _log_start,
    _LOG_LIMITS,
    _gamma_score,
)
_LOGNORMAL = _Family(
    "lognormal",
    lambda at, unit, _: LogNormal(at[0] + math.log(unit), math.exp(at[1])),
    _log_start,
    _LOG_LIMITS,
    _lognormal_score,
)
_WEIBULL = _Family(
    "Weibull", lambda at, unit, _: Weibull(math.exp(-at[1]), math.exp(at[0]) * unit), _log_start, _LOG_LIMITS
)
_PAIRS = [(_NORMAL, _NORMAL), (_GAMMA, _GAMMA), (_NORMAL, _GAMMA), (_NORMAL, _LOGNORMAL)]


def fit_candidates(estimates: ArrayLike, upper: float = math.inf) -> pd.DataFrame:
    """Each candidate's maximum-likelihood `distribution`, with its `n`, `aic` and AIC `weight`, best first.

    The candidates are the normal and t, truncated at 0; the gamma, lognormal and Weibull; and, given 50 estimates, four
    two-part mixtures. With an `upper` bound, they are the truncated normal and t alone.

    As in the paper, a stray 0 counts for the normal and t, and is left out of the rest, which cannot take it. Where
    more than 1% are 0, that would skew the comparison, so all leave them out.
    """
    values = _checked(estimates, upper)
    positive = values[values > 0]
    above_zero = _sample(positive, upper)
    whole = _sample(values, upper) if len(positive) >= (1 - _STRAY_ZEROS) * len(values) else above_zero
    fitted: dict[str, tuple[Distribution | None, _Sample]] = {}
    with serial_blas(), np.errstate(all="ignore"):
        fitted |= {one.name: (_fit_single(one, whole), whole) for one in (_NORMAL, _STUDENT_T)}
        if upper == math.inf:
            fitted |= {one.name: (_fit_single(one, above_zero), above_zero) for one in (_GAMMA, _LOGNORMAL, _WEIBULL)}
            for first, second in _PAIRS if len(positive) >= FEWEST_FOR_A_MIXTURE else ():
                fitted[f"{first.name} + {second.name}"] = _fit_mixture(first, second, above_zero), above_zero
    rows = {}
    for name, (distribution, sample) in fitted.items():
        if distribution is not None:
            size = 5 if isinstance(distribution, Mixture) else 3 if isinstance(distribution, StudentT) else 2
            aic = 2 * size - 2 * sample.counts @ distribution.logpdf(sample.x * sample.unit)
            rows[name] = {"distribution": distribution, "n": int(sample.counts.sum()), "aic": aic}
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("candidate").sort_values("aic")
    return table.assign(weight=special.softmax(-0.5 * table["aic"].to_numpy()))


def _checked(estimates: ArrayLike, upper: float) -> Floats:
    values = np.asarray(estimates, dtype=float).ravel()
    values = values[~np.isnan(values)]
    if (outside := values[(values < 0) | (values > upper) | np.isinf(values)]).size:
        allowed = "finite and at least 0" if upper == math.inf else f"between 0 and {upper:g}"
        raise ValueError(f"Estimates must be {allowed}, but one is {outside[0]:g}. See priors.rescale.")
    if (distinct := np.unique(values[values > 0]).size) < FEWEST_ESTIMATES:
        raise ValueError(f"A prior needs at least {FEWEST_ESTIMATES} different estimates above 0, not {distinct}.")
    if values.size > MOST_ESTIMATES:
        raise ValueError(f"There are {values.size:,} estimates, and the limit is {MOST_ESTIMATES:,}.")
    return values


def _sample(values: Floats, upper: float) -> _Sample:
    distinct, counts = np.unique(values, return_counts=True)
    unit = float(np.median(values))
    return _Sample(distinct / unit, counts.astype(float), unit, upper)


def _moments(x: Floats, weights: Floats) -> tuple[float, float]:
    mean = float(np.average(x, weights=weights))
    return mean, math.sqrt(np.average((x - mean) ** 2, weights=weights))


def _fit_single(family: _Family, sample: _Sample) -> Distribution:
    values, shares = sample.x * sample.unit, sample.counts / sample.counts.sum()

    def misfit(at: Floats) -> float:
        try:
            return min(-shares @ family.build(at, sample.unit, sample.upper).logpdf(values), 1e4)
        except ValueError:  # The search tried a normal with no probability between the bounds.
            return 1e4

    start = family.start(*_moments(sample.x, shares))
    found = optimize.minimize(misfit, start, method="SLSQP", bounds=family.limits, options={"ftol": 1e-10})
    return family.build(found.x, sample.unit, sample.upper)


def _fit_mixture(first: _Family, second: _Family, sample: _Sample) -> Mixture | None:
    """The best of the searches from several splits of the estimates, or None if each ends in a spike."""
    shares = sample.counts / sample.counts.sum()
    narrowest = _NARROWEST_PART * _moments(sample.x, shares)[1]

    def misfit(at: Floats) -> tuple[float, Floats]:
        assert first.score and second.score
        (one, *of_one), (other, *of_other) = first.score(at[:2], sample.x), second.score(at[2:4], sample.x)
        weight = 1 / (1 + math.exp(-at[4]))
        total = np.logaddexp(one + math.log(weight), other + math.log(1 - weight))
        in_one = shares * np.exp(one - total) * weight
        slopes = [*(in_one @ slope for slope in of_one), *((shares - in_one) @ slope for slope in of_other)]
        return float(-shares @ total), -np.array([*slopes, in_one.sum() - weight])

    searches = []
    for in_first in _splits(shares):
        for own in [in_first] if first is second else [in_first, 1 - in_first]:
            start = [
                *first.start(*_moments(sample.x, shares * own)),
                *second.start(*_moments(sample.x, shares * (1 - own))),
                float(special.logit(shares @ own)),
            ]
            limits = [*first.limits, *second.limits, (-6, 6)]
            searches.append(
                optimize.minimize(misfit, start, jac=True, bounds=limits, options={"ftol": 1e-11, "gtol": 1e-6})
            )
    for found in sorted(searches, key=lambda found: found.fun):
        parts = [family.build(at, sample.unit, math.inf) for family, at in ((first, found.x), (second, found.x[2:]))]
        try:
            widths = [np.ptp(part.quantile([0.16, 0.84])) / 2 / sample.unit for part in parts]
        except ValueError:  # A normal so far below 0 that it is a spike there.
            continue
        if min(widths) >= narrowest:
            weights = special.expit([found.x[4], -found.x[4]])
            order = np.argsort(-weights)
            return Mixture([parts[i] for i in order], weights[order].tolist())
    return None


def _splits(shares: Floats) -> Iterator[Floats]:
    """Ways to share the sorted estimates between two parts: low against high, and the middle against both tails."""
    rank = np.cumsum(shares) - shares / 2
    for inside in (rank < 0.25, rank < 0.85, abs(rank - 0.5) < 0.35):
        yield np.where(inside, 0.98, 0.02)
