from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import dmc_widgets as dmc
from dmc_widgets.fitting.groups import hierarchy_for
from dmc_widgets.results.people import People
from dmc_widgets.results.plausible_values import population_correlations
from tests.results import group_examples as examples


@pytest.fixture(scope="module")
def group():
    fit = examples.group()
    number = fit.data.subject.astype(int)
    return replace(fit, data=fit.data.assign(age=number**2, side=np.where(number <= 2, "left", "right")))


@pytest.fixture(scope="module")
def separate():
    return dmc.fit_each(examples.MODEL, examples.data().iloc[::-1], seed=1, progress=False)


def test_a_check_averages_over_people(group):
    table = group.predictive(40).proportions(by="F")
    accuracy = (group.data.S.str[1] == group.data.R.str[1]).groupby(group.data.F).mean()
    assert table.observed["hard", "correct"] == pytest.approx(accuracy["hard"])
    own = group.people["1"].predictive(40).proportions(by="F")
    assert (table.upper - table.lower).mean() < 0.7 * (own.upper - own.lower).mean()


def test_contrasts_within_and_between(group, separate):
    effects = (group.values[..., 1] - group.values[..., 2]).reshape(-1, 6)
    within = group.people.contrast("v.easy", "v.hard")
    assert within.draws.to_numpy() == pytest.approx(effects.mean(axis=1))
    population = group.contrast("v.easy_location", "v.hard_location")
    assert population.lower < within.lower < within.upper < population.upper
    between = group.people.contrast("v.easy", "v.hard", between=("side", "left", "right"))
    assert between.draws.to_numpy() == pytest.approx(effects[:, :2].mean(axis=1) - effects[:, 2:].mean(axis=1))
    expected = np.mean([fit.draws["a"].mean() for fit in separate.values()])
    assert People(separate).contrast("a").draws.mean() == pytest.approx(expected, abs=0.005)
    with pytest.raises(ValueError, match="Nobody has side 'up'"):
        group.people.contrast("a", between=("side", "up", "left"))


def test_criteria_are_summed_and_matched_by_trial(group, separate):
    table = dmc.compare({"hierarchy": group, "separate": separate}, draws=200)
    assert table.WAIC["separate"] == pytest.approx(sum(fit.criteria(200).values["WAIC"] for fit in separate.values()))
    assert table.p_DIC["hierarchy"] < table.p_DIC["separate"]
    assert table.WAIC_difference_se.max() < table.WAIC_se.min() / 5  # Though the rows are in opposite orders.
    swapped = dict(separate) | {"1": separate["2"], "2": separate["1"]}
    for other, fault in [(swapped, "'subject' differ"), ({"1": separate["1"]}, "720 and 120 trials")]:
        with pytest.raises(ValueError, match=fault):
            dmc.compare({"hierarchy": group, "other": other})


def test_a_bayes_factor_for_pooling(group, separate):
    factor = dmc.bayes_factor(group, separate, evaluations=2000)
    assert factor.log > 4 * factor.error  # These people really are alike.


def test_a_sample_correlation_is_pearsons_at_each_draw(group):
    found = group.correlate("a", "age")
    expected = stats.pearsonr(group.values[..., 0].reshape(-1, 6), np.arange(1, 7)[None] ** 2, axis=1).statistic
    assert found.sample.draws.to_numpy() == pytest.approx(expected)
    assert found.summary().sd["population"] > found.summary().sd["sample"]
    scores = pd.Series({6: 36, 5: 25, 4: 16, 3: 9, 2: 4, 1: np.nan})
    assert group.correlate("a", scores).people == 5
    for covariate, fault in [(scores[1:], "no entry for subject '6'"), ("RT", "varies"), (0 * scores, "all the same")]:
        with pytest.raises(ValueError, match=fault):
            group.correlate("a", covariate)
    with pytest.raises(ValueError, match="same value"):
        group.correlate("z", "age")


@pytest.mark.parametrize("people", [4, 30])
def test_population_correlations_follow_the_posterior(people):
    """Given a sample correlation, a posterior draw is distributed as the true correlation that produced it."""
    rng = np.random.default_rng(0)
    rho, (x, noise) = rng.uniform(-1, 1, (20_000, 1)), rng.standard_normal((2, 20_000, people))
    r = stats.pearsonr(x, rho * x + np.sqrt(1 - rho**2) * noise, axis=1).statistic
    drawn = population_correlations(r, people, 1)
    for chosen in (r > 0.8, abs(r) < 0.3):
        assert stats.ks_2samp(drawn[chosen], rho[chosen, 0]).pvalue > 0.01


def test_posteriors_become_the_next_priors(group):
    levels = [0.1, 0.5, 0.9]
    following = hierarchy_for(group.model, group.data, group.to_prior())
    assert following.prior.scales == group.hierarchy.prior.scales
    for name, hyper in following.hypers.items():
        assert hyper.prior.cdf(group.draws[name].quantile(levels).to_numpy()) == pytest.approx(levels, abs=0.04)
    pooled, wide = group.people.to_prior(), group.people.to_prior(widen=2)
    assert pooled["v.easy"].cdf(np.quantile(group.values[..., 1], levels)) == pytest.approx(levels, abs=0.05)
    widths = [np.ptp(prior["v.easy"].quantile(levels)) for prior in (pooled, wide)]
    assert widths[1] / widths[0] == pytest.approx(2, rel=0.1)


def test_whatever_comes_of_an_unconverged_group_says_so():
    group = examples.unconverged()
    with pytest.warns(dmc.ConvergenceWarning):
        made = [group.predictive(20), group.people.contrast("a"), group.correlate("a", {k: k for k in range(1, 7)})]
    assert all("not converged" in repr(one) for one in made)
