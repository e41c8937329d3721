from dataclasses import replace
from threading import Event

import numpy as np
import pytest
import scipy.stats
from hypothesis import given, settings
from hypothesis import strategies as st

import dmc_widgets as dmc
from dmc_widgets.models import truth
from dmc_widgets.studies.pooling import compare_pooling, pool, simulate_study, typical_sds
from tests import normal_group
from tests.results import group_examples
from tests.results.examples import NORMAL, SD, normal_posterior


@pytest.fixture(scope="module")
def pooling():
    group = dmc.fit_hierarchical(NORMAL, normal_group.data(), normal_group.PRIOR, 1, ess=4000, progress=False)
    return compare_pooling(group)


def test_each_kind_of_pooling_is_the_closed_form(pooling):
    data, found = normal_group.data(), pooling.estimates.loc["meanlog"]
    alone = np.array([normal_posterior(np.log(table.RT)) for _, table in data.groupby("subject")]).T
    exact = {"none": alone, "partial": normal_group.exact()[1], "complete": normal_posterior(np.log(data.RT))}
    for kind, (mean, sd) in exact.items():
        assert (abs(found[kind] - mean) < 0.15 * sd).all()
        np.testing.assert_allclose(found[f"{kind}_upper"] - found[f"{kind}_lower"], 3.92 * sd, rtol=0.12)
    # The check can tell the kinds apart.
    assert (abs(found["none"] - exact["partial"].mean) > 0.3 * exact["partial"].sd).any()


def test_errors_are_measured_from_the_simulated_people(pooling):
    true = truth.of_group(normal_group.data())[1]["meanlog"].to_numpy()
    error = np.sqrt(np.mean((normal_group.exact()[1].mean - true) ** 2))
    assert pooling.errors().loc["meanlog", "partial"] == pytest.approx(error, abs=0.01)


def test_the_population_curve_is_the_closed_form(pooling):
    curve = pooling.population_curve("meanlog", -2, 0.5, 100)
    weight, location, scale, *_ = normal_group.grid()
    likely = weight > 1e-7
    exact = weight[likely] @ scipy.stats.norm.pdf(curve.index, location[likely], scale[likely])
    np.testing.assert_allclose(curve["estimated"], exact, atol=0.08 * exact.max())
    np.testing.assert_allclose(curve["true"], scipy.stats.norm.pdf(curve.index, -0.7, 0.25), atol=0.002)


def test_a_persons_curves_are_their_data_and_their_posterior_predictive(pooling):
    rts = normal_group.data().query("subject == '6'").RT.to_numpy()
    cdfs = pooling.person("6").loc["correct"].iloc[1:]
    np.testing.assert_allclose(cdfs["observed"], [(rts <= time).mean() for time in cdfs.index])
    mean, sd = normal_posterior(np.log(rts))
    np.testing.assert_allclose(
        cdfs["none"], scipy.stats.norm.cdf(np.log(cdfs.index), mean, np.hypot(SD, sd)), atol=0.05
    )


@pytest.mark.parametrize("form", ["truncated", "correlated"])
def test_curves_hold_all_of_the_population_with_groups_a_shared_parameter_and_a_near_bound(design, form):
    model = dmc.DDM(design, fixed={"z": 0.5})
    locations = {name: {"a": 1.4, "v": v, "t0": 0.05} for name, v in (("young", 2), ("old", 0.8))}
    data = dmc.simulate_group(model, locations, {"v": 0.3, "t0": 0.1}, 3, 20, 1, population=form)
    group = dmc.fit_hierarchical(model, data, seed=1, population=form, between={"v": "group"}, shared="a")
    pooling = compare_pooling(group)
    assert pooling.estimates.index.unique("parameter").tolist() == ["v", "t0"]
    for parameter, ends in ("v", (-10, 14)), ("t0", (0, 3)):
        curve = pooling.population_curve(parameter, *ends, 3000)
        np.testing.assert_allclose(curve.mean() * np.ptp(ends), [1, 1], atol=0.01)
    with pytest.raises(ValueError, match="not in 'a'"):
        pooling.population_curve("a", 0, 1)


def test_real_data_have_no_errors_and_an_unconverged_fit_is_flagged():
    group = group_examples.unconverged()
    data = group.data.copy()
    data.attrs = {}
    with pytest.warns(dmc.ConvergenceWarning, match="partial pooling"):
        pooling = compare_pooling(replace(group, data=data))
    assert not pooling.estimates["partial_converged"].any()
    assert list(pooling.population_curve("a", 0, 3)) == ["estimated"]
    with pytest.raises(ValueError, match="no truth"):
        pooling.errors()


def test_stopping_gives_nothing(pooling):
    (stop := Event()).set()
    assert pool(pooling.group, stop=stop) is None


@settings(max_examples=10)
@given(st.integers(2, 6), st.integers(1, 30), st.floats(0.1, 3), st.integers(0, 100))
def test_a_study_has_its_size_and_keeps_its_people_as_trials_change(design, people, trials, spread, seed):
    model = dmc.LNR(design)
    data, longer = (simulate_study(model, people, count, spread, seed) for count in (trials, trials + 5))
    assert data.groupby("subject").size().tolist() == [trials] * people
    assert truth.of_group(data)[1].equals(truth.of_group(longer)[1])
    assert truth.of_group(data)[0]["t0_scale"] == pytest.approx(spread * typical_sds(model)["t0"])
