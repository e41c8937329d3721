from dataclasses import replace

import arviz as az
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

import dmc_widgets as dmc
from dmc_widgets.results import pointwise, psis
from dmc_widgets.results.criteria import NAMES, Criteria, criteria_table
from tests.results.examples import SD, full_fit, normal_fit, normal_posterior, simple_fit, unconverged_fit


def test_criteria_match_the_closed_forms_of_a_normal_model():
    fit = normal_fit()
    logs = np.log(fit.data.RT.to_numpy())
    mean, sd = normal_posterior(logs)

    def deviance(x, centre, spread):
        return -2 * (stats.norm.logpdf(x, centre, spread) - x)

    mean_deviance = deviance(logs, mean, SD).sum() + logs.size * sd**2 / SD**2
    p_dic = mean_deviance - deviance(logs, logs.mean(), SD).sum()  # The best draw beats the posterior mean.
    p_waic = (((logs - mean) ** 2 * sd**2 + sd**4 / 2) / SD**4).sum()
    without = np.array([normal_posterior(np.delete(logs, i)) for i in range(logs.size)])
    expected = {
        "DIC": mean_deviance + p_dic,
        "BPIC": mean_deviance + 2 * p_dic,
        "WAIC": deviance(logs, mean, np.hypot(SD, sd)).sum() + 2 * p_waic,
        "LOOIC": deviance(logs, without[:, 0], np.hypot(SD, without[:, 1])).sum(),
        "p_DIC": p_dic,
        "p_WAIC": p_waic,
    }
    row = dmc.compare({"only": fit}, draws=20_000).loc["only"]
    assert row[list(expected)].to_dict() == pytest.approx(expected, abs=0.12)


@pytest.mark.parametrize(("at_mean", "expected"), [(9.0, 3.0), (11.0, 2.0), (np.nan, 2.0), (np.inf, 2.0)])
def test_the_effective_count_uses_the_best_deviance_seen(at_mean, expected):
    block = np.random.default_rng(1).normal(size=(3, 100))
    assert Criteria.from_draws(np.array([10.0, 14.0]), at_mean, [block]).p_dic == expected


@pytest.mark.filterwarnings("ignore:Estimated shape parameter")
def test_loo_and_waic_match_arviz():
    fit = full_fit()
    tree, criteria = fit.to_arviz(log_likelihood=True), fit.criteria()
    logs = tree["log_likelihood"]["RT"].to_numpy().reshape(-1, len(fit.data))
    loo = az.loo(tree, pointwise=True, reff=min(fit.diagnostics.ess.mean() / len(logs), 1))
    assert criteria.trials["LOOIC"].to_numpy() == pytest.approx(-2 * loo.elpd_i.to_numpy(), abs=1e-8)
    assert criteria.trials["pareto_k"].to_numpy() == pytest.approx(loo.pareto_k.to_numpy(), abs=1e-8)
    row = dmc.compare({"full": fit}).loc["full"]
    assert [row["LOOIC_se"], row["p_LOO"]] == pytest.approx([2 * loo.se, loo.p])
    fitted = special.logsumexp(logs, axis=0, b=1 / len(logs))
    assert row["WAIC"] == pytest.approx(-2 * (fitted - logs.var(axis=0, ddof=1)).sum())


@pytest.mark.parametrize("k", [0.2, 0.6, 1.0])
def test_pareto_k_recovers_the_tail_of_the_ratios(k):
    ratios = stats.pareto(1 / k).rvs((40, 4000), random_state=1)
    assert psis.leave_one_out(-np.log(ratios))[1].mean() == pytest.approx(k, abs=0.06)


def test_a_trial_that_no_parameter_bears_on_is_reliable():
    density, k = psis.leave_one_out(np.full((1, 400), -2.0))
    assert density == pytest.approx([-2.0]) and k[0] < 0


def test_heavy_tails_are_flagged():
    block = -np.log(stats.pareto([[10], [0.7]]).rvs((2, 2000), random_state=1))
    table = criteria_table({"model": Criteria.from_draws(np.ones(2), 0.0, [block])})
    assert table.loc["model", "warning"] == "high Pareto k in 1 trial"
    assert "high Pareto k" in repr(table) and "high Pareto k" in table._repr_html_()


@given(st.integers(0, 1000), st.integers(1, 7))
def test_criteria_add_over_participants(seed, cut):
    block = np.random.default_rng(seed).normal(-1, 0.2, (8, 200))
    parts = [Criteria.from_draws(-2 * one.sum(axis=0), np.nan, [one]) for one in (block[:cut], block[cut:])]
    whole, total = Criteria.from_draws(-2 * block.sum(axis=0), np.nan, [block]), Criteria.total(parts)
    assert total.values == pytest.approx({name: sum(part.values[name] for part in parts) for name in NAMES})
    assert total.values["LOOIC"] == pytest.approx(whole.values["LOOIC"])


def test_blocks_do_not_change_the_answer(monkeypatch):
    whole = full_fit().criteria(400)
    monkeypatch.setattr(pointwise, "_BLOCK_SIZE", 400 * 70)
    pd.testing.assert_frame_equal(full_fit().criteria(400).trials, whole.trials)


def test_the_model_that_made_the_data_wins_across_designs():
    table = dmc.compare({"simple": simple_fit(), "full": full_fit()})
    assert table.index.tolist() == ["simple", "full"] and tuple(table.columns[:4]) == NAMES
    assert table.loc["full", [f"{name}_weight" for name in NAMES]].tolist() == pytest.approx([1] * 4)
    assert table["p_DIC"].tolist() == pytest.approx([4, 5], abs=0.5)
    gaps = simple_fit().criteria().trials["WAIC"] - full_fit().criteria().trials["WAIC"]
    assert table["WAIC_difference_se"].tolist() == pytest.approx([np.sqrt(gaps.size * gaps.var()), 0])


def test_the_order_of_rows_does_not_matter():
    shuffled = replace(simple_fit(), data=simple_fit().data.sample(frac=1, random_state=1))
    tables = [dmc.compare({"full": full_fit(), "simple": fit}, 400) for fit in (simple_fit(), shuffled)]
    pd.testing.assert_frame_equal(*tables)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data.iloc[1:], "400 and 399 trials"),
        (lambda data: data.assign(RT=data.RT + 0.001 * (data.index == 7)), "'RT' differ"),
        (lambda data: data.assign(R=data.R.mask(data.index < 20, "r2")), "'R' differ"),
        (lambda data: data.assign(S=data.S.mask(data.index < 20, "s2")), "'S' differ"),
    ],
)
def test_different_data_are_refused(change, message):
    other = replace(full_fit(), data=change(full_fit().data))
    with pytest.raises(ValueError, match=f"different data.*{message}"):
        dmc.compare({"one": full_fit(), "other": other})
    with pytest.raises(ValueError, match="different data"):
        dmc.bayes_factor(full_fit(), other)


def test_fits_need_names():
    with pytest.raises(TypeError, match="Give each fit a name"):
        dmc.compare([full_fit()])


def test_an_unconverged_fit_is_flagged():
    with pytest.warns(dmc.ConvergenceWarning):
        table = dmc.compare({"short": unconverged_fit(), "full": full_fit()})
    assert table["converged"].tolist() == [False, True] and "NOT CONVERGED" in repr(table)
