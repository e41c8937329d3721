import math
import threading
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import scipy.stats

import dmc_widgets as dmc
from dmc_widgets.studies import design_planning

# With one response, and t0 and sdlog fixed, log RT is normal with a known SD.
SD, EFFECT, SPREAD = 0.5, 0.2, 0.15
PRIOR_SD = 0.3  # Tight enough that a plan which counted the prior as evidence would be far out.


def normal_model(levels=("a", "b")):
    design = dmc.Design({"S": ["go"], "F": levels}, ["go"])
    return dmc.LNR(design, vary={"meanlog": "F"}, fixed={"t0": 0.2, "sdlog": SD})


MODEL, THETA, PAIR = normal_model(), {"meanlog.a": EFFECT / 2, "meanlog.b": -EFFECT / 2}, ("meanlog.a", "meanlog.b")
PRIOR = {"meanlog": dmc.priors.Normal(0, PRIOR_SD)}


def quick_plan(**options):
    return dmc.plan_design(MODEL, THETA, PAIR, **{"n": 10, "replications": 4, "seed": 1, "progress": False} | options)


def exact_power(n, people):
    sd, edge = math.sqrt(SPREAD**2 + 2 * SD**2 / n), scipy.stats.t.ppf(0.975, people - 1)
    shifted = scipy.stats.nct(people - 1, EFFECT / sd * math.sqrt(people))
    return shifted.sf(edge) + shifted.cdf(-edge)


@pytest.fixture(scope="module")
def plan():
    return quick_plan(n=[10, 80], participants=[1, 12, 30], spread=SPREAD, replications=50, prior=PRIOR)


def test_noise_is_the_normal_models_with_the_prior_taken_out(plan):
    for n, row in plan.fits.iterrows():
        assert row.noise == pytest.approx(SD * math.sqrt(2 / n), rel=0.02)
        assert 0 < row.noise_se < 0.01 * row.noise


@pytest.mark.parametrize("n", [10, 80])
def test_one_participant_has_the_conjugate_posteriors_power_and_width(plan, n):
    variance = 1 / (n / SD**2 + 1 / PRIOR_SD**2)
    half, shrinkage = 1.96 * math.sqrt(2 * variance), variance * n / SD**2
    means = scipy.stats.norm(shrinkage * EFFECT, shrinkage * SD * math.sqrt(2 / n))
    row = plan.table().loc[n, 1]
    assert row.width == pytest.approx(2 * half, rel=0.02)
    assert row.power == pytest.approx(means.sf(half) + means.cdf(-half), abs=3 * row.power_se)
    assert (row.conditions, row.trials, row.replications) == (2, 2 * n, 50)


@pytest.mark.parametrize(("n", "people"), [(10, 12), (10, 30), (80, 12)])
def test_a_group_has_the_power_and_width_of_whole_simulated_experiments(plan, n, people):
    rng = np.random.default_rng(1)
    estimates = rng.normal(EFFECT, SPREAD, (40_000, people)) + rng.normal(0, SD * math.sqrt(2 / n), (40_000, people))
    low, high = scipy.stats.ttest_1samp(estimates, 0, axis=1).confidence_interval()
    row = plan.table().loc[n, people]
    assert row.power == pytest.approx(((low > 0) | (high < 0)).mean(), abs=0.015)
    assert row.width == pytest.approx((high - low).mean(), rel=0.02)


def test_the_numbers_needed_are_the_closed_forms(plan):
    people, trials = plan.participants_needed(0.8)["participants"], plan.trials_needed(0.8)["n"]
    for n in 10, 80:
        assert people[n] == pytest.approx(next(k for k in range(2, 99) if exact_power(n, k) >= 0.8), abs=1)
    assert trials[12] == pytest.approx(next(n for n in range(10, 81) if exact_power(n, 12) >= 0.8), abs=1)
    assert trials[30] == 10 and plan.trials_needed(0.99)["n"][12] == math.inf
    fewest = int(plan.participants_needed(None, width=0.1)["participants"][80])
    assert plan.table([fewest]).width[80, fewest] <= 0.1 < plan.table([fewest - 1]).width[80, fewest - 1]
    assert (plan.participants_needed(width=1e-5)["participants"] == math.inf).all()


def test_the_monte_carlo_error_is_the_scatter_of_repeated_plans(plan):
    rng, results = np.random.default_rng(1), []
    for _ in range(80):
        rows = plan.estimates.query("n == 10").assign(sd=0.2 * rng.lognormal(0, 0.2, 50))
        results.append(replace(plan, estimates=rows).table([12]).iloc[0])
    results = pd.DataFrame(results)
    for name in "power", "width":
        assert results[f"{name}_se"].mean() == pytest.approx(results[name].std(), rel=0.2)


def test_troubled_replications_are_counted_and_detect_nothing(plan):
    rows = plan.estimates.query("n == 80").assign(
        lower=0.1, status=["failed"] * 5 + ["not converged"] * 20 + ["converged"] * 25
    )
    rows.loc[rows.status == "failed", ["median", "lower", "upper", "sd"]] = np.nan
    troubled = replace(plan, estimates=rows)
    assert troubled.table().loc[(80, 1), ["failed", "not_converged", "power"]].tolist() == [5, 20, 0.5]
    assert "20 did not converge and 5 failed" in repr(troubled)
    nothing = replace(plan, estimates=rows[rows.status == "failed"])
    assert nothing.table([12]).power.isna().all() and nothing.trouble


def test_bias_and_uninformative_data_are_pointed_out(plan):
    assert "biased" in " ".join(replace(plan, estimates=plan.estimates.assign(median=0.0)).cautions)
    blind = replace(plan, estimates=plan.estimates.assign(sd=1.0))
    assert "little more" in " ".join(blind.cautions)
    assert blind.table([12]).power.tolist() == pytest.approx([0.05, 0.05])


def test_designs_with_different_conditions_are_compared():
    four, weights = (
        normal_model(list("abcd")),
        {"meanlog.a": 0.5, "meanlog.b": -0.5, "meanlog.c": 0.5, "meanlog.d": -0.5},
    )
    thetas = {"two": THETA, "four": {name: weight * EFFECT for name, weight in weights.items()}}
    plans = dmc.plan_design(
        {"two": MODEL, "four": four},
        thetas,
        {"two": PAIR, "four": weights},
        40,
        1,
        replications=4,
        seed=1,
        progress=False,
    )
    table = plans.table().droplevel(["n", "participants"])
    assert table.trials.to_dict() == {"two": 80, "four": 160}
    assert table.width["two"] / table.width["four"] == pytest.approx(math.sqrt(2), rel=0.06)


def test_a_point_does_not_depend_on_the_others():
    assert quick_plan().table().equals(quick_plan(n=[5, 10]).table().loc[[10]])


def test_stopping_before_any_fit_gives_empty_tables():
    (stop := threading.Event()).set()
    stopped = quick_plan(stop=stop)
    assert stopped.table().empty and stopped.participants_needed().empty and repr(stopped)


def test_a_long_run_says_so_first(monkeypatch):
    monkeypatch.setattr(design_planning.Planning, "seconds_left", lambda _: 3 * 3600)
    with pytest.warns(UserWarning, match="about 3 hours"):
        quick_plan(progress=True)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"effect": "meanlog"}, "not one free parameter"),
        ({"effect": ("meanlog.a", "meanlog.a")}, "minus itself"),
        ({"effect": {"meanlog.a": 0}}, "not all 0"),
        ({"n": []}, "whole number"),
        ({"participants": [0]}, "whole number"),
        ({"spread": -1}, "SD between people"),
        ({"replications": 1}, "2 or more"),
    ],
)
def test_bad_requests_are_refused(arguments, words):
    with pytest.raises(ValueError, match=words):
        dmc.plan_design(MODEL, THETA, **{"effect": PAIR} | arguments)
