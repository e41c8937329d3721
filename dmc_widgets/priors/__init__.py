"""Prior distributions, and priors from the literature."""

from dmc_widgets.priors.candidates import fit_candidates
from dmc_widgets.priors.distribution import Distribution
from dmc_widgets.priors.families import Beta, Gamma, LogNormal, Normal, StudentT, Uniform, Weibull
from dmc_widgets.priors.literature import Review, review, standing
from dmc_widgets.priors.mixture import Mirrored, Mixture
from dmc_widgets.priors.rescaling import rescale
from dmc_widgets.priors.tran import tran2021, tran2021_estimates, tran2021_review

__all__ = [
    "Beta",
    "Distribution",
    "Gamma",
    "LogNormal",
    "Mirrored",
    "Mixture",
    "Normal",
    "Review",
    "StudentT",
    "Uniform",
    "Weibull",
    "fit_candidates",
    "rescale",
    "review",
    "standing",
    "tran2021",
    "tran2021_estimates",
    "tran2021_review",
]
