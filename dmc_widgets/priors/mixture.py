"""Distributions made of others: weighted mixtures, and a distribution mirrored around 0."""

import math
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from dmc_widgets.numerics.arrays import Floats, Seed
from dmc_widgets.numerics.special import TINY
from dmc_widgets.priors.density import LOG_CONSTANT, LOWER, SIGN, Scale
from dmc_widgets.priors.distribution import Distribution

_BISECTIONS = 64


class Mixture(Distribution):
    """A weighted sum of distributions. The weights are equal unless given, and are rescaled to total 1.

    `lower` and `upper` truncate the sum as a whole, so a part that loses more to them counts for less.
    """

    def __init__(
        self,
        parts: Sequence[Distribution],
        weights: Sequence[float] | None = None,
        *,
        lower: float | None = None,
        upper: float | None = None,
    ) -> None:
        if not (isinstance(parts, Sequence) and parts and all(isinstance(part, Distribution) for part in parts)):
            raise TypeError(f"Mixture: parts must be a list of distributions, not {parts!r}.")
        given = np.ones(len(parts)) if weights is None else np.asarray(weights, dtype=float)
        if given.shape != (len(parts),) or not (np.isfinite(given) & (given > 0)).all():
            raise ValueError(f"Mixture: weights must be {len(parts)} numbers above 0, one a part, not {weights!r}.")
        self.parts, self.weights = tuple(parts), tuple((given / given.sum()).tolist())
        self._bound(-math.inf if lower is None else float(lower), math.inf if upper is None else float(upper))

    def _bound(self, lower: float, upper: float) -> None:
        if not lower < upper:
            raise ValueError(f"{type(self).__name__}: lower ({lower:g}) must be below upper ({upper:g}).")
        self.lower, self.upper = lower, upper
        masses = np.array(self.weights) * [part.cdf(upper) - part.cdf(lower) for part in self.parts]
        if not masses.sum() > 0:
            raise ValueError(f"{self!r} has no probability between its bounds. Move the bounds or the distribution.")
        self._kept = [part.truncated(lower, upper) for part, mass in zip(self.parts, masses, strict=True) if mass > 0]
        self._shares = masses[masses > 0] / masses.sum()

    @property
    def dominant(self) -> Distribution:
        """The part with the most probability."""
        return self._kept[self._shares.argmax()]

    @property
    def support(self) -> tuple[float, float]:
        return min(part.support[0] for part in self._kept), max(part.support[1] for part in self._kept)

    @property
    def sampling_scale(self) -> Scale:
        wanted, (lowest, highest) = {part.sampling_scale for part in self._kept}, self.support
        if Scale.PROBIT in wanted and lowest >= 0 and highest <= 1:
            return Scale.PROBIT
        return Scale.LOG if Scale.LOG in wanted and lowest >= 0 else Scale.NATURAL

    def components(self) -> Floats:
        tables = [part.components() for part in self._kept]
        for rows, share in zip(tables, self._shares, strict=True):
            rows[:, LOG_CONSTANT] += math.log(share)
        return np.concatenate(tables)

    def cdf(self, x: ArrayLike) -> Any:
        return np.minimum(sum(share * part.cdf(x) for part, share in zip(self._kept, self._shares, strict=True)), 1)

    def quantile(self, p: ArrayLike) -> Any:
        p = np.asarray(p, dtype=float)
        inside = np.where((p > 0) & (p < 1), p, 0.5)
        of_parts = np.array([part.quantile(inside) for part in self._kept])
        low, high = of_parts.min(axis=0), of_parts.max(axis=0)
        for _ in range(_BISECTIONS):
            middle = (low + high) / 2
            below = self.cdf(middle) < inside
            low, high = np.where(below, middle, low), np.where(below, high, middle)
        return np.select([p == 0, p == 1, p == inside], [*self.support, high], np.nan)[()]

    def sample(self, size: int | tuple[int, ...] = 1, seed: Seed = None) -> Floats:
        rng = np.random.default_rng(seed)
        chosen, draws = rng.choice(len(self._kept), size, p=self._shares), np.empty(size)
        for index, part in enumerate(self._kept):
            draws[chosen == index] = part.sample(int((chosen == index).sum()), rng)
        return draws

    def truncated(self, lower: float = -math.inf, upper: float = math.inf) -> Self:
        if lower <= self.support[0] and self.support[1] <= upper:
            return self
        return self.with_bounds(max(self.lower, lower), min(self.upper, upper))

    def with_bounds(self, lower: float, upper: float) -> Self:
        part = copy(self)
        part._bound(lower, upper)
        return part

    def _key(self) -> tuple[object, ...]:
        return self.parts, self.weights, self.lower, self.upper

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Mixture) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def _positional(self) -> str:
        return f"{list(self.parts)}, [{', '.join(f'{weight:g}' for weight in self.weights)}]"

    def __repr__(self) -> str:
        bounds = (f", {name}={end:g}" for name in ("lower", "upper") if math.isfinite(end := getattr(self, name)))
        return f"{type(self).__name__}({self._positional()}{''.join(bounds)})"


class Mirrored(Mixture):
    """A value whose size has this distribution, and whose sign is as likely to be negative as positive."""

    def __init__(self, size: Distribution, *, lower: float | None = None, upper: float | None = None) -> None:
        if not isinstance(size, Distribution):
            raise TypeError(f"Mirrored takes a distribution, such as Normal(2, 1, lower=0), not {size!r}.")
        super().__init__([size, _Negated(size)], lower=lower, upper=upper)

    def _positional(self) -> str:
        return repr(self.parts[0])


@dataclass(frozen=True)
class _Negated(Distribution):
    original: Distribution

    @property
    def support(self) -> tuple[float, float]:
        return -self.original.support[1], -self.original.support[0]

    @property
    def sampling_scale(self) -> Scale:
        return Scale.NATURAL

    def components(self) -> Floats:
        rows = self.original.components()
        rows[:, SIGN] *= -1
        rows[rows[:, LOWER] == 0, LOWER] = TINY  # Or 0 would belong to both halves, and have twice the density.
        return rows

    def cdf(self, x: ArrayLike) -> Any:
        return 1 - self.original.cdf(-np.asarray(x, dtype=float))

    def quantile(self, p: ArrayLike) -> Any:
        return -self.original.quantile(1 - np.asarray(p, dtype=float))

    def truncated(self, lower: float = -math.inf, upper: float = math.inf) -> Distribution:
        return _Negated(self.original.truncated(-upper, -lower))
