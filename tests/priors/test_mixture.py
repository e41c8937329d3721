import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

import dmc_widgets as dmc
from dmc_widgets.priors import Gamma, Mirrored, Mixture, Normal, StudentT

X = np.linspace(-6, 6, 49)


def test_a_mixture_is_the_weighted_sum_of_its_parts():
    mixture = Mixture([Normal(0, 1), Gamma(3, 2)], [3, 1])
    normal, gamma = stats.norm(), stats.gamma(3, scale=0.5)
    np.testing.assert_allclose(mixture.pdf(X), 0.75 * normal.pdf(X) + 0.25 * gamma.pdf(X))
    np.testing.assert_allclose(mixture.cdf(X), 0.75 * normal.cdf(X) + 0.25 * gamma.cdf(X))
    assert mixture.dominant == Normal(0, 1)


def test_truncation_cuts_the_sum_and_not_each_part():
    whole = Mixture([Normal(-1, 1), Normal(2, 0.5), Normal(-3, 1, upper=-1)])
    expected = np.where(X >= 0, whole.pdf(X) / (1 - whole.cdf(0)), 0)
    np.testing.assert_allclose(whole.truncated(0).pdf(X), expected)
    assert whole.truncated(0) == Mixture(whole.parts, lower=0)


def test_mirroring_halves_the_density_on_each_side_and_at_zero():
    size = stats.truncnorm(-1.76 / 1.51, np.inf, 1.76, 1.51)
    mirrored = Mirrored(Normal(1.76, 1.51, lower=0))
    np.testing.assert_allclose(mirrored.pdf(X), size.pdf(abs(X)) / 2)
    np.testing.assert_allclose(mirrored.cdf(X), 0.5 + np.sign(X) * size.cdf(abs(X)) / 2, atol=1e-12)
    assert list(mirrored.quantile([0, 1])) == [-np.inf, np.inf]


@given(st.floats(0.05, 0.95), st.floats(-4, 0.5), st.floats(1, 8), st.booleans())
def test_density_cdf_quantiles_and_draws_agree(weight, lower, upper, mirror):
    mixture = Mixture([StudentT(0.4, 0.3, 0.9, lower=0), Gamma(4, 2)], [weight, 1 - weight])
    prior = (Mirrored(mixture) if mirror else mixture).truncated(lower, upper)
    p = np.array([0.01, 0.3, 0.77, 0.999])
    np.testing.assert_allclose(prior.cdf(prior.quantile(p)), p, atol=1e-9)
    x = np.linspace(prior.support[0], prior.quantile(0.77), 4001)
    assert integrate.trapezoid(prior.pdf(x), x) == pytest.approx(0.77, abs=1e-4)
    assert stats.kstest(prior.sample(2000, seed=1), prior.cdf).pvalue > 1e-4


def test_repr_builds_it_again():
    prior = Mirrored(Mixture([Normal(2, 1, lower=0), Gamma(2, 1)], [0.75, 0.25]), upper=5)
    assert eval(repr(prior), vars(dmc.priors).copy()) == prior


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Mixture(Normal(0, 1)), "list of distributions"),
        (lambda: Mixture([Normal(0, 1)], [1, 2]), "1 numbers above 0"),
        (lambda: Mixture([Normal(0, 1), Normal(1, 1)], [1, -1]), "above 0"),
        (lambda: Mixture([Gamma(1, 1)], upper=-1), "no probability"),
        (lambda: Mirrored(2), "takes a distribution"),
    ],
)
def test_mistakes_are_named(make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make()
