"""Prior distributions."""

from dmc_widgets.priors.distribution import Distribution
from dmc_widgets.priors.families import Beta, Gamma, LogNormal, Normal, StudentT, Uniform, Weibull

__all__ = ["Beta", "Distribution", "Gamma", "LogNormal", "Normal", "StudentT", "Uniform", "Weibull"]
