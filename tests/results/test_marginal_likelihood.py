import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats

import dmc_widgets as dmc
from dmc_widgets.models.likelihood import Likelihood
from dmc_widgets.models.prior import JointPrior
from dmc_widgets.priors import Normal, Uniform
from dmc_widgets.results.bridge import MarginalLikelihood, bridge_sampling
from dmc_widgets.results.marginal_likelihood import log_allowed_share
from tests.results.examples import (
    PRIOR_MEAN,
    PRIOR_SD,
    SD,
    TWO_CHOICE,
    full_fit,
    normal_fit,
    simple_fit,
    unconverged_fit,
)

WORKLOADS = Path(__file__).parents[3] / "shared" / "workloads"


def test_the_estimate_and_its_error_are_calibrated_on_a_skewed_bounded_density():
    def log_density(points):
        return stats.gamma.logpdf(points, 2).sum(axis=1) + 7

    scores = []
    for seed in range(40):
        draws = np.repeat(np.random.default_rng(seed).gamma(2, size=(4, 100, 3)), 5, axis=1)  # Sticky, as chains are.
        result = bridge_sampling(draws, log_density, 2000, seed + 100)
        scores.append((float(result) - 7) / result.error)
    assert abs(np.mean(scores)) < 0.5 and 0.7 < np.std(scores) < 1.4


def test_it_matches_the_closed_form_of_a_normal_model():
    fit = normal_fit()
    logs = np.log(fit.data.RT.to_numpy())
    joint = stats.multivariate_normal(np.full(logs.size, PRIOR_MEAN), SD**2 * np.eye(logs.size) + PRIOR_SD**2)
    result = fit.log_marginal_likelihood()
    assert float(result) == pytest.approx(joint.logpdf(logs) - logs.sum(), abs=0.01)
    assert 0 < result.error < 0.01
    assert result == fit.log_marginal_likelihood() != fit.log_marginal_likelihood(seed=1)


@pytest.mark.parametrize(
    ("fixed", "prior"),
    [
        ({"a": 1.4, "v": 1, "t0": 0.3}, {"z": Uniform(0, 1), "sz": Uniform(0, 1)}),
        ({"a": 1.4, "v": 1, "z": 0.5}, {"Ter": Normal(0.25, 0.2), "st0": Normal(-1, 0.6, on="log")}),
        ({"v": 1, "t0": 0.3}, {"a": Normal(0.3, 0.4, on="log"), "z": Normal(0, 0.5, on="probit")}),
    ],
    ids=["joint limit", "Ter", "log and probit"],
)
def test_it_matches_the_likelihood_averaged_over_draws_from_the_prior(fixed, prior):
    model = dmc.DDM(TWO_CHOICE, fixed=fixed, include=[name for name in ("sz", "st0") if name in prior])
    data = model.simulate(model.defaults, 5, seed=1)
    fit = dmc.fit(model, data, prior, seed=1, progress=False)
    likelihoods = np.exp(Likelihood(model, data).totals(fit.prior.sample(40_000, seed=1).to_numpy()))
    assert float(fit.log_marginal_likelihood()) == pytest.approx(math.log(likelihoods.mean()), abs=0.05)


def test_the_share_of_the_prior_within_the_joint_limits():
    model = dmc.DDM(TWO_CHOICE, include=["sz"])
    share = log_allowed_share(JointPrior(model, {"sz": Uniform(0, 1)}))
    exact = integrate.quad(lambda z: model.descriptions["z"].prior.pdf(z) * 2 * min(z, 1 - z), 0, 1, points=[0.5])[0]
    assert abs(float(share) - math.log(exact)) < 3 * share.error < 0.03
    assert log_allowed_share(JointPrior(dmc.DDM(TWO_CHOICE))) == MarginalLikelihood(0, 0)


@pytest.mark.skipif(not WORKLOADS.is_dir(), reason="the reference workloads are not beside the checkout")
@pytest.mark.parametrize("workload", ["wiener_1000", "lba_200"])
def test_it_matches_importance_sampling_on_the_reference_workloads(workload):
    ddm = {"a": Normal(1, 1, upper=2), "v": Normal(0, 2, lower=-5, upper=5), "z": Normal(0.5, 1)}
    lba = dict.fromkeys(["A", "B", "sd_v"], Normal(1, 1)) | {"mean_v.true": Normal(2, 3), "mean_v.false": Normal(1, 3)}
    model, prior, expected = {
        "wiener_1000": (dmc.DDM(TWO_CHOICE), ddm | {"t0": Normal(0.3, 1, upper=1)}, -427.7),
        "lba_200": (dmc.LBA(TWO_CHOICE, vary={"sd_v": "M"}), lba | {"t0": Normal(0.3, 0.25, lower=0.1)}, 193.396),
    }[workload]
    fit = dmc.fit(model, pd.read_csv(WORKLOADS / f"{workload}.csv"), prior, seed=1, progress=False)
    assert float(fit.log_marginal_likelihood()) == pytest.approx(expected, abs=0.1)


def test_a_bayes_factor_is_the_ratio_of_marginal_likelihoods():
    factor = dmc.bayes_factor(simple_fit(), full_fit())
    expected = float(simple_fit().log_marginal_likelihood()) - float(full_fit().log_marginal_likelihood())
    assert factor.log == pytest.approx(expected, abs=0.02) and float(factor) == math.exp(factor.log)
    assert "for the second model" in repr(factor)


def test_marginal_likelihoods_add():
    assert sum([MarginalLikelihood(1, 3), MarginalLikelihood(2, 4, False)]) == MarginalLikelihood(3, 5, False)


def test_one_from_an_unconverged_fit_says_so():
    with pytest.warns(dmc.ConvergenceWarning):
        assert "Not converged" in repr(unconverged_fit().log_marginal_likelihood())
