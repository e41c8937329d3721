"""The description of a parameter, and the parameters that several models share."""

import math
from collections.abc import Collection, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from typing import NamedTuple

from dmc_widgets.numerics.tape import Value
from dmc_widgets.priors import Distribution, Normal


class Limit(NamedTuple):
    """A condition on parameter values, and the sentence that states it."""

    holds: Value
    rule: str


@dataclass(frozen=True)
class Parameter:
    """All that the samplers, studies and widgets know of a parameter.

    Args:
        meaning: What it is, in a few plain words.
        prior: Its default prior, which is truncated to the bounds.
        default: A typical value, where a slider starts.
        slider: The range of its slider.
        lower, upper: The values that it can take.
        open: Whether the bounds themselves are excluded.
        off: For an optional parameter, its value when it is not included.
        per_accumulator: Whether the accumulators of one trial can differ in it.
        mismatch: The default value and prior for an accumulator that does not match the stimulus, if they differ.
    """

    meaning: str
    _: KW_ONLY
    prior: Distribution
    default: float
    slider: tuple[float, float]
    symbol: str = ""
    unit: str = ""
    lower: float = -math.inf
    upper: float = math.inf
    open: bool = False
    off: float | None = None
    per_accumulator: bool = True
    mismatch: tuple[float, Distribution] | None = None

    @classmethod
    def from_prior(cls, name: str, prior: Distribution) -> Parameter:
        """A description that takes its bounds, default and slider range from a prior."""
        low, middle, high = (float(f"{value:.3g}") for value in prior.quantile([0.02, 0.5, 0.98]))
        lower, upper = prior.support
        slider = max(low, lower), min(high, upper)
        return cls(name, prior=prior, default=middle, slider=slider, symbol=name, lower=lower, upper=upper)

    def for_mismatch(self) -> Parameter:
        if self.mismatch is None:
            return self
        return replace(self, default=self.mismatch[0], prior=self.mismatch[1], mismatch=None)

    def limit(self, name: str, value: Value) -> Limit:
        """That a value is finite and within the bounds."""
        above = value > self.lower if self.open or self.lower == -math.inf else value >= self.lower
        below = value < self.upper if self.open or self.upper == math.inf else value <= self.upper
        words = ("above", "below") if self.open else ("at least", "at most")
        sides = [
            f"{word} {end:g}" for word, end in zip(words, (self.lower, self.upper), strict=True) if abs(end) < math.inf
        ]
        return Limit(above & below, f"{name} ({self.meaning}) must be {' and '.join(sides) or 'a finite number'}")


def described(parameters: Mapping[str, Parameter | Distribution], taken: Collection[str]) -> dict[str, Parameter]:
    """A user's new parameters, each given by its description or just by its prior."""
    for name, given in parameters.items():
        if name in taken or not name.isidentifier():
            raise ValueError(f"{name!r} cannot name a new parameter: it needs a Python name that is not in use.")
        if not isinstance(given, Parameter | Distribution):
            raise TypeError(f"parameters[{name!r}] must be a prior, such as priors.Normal(0, 1), not {given!r}.")
    return {
        name: given if isinstance(given, Parameter) else Parameter.from_prior(name, given)
        for name, given in parameters.items()
    }


def probability(meaning: str, symbol: str) -> Parameter:
    """An optional chance of something rare. The prior puts 95% between 0.05% and 60%."""
    return Parameter(
        meaning,
        symbol=symbol,
        prior=Normal(-1.5, 0.9, on="probit"),
        default=0.03,
        slider=(0, 0.5),
        lower=0,
        upper=1,
        off=0,
        per_accumulator=False,
    )


T0 = Parameter(
    "shortest non-decision time", symbol="t₀", unit="s", prior=Normal(0.3, 0.25), default=0.2, slider=(0, 0.6), lower=0
)
ST0 = Parameter(
    "range of non-decision time",
    symbol="sₜ",
    unit="s",
    prior=Normal(0.1, 0.2),
    default=0.1,
    slider=(0, 0.4),
    lower=0,
    off=0,
    per_accumulator=False,
)
GO_FAILURE = probability("chance of failing to start", "gf")
LAPSE = probability("chance of a random response", "lapse")
