"""What every prior distribution can do, and the truncation and change of scale that the families share."""

import math
from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, MISSING, dataclass, fields, replace
from functools import cached_property
from numbers import Real
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
lazy import scipy.special

from dmc_widgets.numerics.arrays import Floats, Seed
from dmc_widgets.priors.density import Family, Scale, fill_log_density


class Distribution(ABC):
    """A distribution of one parameter. Its methods always speak of the parameter's natural scale."""

    @property
    @abstractmethod
    def support(self) -> tuple[float, float]: ...

    @property
    @abstractmethod
    def sampling_scale(self) -> Scale:
        """The scale on which chains should move: one where the density has no spike or long thin tail."""

    @abstractmethod
    def components(self) -> Floats:
        """The rows that `density.log_density` reads."""

    @abstractmethod
    def cdf(self, x: ArrayLike) -> Any: ...

    @abstractmethod
    def quantile(self, p: ArrayLike) -> Any: ...

    @abstractmethod
    def truncated(self, lower: float = -math.inf, upper: float = math.inf) -> Distribution:
        """The part of this distribution within the bounds, rescaled to total 1."""

    def with_bounds(self, lower: float, upper: float) -> Distribution:
        """This distribution with these bounds in place of any that it was given."""
        return self.truncated(lower, upper)

    def logpdf(self, x: ArrayLike) -> Any:
        values = np.array(x, dtype=float, order="C")
        out = np.empty_like(values)
        fill_log_density(self.components(), values.reshape(-1), out.reshape(-1))
        return np.where(np.isnan(values), np.nan, out)[()]

    def pdf(self, x: ArrayLike) -> Any:
        return np.exp(self.logpdf(x))

    def sample(self, size: int | tuple[int, ...] = 1, seed: Seed = None) -> Floats:
        return self.quantile(np.random.default_rng(seed).random(size))


def to_scale(x: Floats, scale: Scale) -> Floats:
    if scale is Scale.NATURAL:
        return x
    with np.errstate(divide="ignore"):
        return np.log(np.maximum(x, 0)) if scale is Scale.LOG else scipy.special.ndtri(np.clip(x, 0, 1))


def from_scale(x: Floats, scale: Scale) -> Floats:
    if scale is Scale.NATURAL:
        return x
    with np.errstate(over="ignore"):
        return np.exp(x) if scale is Scale.LOG else scipy.special.ndtr(x)


@dataclass(frozen=True, repr=False)
class Parametric(Distribution):
    """A named family, optionally truncated, and optionally stated on another scale.

    With `on="log"` or `on="probit"` the family describes the log or the probit of the parameter. `lower` and `upper`
    always bound the parameter itself.
    """

    _: KW_ONLY
    lower: float = -math.inf
    upper: float = math.inf
    on: Literal["natural", "log", "probit"] = "natural"

    family: ClassVar[Family]
    positive: ClassVar[tuple[str, ...]] = ()
    """The arguments that must be above 0."""

    @property
    def _range(self) -> tuple[float, float]:
        """Where the untruncated family has density, on the scale that it is stated on."""
        return -math.inf, math.inf

    @abstractmethod
    def _log_constant(self) -> float:
        """What normalises the family's kernel in `density`."""

    @abstractmethod
    def _tail(self, x: Floats, upper: bool) -> Floats:
        """The untruncated probability below x, or above it."""

    @abstractmethod
    def _tail_quantile(self, p: Floats, upper: bool) -> Floats:
        """The inverse of `_tail`."""

    def __post_init__(self) -> None:
        name = type(self).__name__
        for bound, absent in (("lower", -math.inf), ("upper", math.inf)):
            value = getattr(self, bound)
            object.__setattr__(self, bound, absent if value is None else float(value))
        for argument, value in self.arguments.items():
            if not isinstance(value, Real) or not math.isfinite(value):
                raise ValueError(f"{name}: {argument} must be a finite number, not {value!r}.")
            if argument in self.positive and value <= 0:
                raise ValueError(f"{name}: {argument} must be above 0, not {value!r}.")
            object.__setattr__(self, argument, float(value))
        if self.on not in ("natural", "log", "probit"):
            raise ValueError(f"{name}: on must be 'natural', 'log' or 'probit', not {self.on!r}.")
        if not self.lower < self.upper:
            raise ValueError(f"{name}: lower ({self.lower:g}) must be below upper ({self.upper:g}).")
        if (self.lower, self.upper) != (-math.inf, math.inf) and self.on != "natural":
            _ = self._kept  # Bounds given on the wrong scale are an easy mistake, so fail at once.

    @property
    def arguments(self) -> dict[str, float]:
        """The family's own arguments, by name."""
        return {field.name: getattr(self, field.name) for field in fields(self) if not field.kw_only}

    @property
    def _scale(self) -> Scale:
        return Scale[self.on.upper()]

    @property
    def sampling_scale(self) -> Scale:
        return self._scale

    @cached_property
    def support(self) -> tuple[float, float]:
        lowest, highest = from_scale(np.array(self._range), self._scale).tolist()
        return max(self.lower, lowest), min(self.upper, highest)

    def _stated(self, x: ArrayLike) -> Floats:
        return np.clip(to_scale(np.asarray(x, dtype=float), self._scale), *self._range)

    @cached_property
    def _kept(self) -> tuple[bool, float, float]:
        """Whether to work with upper tails, which keeps precision far out, and that tail at either bound."""
        bounds = self._stated([self.lower, self.upper])
        upper = bool(self._tail(bounds, False)[0] > 0.5)
        start, end = self._tail(bounds, upper).tolist()
        if not abs(end - start) > 1e-300:
            raise ValueError(f"{self!r} has no probability between its bounds. Move the bounds or the distribution.")
        return upper, start, end

    def components(self) -> Floats:
        _, start, end = self._kept
        constant = self._log_constant() - math.log(abs(end - start))
        arguments = [*self.arguments.values(), 0, 0][:3]
        return np.array([[self.family, self._scale, *self.support, 1, constant, *arguments]], dtype=float)

    def cdf(self, x: ArrayLike) -> Any:
        upper, start, end = self._kept
        return np.clip((self._tail(self._stated(x), upper) - start) / (end - start), 0, 1) + 0.0

    def quantile(self, p: ArrayLike) -> Any:
        upper, start, end = self._kept
        p = np.asarray(p, dtype=float)
        with np.errstate(divide="ignore"):
            stated = self._tail_quantile(start * (1 - p) + end * p, upper)
        return np.clip(from_scale(stated, self._scale), *self.support)

    def truncated(self, lower: float = -math.inf, upper: float = math.inf) -> Self:
        if lower <= self.support[0] and self.support[1] <= upper:
            return self
        part = replace(self, lower=max(self.lower, lower), upper=min(self.upper, upper))
        _ = part._kept
        return part

    def with_bounds(self, lower: float, upper: float) -> Self:
        return replace(self, lower=lower, upper=upper)

    def __repr__(self) -> str:
        given = [f"{value:g}" for value in self.arguments.values()]
        for field in fields(self):
            if field.kw_only and field.default is not MISSING and (value := getattr(self, field.name)) != field.default:
                given.append(f"{field.name}={value!r}" if field.name == "on" else f"{field.name}={value:g}")
        return f"{type(self).__name__}({', '.join(given)})"
