"""Prior distributions."""

from dmc_widgets.priors.distribution import Distribution
from dmc_widgets.priors.families import Beta, Gamma, LogNormal, Normal, StudentT, Uniform, Weibull
from dmc_widgets.priors.mixture import Mirrored, Mixture

__all__ = [
    "Beta",
    "Distribution",
    "Gamma",
    "LogNormal",
    "Mirrored",
    "Mixture",
    "Normal",
    "StudentT",
    "Uniform",
    "Weibull",
]
