"""A distribution of another family that says much the same thing."""

import math
from typing import Literal

import numpy as np

from dmc_widgets.priors.density import Scale
from dmc_widgets.priors.distribution import Distribution, Parametric, to_scale
from dmc_widgets.priors.families import Beta, Gamma, LogNormal, Normal, StudentT, Uniform, Weibull

_LEVELS = (np.arange(40) + 0.5) / 40  # They stop short of the far tails, where a t has no mean or SD.


def matching(
    original: Distribution, family: type[Parametric], on: Literal["natural", "log", "probit"] = "natural"
) -> Parametric:
    """An untruncated member of the family with about the original's mean and SD, to three figures."""
    positive = on != "natural" or family not in (Normal, StudentT, Uniform)
    x = original.quantile(_LEVELS)
    x = x.clip(1e-3 * np.abs(x).max(), 0.999 if family is Beta or on == "probit" else None) if positive else x
    x = to_scale(x, Scale.LOG if family is LogNormal else Scale[on.upper()])
    mean, sd = float(x.mean()), float(x.std()) or 0.1 * abs(float(x[0]))
    arguments: tuple[float, ...]
    if family is Gamma:
        arguments = (mean / sd) ** 2, mean / sd**2
    elif family is Weibull:
        shape = (mean / sd) ** 1.086  # Justus's approximation.
        arguments = shape, mean / math.gamma(1 + 1 / shape)
    elif family is Beta:
        total = max(mean * (1 - mean) / sd**2 - 1, 0.5)
        arguments = mean * total, (1 - mean) * total
    elif family is Uniform:
        arguments = max(mean - 2 * sd, original.support[0]), min(mean + 2 * sd, original.support[1])
    else:
        arguments = (mean, sd * 0.8, 4) if family is StudentT else (mean, sd)
    figures = 3 + max(math.floor(math.log10(abs(mean) / sd + 1)), 0)  # A narrow prior's place needs more.
    return family(*(float(f"{value:.{figures}g}") for value in arguments), on=on)
