import pytest
from hypothesis import given
from hypothesis import strategies as st

from dmc_widgets.priors import Beta, Gamma, LogNormal, Normal, StudentT, Uniform, Weibull
from dmc_widgets.priors.matching import matching

TARGETS = [(one, "natural") for one in (Normal, StudentT, Uniform, Gamma, LogNormal, Weibull, Beta)]


@given(st.floats(0.3, 0.7), st.floats(0.001, 0.06), st.sampled_from([*TARGETS, (Normal, "log"), (Normal, "probit")]))
def test_another_family_keeps_the_place_and_the_spread(mean, sd, target):
    low, middle, high = matching(Normal(mean, sd), *target).quantile([0.16, 0.5, 0.84])
    assert middle == pytest.approx(mean, abs=0.3 * sd)
    assert (high - low) / 2 == pytest.approx(sd, rel=0.4)
