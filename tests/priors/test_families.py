"""The families against SciPy, with and without truncation and a change of scale."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

from dmc_widgets import priors

PAIRS = [
    (priors.Normal(0.4, 1.3), stats.norm(0.4, 1.3)),
    (priors.StudentT(0.44, 0.08, 1.32), stats.t(1.32, 0.44, 0.08)),
    (priors.Gamma(11.69, 8.48), stats.gamma(11.69, scale=1 / 8.48)),
    (priors.Gamma(0.5, 2), stats.gamma(0.5, scale=0.5)),
    (priors.LogNormal(0.32, 0.5), stats.lognorm(0.5, scale=np.exp(0.32))),
    (priors.Beta(2, 0.7), stats.beta(2, 0.7)),
    (priors.Uniform(-1, 3), stats.uniform(-1, 4)),
    (priors.Weibull(5.12, 0.44), stats.weibull_min(5.12, scale=0.44)),
]
each_family = pytest.mark.parametrize(("ours", "theirs"), PAIRS, ids=[repr(ours) for ours, _ in PAIRS])


@each_family
def test_whole_family(ours, theirs):
    x = np.linspace(-2.01, 4, 40)
    np.testing.assert_allclose(ours.logpdf(x), theirs.logpdf(x))
    np.testing.assert_allclose(ours.cdf(x), theirs.cdf(x), atol=1e-14)
    assert stats.ks_1samp(ours.sample(5000, seed=1), theirs.cdf).pvalue > 0.001
    assert eval(repr(ours), vars(priors)) == ours


@each_family
@given(start=st.floats(0.001, 0.9), share=st.floats(0.05, 0.99), p=st.floats(0.01, 0.99))
def test_truncation(ours, theirs, start, share, p):
    mass = share * (1 - start)
    lower, x, upper = theirs.ppf([start, start + p * mass, start + mass])
    cut = replace(ours, lower=lower, upper=upper)
    assert cut.logpdf(x) == pytest.approx(theirs.logpdf(x) - np.log(mass), abs=1e-7)
    assert (cut.cdf(x), cut.quantile(p)) == pytest.approx((p, x), abs=1e-7)
    assert cut.logpdf([lower - 1e-3, upper + 1e-3]).tolist() == [-np.inf] * 2


def test_truncation_far_out_in_a_tail():
    ours, theirs = priors.Normal(-207.1, 25.88, lower=0), stats.truncnorm(207.1 / 25.88, np.inf, -207.1, 25.88)
    assert ours.logpdf(2.0) == pytest.approx(theirs.logpdf(2.0))
    assert ours.quantile(0.5) == pytest.approx(theirs.median())


@pytest.mark.parametrize(
    "prior",
    [
        priors.Normal(-1, 0.7, on="log", upper=2),
        priors.StudentT(-1.5, 0.5, 5, on="probit", lower=0.001),
        priors.Uniform(0.01, 5, on="log"),
        priors.Gamma(2, 3, on="probit"),
    ],
    ids=repr,
)
def test_another_scale_gives_a_density_on_the_natural_one(prior):
    low, high = prior.quantile([0.05, 0.85])
    assert integrate.quad(prior.pdf, low, high)[0] == pytest.approx(0.8)


def test_known_distributions_on_other_scales():
    x = np.array([1e-12, 0.02, 0.5, 0.97])
    np.testing.assert_allclose(priors.Normal(0, 1, on="probit").logpdf(x), 0, atol=1e-9)
    np.testing.assert_allclose(priors.Normal(0.3, 2, on="log").logpdf(x), priors.LogNormal(0.3, 2).logpdf(x))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: priors.Normal(0, -1), "sd must be above 0"),
        (lambda: priors.Normal("0", 1), "mean must be a finite number"),
        (lambda: priors.Uniform(2, 1), "must be below upper"),
        (lambda: priors.Uniform(0, 1, on="log"), "infinite end"),
        (lambda: priors.Normal(0, 1, on="logit"), "'log' or 'probit'"),
        (lambda: priors.Normal(0, 1, on="log", upper=-1), "no probability"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake()
