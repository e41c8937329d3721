import numpy as np
import pytest
from scipy import stats

import dmc_widgets as dmc
from dmc_widgets import priors
from dmc_widgets.models.prior import JointPrior
from dmc_widgets.priors import Gamma, Mirrored, Mixture, Normal, StudentT
from dmc_widgets.priors.tran import SAMPLES

TABLE_1 = {
    "v": Normal(1.76, 1.51, lower=0),
    "a": Gamma(11.69, 8.48),
    "z": StudentT(0.5, 0.05, 1.85, lower=0, upper=1),
    "Ter": StudentT(0.44, 0.08, 1.32, lower=0),
    "sv": Normal(1.36, 0.69, lower=0),
    "sz": Normal(0.33, 0.22, lower=0, upper=1),
    "st0": StudentT(0.17, 0.04, 0.88, lower=0),
}


@pytest.fixture(scope="module")
def full(design):
    return dmc.DDM(design, include=["sv", "sz", "st0"])


@pytest.fixture(scope="module")
def estimates(real_data):
    real_data("tran2021")
    return {sample: priors.tran2021_estimates(sample) for sample in SAMPLES}


def test_the_default_is_table_1_and_needs_no_data(full, monkeypatch, tmp_path):
    monkeypatch.setenv("DMC_WIDGETS_DATA", str(tmp_path))
    assert priors.tran2021(full) == TABLE_1


def test_only_free_parameters_that_the_sample_has_are_named(design, full):
    assert set(priors.tran2021(dmc.DDM(design, fixed={"z": 0.5}, include="d"))) == {"v", "a", "Ter"}
    assert set(priors.tran2021(full, "random_dot_motion")) == {"v", "a", "Ter"}
    slope = dmc.DDM(design, derive={"v": lambda v, S: v * 2})
    assert "v" not in priors.tran2021(slope)


def test_simulated_people_have_the_published_ter_within_the_joint_limits(full):
    drawn = JointPrior(full, priors.tran2021(full)).sample(4000, seed=1)
    rng = np.random.default_rng(2)
    ter, st0 = stats.t(1.32, 0.44, 0.08).rvs(20_000, rng), stats.t(0.88, 0.17, 0.04).rvs(20_000, rng)
    possible = (st0 > 0) & (ter > st0 / 2)
    assert stats.ks_2samp(drawn["t0"] + drawn["st0"] / 2, ter[possible]).pvalue > 0.001
    assert (drawn["t0"] >= 0).all()
    assert (drawn["sz"] <= 2 * np.minimum(drawn["z"], 1 - drawn["z"])).all()
    assert (drawn["v"] > 0).all()


def test_mean_rt_is_ter_plus_the_decision_time(design):
    model = dmc.DDM(design, fixed={"st0": 0.3, "a": 1, "z": 0.5, "v": 2})
    t0 = JointPrior(model, priors.tran2021(model, "lexical_decision")).sample(2000, seed=1)["t0"].mean()
    decision = 0.5 / 2 * np.tanh(0.5 * 2)
    assert model.simulate({"t0": t0}, 10_000, seed=1)["RT"].mean() == pytest.approx(0.44 + decision, abs=0.006)


def test_drift_is_mirrored_only_where_no_response_is_correct():
    design = dmc.Design({"S": ["a", "b", "neither"]}, ["a", "b"])
    model = dmc.DDM(design, vary={"v": "S"})
    prior = priors.tran2021(model)
    assert (prior["v.a"], prior["v.neither"]) == (TABLE_1["v"], Mirrored(TABLE_1["v"]))
    drawn = JointPrior(model, prior).sample(4000, seed=1)["v.neither"]
    assert (drawn > 0).mean() == pytest.approx(0.5, abs=0.03)
    assert stats.kstest(drawn.abs(), stats.truncnorm(-1.76 / 1.51, np.inf, 1.76, 1.51).cdf).pvalue > 0.001
    tied = priors.tran2021(dmc.DDM(design, vary={"v": "S"}, tie={"v.neither": "v.a"}), bounds=True)
    assert tied["v.a"].support == (-18.51, 18.51)
    assert tied["v.a"].pdf(0.001) > 0


def test_a_t0_with_no_single_ter_keeps_its_default(design):
    model = dmc.DDM(design, vary={"st0": "S"})
    with pytest.warns(UserWarning, match="no one Ter"):
        assert "Ter" not in priors.tran2021(model)


def test_mistakes_are_named(design, full):
    with pytest.raises(ValueError, match=r"diffusion model.*not for LBA"):
        priors.tran2021(dmc.LBA(design))
    with pytest.raises(ValueError, match="Did you mean 'lexical_decision'"):
        priors.tran2021(full, "lexical")


@pytest.mark.parametrize("sample", SAMPLES)
@pytest.mark.parametrize("options", [{}, {"mixture": True, "bounds": True}])
def test_fits_converge_under_every_sample(design, sample, options):
    model = dmc.DDM(design)
    assert dmc.fit(model, model.simulate(model.defaults, 25, 1), priors.tran2021(model, sample, **options), 1).converged


@pytest.mark.parametrize("sample", SAMPLES)
@pytest.mark.parametrize("n", [10, pytest.param(250, marks=pytest.mark.slow)])
def test_the_full_model_converges_under_heavy_tails(full, sample, n):
    assert dmc.fit(full, full.simulate(full.defaults, n, 1), priors.tran2021(full, sample, mixture=True), 1).converged


def test_their_method_on_their_data_gives_table_1(estimates):
    refit = priors.review(estimates["all"], priors.tran2021_review().choices).table()
    for name, published in TABLE_1.items():
        assert refit["prior"][name].arguments == pytest.approx(published.arguments, abs=0.006)
    assert list(refit["share"].round(2)) == [0.85, 0.76, 1, 1, 0.75, 1, 1]
    assert list(refit["aic"]) == pytest.approx([6971.5, 1516.8, -916.0, -775.3, 635.7, -147.4, -698.0], abs=0.06)


def test_aic_makes_the_papers_choice_except_where_a_mixture_really_fits_better(estimates):
    found, published = priors.review(estimates["all"]), priors.tran2021_review().choices
    assert [name for name in published if found.choices[name] != published[name]] == ["v", "Ter"]
    ter = estimates["all"].query("parameter == 'Ter' and estimate > 0")["estimate"]
    mixture = found.findings["Ter"].distribution
    (bulk, tail), (in_bulk, in_tail) = mixture.parts, mixture.weights
    density = in_bulk * stats.lognorm(bulk.sdlog, scale=np.exp(bulk.meanlog)).pdf(ter)
    density += in_tail * stats.truncnorm(-tail.mean / tail.sd, np.inf, tail.mean, tail.sd).pdf(ter)
    assert 10 - 2 * np.log(density).sum() < -775.3 - 15


@pytest.mark.parametrize("sample", SAMPLES)
def test_each_samples_constants_are_its_refit(estimates, sample):
    published = priors.tran2021_review(sample)
    refit = priors.review(estimates[sample], published.choices).findings
    assert refit.keys() == published.findings.keys()
    for name, stored in published.findings.items():
        assert stored.n == refit[name].n
        assert -1e-9 < refit[name].smallest - stored.smallest < 0.001
        assert -1e-9 < stored.largest - refit[name].largest < 0.001
        found = refit[name].distribution
        if (sample, name) == ("lexical_decision", "st0"):
            first = estimates["all"].query("parameter == 'st0'")["estimate"][:83]
            found = priors.fit_candidates(first)["distribution"][stored.candidate]
        if isinstance(found, Mixture):
            assert stored.distribution.weights == pytest.approx(found.weights, abs=0.0051)
            assert stored.distribution.parts[1].arguments == pytest.approx(found.parts[1].arguments, 0.005, 0.001)
        if (sample, name) == ("random_dot_motion", "v"):  # The likelihood is a level ridge, so compare heights.
            sizes = estimates[sample].query("parameter == 'v'")["estimate"].abs()
            assert 0 < found.logpdf(sizes).sum() - stored.distribution.logpdf(sizes).sum() < 1
        else:
            assert stored.prior().arguments == pytest.approx(getattr(found, "dominant", found).arguments, 0.002, 0.006)


def test_tasks_filter_the_estimates(estimates):
    memory = priors.tran2021_estimates("all", "Recognition Memory Task")
    assert 0 < len(memory) < len(estimates["all"])
    assert "recognition memory task" not in set(estimates["all"]["task"])
    assert "CC BY" in memory.attrs["credit"]
    with pytest.raises(ValueError, match="Did you mean 'Flanker Task'"):
        priors.tran2021_estimates("all", "flanker task")
