import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import dmc_widgets as dmc
from dmc_widgets import priors

OURS = pd.DataFrame([{"v": 2, "a": 1.2, "z": 0.4, "Ter": 0.35, "sv": 0.9, "sz": 0.2, "st0": 0.1, "lab": "x"}])


def test_ratcliffs_convention_is_rescaled():
    theirs = {"v": 0.2, "a": 0.12, "z": 0.048, "Ter": 350, "sv": 0.09, "sz": 0.024, "st0": 100, "lab": "x"}
    for units in ({"non_decision_time": "ms"}, {"time": "auto"}):
        found = priors.rescale(pd.DataFrame([theirs]), noise=0.1, start="absolute", **units)
        pd.testing.assert_frame_equal(found, OURS, check_dtype=False)


@given(st.floats(0.05, 2), st.floats(0.1, 2), st.floats(0.5, 3), st.sampled_from([1, 1000]))
def test_rescaling_keeps_accuracy_and_decision_time(noise, a, v, per_second):
    row = priors.rescale(pd.DataFrame({"a": [a], "v": [v]}), noise=noise, time="s" if per_second == 1 else "ms").iloc[0]
    assert row.a * row.v == pytest.approx(a * v / noise**2)  # The log odds of a correct response.
    assert row.a / row.v == pytest.approx(a / v / per_second)


def test_each_row_can_have_its_own_convention():
    table = pd.DataFrame({"a": [0.12, 1.2 * 1000**0.5], "v": [0.2, 2 / 1000**0.5], "s": [0.1, 1]}, index=[7, 7])
    found = priors.rescale(table, noise=table["s"], time="auto")
    np.testing.assert_allclose(found[["a", "v"]], [[1.2, 2], [1.2, 2]])


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"Ter": [350]}, {}, "milliseconds"),
        ({"z": [1.3]}, {}, "absolute"),
        ({"z": [0.3]}, {"start": "absolute"}, "needs the a"),
        ({"a": ["1,2"]}, {}, "must hold numbers"),
        ({"a": [-1]}, {}, "cannot be negative"),
        ({"a": [1]}, {"noise": 0}, "above 0"),
        ({"a": [1]}, {"time": "min"}, "one of 's'"),
        ({"a": [1]}, {"time": "auto"}, "needs a and v"),
        ({"drift": [1]}, {}, "none of the columns"),
    ],
)
def test_a_table_that_cannot_be_right_is_refused(columns, options, message):
    with pytest.raises(ValueError, match=message):
        priors.rescale(pd.DataFrame(columns), **options)


def test_single_candidates_are_scipys_maximum_likelihood_fits():
    x = stats.gamma(4, scale=0.3).rvs(400, random_state=1)
    table = priors.fit_candidates(x)
    for name, family in {"gamma": stats.gamma, "lognormal": stats.lognorm, "Weibull": stats.weibull_min}.items():
        assert table["aic"][name] == pytest.approx(4 - 2 * family.logpdf(x, *family.fit(x, floc=0)).sum(), abs=1e-3)
    assert table.index[0] == "gamma"
    relative = np.exp((table["aic"].min() - table["aic"]) / 2)
    np.testing.assert_allclose(table["weight"], relative / relative.sum())


def test_a_known_mixture_is_recovered():
    rng = np.random.default_rng(1)
    x = np.concatenate([rng.normal(1, 0.15, 3000), rng.lognormal(0.8, 0.6, 1000)])
    best = priors.fit_candidates(x).iloc[0]
    assert best.name == "normal + lognormal"
    assert best["distribution"].weights[0] == pytest.approx(0.75, abs=0.03)
    assert best["distribution"].dominant.arguments == pytest.approx({"mean": 1, "sd": 0.15}, abs=0.01)


@settings(max_examples=12)
@given(st.floats(-3, 3), st.floats(0.1, 1.5), st.integers(30, 200))
def test_any_scale_of_estimates_gives_a_prior_that_covers_them(power, spread, n):
    x = np.random.default_rng(n).lognormal(0, spread, n).round(2) * 10**power
    table = priors.fit_candidates(x)
    assert np.isfinite(table["aic"]).all()
    assert stats.kstest(x, table["distribution"].iloc[0].cdf).pvalue > 0.01


def test_many_zeros_are_left_out_of_every_candidate():
    x = np.append(np.zeros(20), stats.gamma(4).rvs(60, random_state=1))
    assert set(priors.fit_candidates(x)["n"]) == {60}


def test_a_review_of_a_users_table_gives_priors_for_a_fit(design):
    rng = np.random.default_rng(1)
    table = pd.DataFrame({
        "study": np.repeat(range(20), 2),
        "v": rng.normal(2, 0.4, 40) * rng.choice([-1, 1], 40),
        "z": np.repeat(rng.normal(0.6, 0.02, 20), 2),
        "sv": 0.0,
    })  # fmt: skip
    found = priors.review(table, study="study")
    assert found.table()["n"].to_dict() == {"v": 40, "z": 20}
    model = dmc.DDM(design)
    prior = found.priors(model)
    assert prior["v"].quantile(0.5) == pytest.approx(2, abs=0.2)
    assert prior["z"].quantile(0.5) == pytest.approx(0.5, abs=1e-3)
    assert dmc.fit(model, model.simulate(model.defaults, 50, 1), prior, 1).converged
    with pytest.raises(ValueError, match="at least 10 different"):
        priors.review(table[:5])
    with pytest.raises(ValueError, match="not a candidate for z"):
        priors.review(table, {"z": "gamma"})


def test_standing_compares_sizes_of_v_and_mirrored_z():
    table = pd.DataFrame({"v": [-1, 2, -3, 4], "z": [0.6, 0.7, 0.6, 0.8]})
    found = priors.standing(table, {"v.easy": -3, "z": 0.5})
    assert found["below"].to_dict() == {"v.easy": 0.625, "z": 0.5}
    with pytest.raises(ValueError, match=r"Ter is t0 \+ st0 / 2"):
        priors.standing(table, {"t0": 0.3})
