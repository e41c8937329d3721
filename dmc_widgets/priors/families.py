"""The families of prior distribution. Each also takes `lower=`, `upper=` and `on=`: see `Parametric`."""

import math
from dataclasses import dataclass, field

import numpy as np
lazy from scipy import special

from dmc_widgets.numerics.arrays import Floats
from dmc_widgets.numerics.special import LOG_ROOT_2PI
from dmc_widgets.priors.density import Family, Scale
from dmc_widgets.priors.distribution import Parametric, to_scale


def _sign(upper: bool) -> int:
    return -1 if upper else 1


@dataclass(frozen=True, repr=False)
class Normal(Parametric):
    """Density proportional to exp(-((x - mean) / sd)² / 2). The mean and SD are those before truncation."""

    mean: float
    sd: float

    family = Family.NORMAL
    positive = ("sd",)

    def _log_constant(self) -> float:
        return -math.log(self.sd) - LOG_ROOT_2PI

    def _tail(self, x: Floats, upper: bool) -> Floats:
        return special.ndtr(_sign(upper) * (x - self.mean) / self.sd)

    def _tail_quantile(self, p: Floats, upper: bool) -> Floats:
        return self.mean + _sign(upper) * self.sd * special.ndtri(p)


@dataclass(frozen=True, repr=False)
class StudentT(Parametric):
    """Density proportional to (1 + z² / df) ^ (-(df + 1) / 2), where z = (x - location) / scale."""

    location: float
    scale: float
    df: float

    family = Family.STUDENT_T
    positive = ("scale", "df")

    def _log_constant(self) -> float:
        gammas = math.lgamma((self.df + 1) / 2) - math.lgamma(self.df / 2)
        return gammas - math.log(self.scale * math.sqrt(self.df * math.pi))

    def _tail(self, x: Floats, upper: bool) -> Floats:
        return special.stdtr(self.df, _sign(upper) * (x - self.location) / self.scale)

    def _tail_quantile(self, p: Floats, upper: bool) -> Floats:
        z = np.where(p == 0, -np.inf, special.stdtrit(self.df, p))
        return self.location + _sign(upper) * self.scale * z


@dataclass(frozen=True, repr=False)
class _Positive(Parametric):
    """A family on 0 to infinity."""

    @property
    def _range(self) -> tuple[float, float]:
        return 0, math.inf

    @property
    def sampling_scale(self) -> Scale:
        has_spike = self.on == "natural" and self.lower <= 0 and self.arguments.get("shape", 1) < 1
        return Scale.LOG if has_spike else self._scale


@dataclass(frozen=True, repr=False)
class Gamma(_Positive):
    """Density proportional to x ^ (shape - 1) exp(-rate x), above 0. The mean is shape / rate."""

    shape: float
    rate: float

    family = Family.GAMMA
    positive = ("shape", "rate")

    def _log_constant(self) -> float:
        return self.shape * math.log(self.rate) - math.lgamma(self.shape)

    def _tail(self, x: Floats, upper: bool) -> Floats:
        return (special.gammaincc if upper else special.gammainc)(self.shape, self.rate * x)

    def _tail_quantile(self, p: Floats, upper: bool) -> Floats:
        return (special.gammainccinv if upper else special.gammaincinv)(self.shape, p) / self.rate


@dataclass(frozen=True, repr=False)
class LogNormal(_Positive):
    """The log of x is normal, with mean `meanlog` and SD `sdlog`."""

    meanlog: float
    sdlog: float

    family = Family.LOGNORMAL
    positive = ("sdlog",)

    def _log_constant(self) -> float:
        return -math.log(self.sdlog) - LOG_ROOT_2PI

    def _tail(self, x: Floats, upper: bool) -> Floats:
        return special.ndtr(_sign(upper) * (to_scale(x, Scale.LOG) - self.meanlog) / self.sdlog)

    def _tail_quantile(self, p: Floats, upper: bool) -> Floats:
        return np.exp(self.meanlog + _sign(upper) * self.sdlog * special.ndtri(p))


@dataclass(frozen=True, repr=False)
class Weibull(_Positive):
    """The probability of exceeding x is exp(-(x / scale) ^ shape), above 0."""

    shape: float
    scale: float

    family = Family.WEIBULL
    positive = ("shape", "scale")

    def _log_constant(self) -> float:
        return math.log(self.shape) - self.shape * math.log(self.scale)

    def _tail(self, x: Floats, upper: bool) -> Floats:
        hazard = (x / self.scale) ** self.shape
        return np.exp(-hazard) if upper else -np.expm1(-hazard)

    def _tail_quantile(self, p: Floats, upper: bool) -> Floats:
        return self.scale * (-np.log(p) if upper else -np.log1p(-p)) ** (1 / self.shape)


@dataclass(frozen=True, repr=False)
class Beta(Parametric):
    """Density proportional to x ^ (a - 1) (1 - x) ^ (b - 1), on 0 to 1. Bounds truncate it; they do not stretch it."""

    a: float
    b: float

    family = Family.BETA
    positive = ("a", "b")

    @property
    def _range(self) -> tuple[float, float]:
        return 0, 1

    @property
    def sampling_scale(self) -> Scale:
        return Scale.PROBIT if self.on == "natural" and min(self.a, self.b) < 1 else self._scale

    def _log_constant(self) -> float:
        return math.lgamma(self.a + self.b) - math.lgamma(self.a) - math.lgamma(self.b)

    def _tail(self, x: Floats, upper: bool) -> Floats:
        return (special.betaincc if upper else special.betainc)(self.a, self.b, x)

    def _tail_quantile(self, p: Floats, upper: bool) -> Floats:
        return (special.betainccinv if upper else special.betaincinv)(self.a, self.b, p)


@dataclass(frozen=True, repr=False)
class Uniform(Parametric):
    """Flat from `lower` to `upper`; with `on="log"`, the log of x is flat between those same values of x."""

    lower: float = field()
    upper: float = field()

    family = Family.UNIFORM

    def __post_init__(self) -> None:
        if self.on in ("log", "probit") and not np.isfinite(self._range).all():
            raise ValueError(f"Uniform: on the {self.on} scale, {self.lower} to {self.upper} has an infinite end.")
        super().__post_init__()

    @property
    def _range(self) -> tuple[float, float]:
        lowest, highest = to_scale(np.array([self.lower, self.upper]), self._scale).tolist()
        return lowest, highest

    def _log_constant(self) -> float:
        return -math.log(self._range[1] - self._range[0])

    def _tail(self, x: Floats, upper: bool) -> Floats:
        lowest, highest = self._range
        return (highest - x if upper else x - lowest) / (highest - lowest)

    def _tail_quantile(self, p: Floats, upper: bool) -> Floats:
        lowest, highest = self._range
        return (highest if upper else lowest) + _sign(upper) * p * (highest - lowest)
