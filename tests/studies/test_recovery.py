"""Parameter recovery: where the true values come from, what is reported, and what becomes of failures."""

import threading

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dmc_widgets as dmc
from dmc_widgets.fitting.single import sample
from dmc_widgets.priors import Normal
from dmc_widgets.studies import recovery_statistics
from dmc_widgets.studies.truths import person_truth
from tests.workloads import DESIGN

MODEL = dmc.DDM(DESIGN)
THETA = {"a": 1.2, "v": 1.5, "z": 0.5, "t0": 0.3}


@pytest.fixture(scope="module")
def study():
    return dmc.recover(MODEL, THETA, 60, 12, seed=1, derived={"ratio": lambda draws: draws["v"] / draws["a"]})


def true_values(study, count):
    return pd.DataFrame([study.model.true_values(study.data(number + 1)) for number in range(count)])


def test_a_replication_is_an_ordinary_fit_that_can_be_made_again(study):
    fit, rows = study.refit(7), study.table().query("replication == 7").set_index("parameter")
    np.testing.assert_array_equal(dmc.fit(MODEL, study.data(7), seed=fit.seed).values, fit.values)
    columns = ["lower", "median", "upper", "sd"]
    np.testing.assert_allclose(rows.loc[MODEL.parameters, columns], fit.summary()[columns], rtol=1e-12)
    ratio = fit.draws["v"] / fit.draws["a"]
    assert rows.loc["ratio", ["true", "median"]].tolist() == pytest.approx([1.25, ratio.median()])
    assert rows.loc["ratio", "rank"] == pytest.approx((ratio < 1.25).mean(), abs=1e-3)


def test_the_summary_is_of_the_table(study):
    rows, summary = study.table().query("parameter == 'v'"), study.summary().loc["v"]
    errors, covered = rows["median"] - 1.5, (rows["lower"] <= 1.5) & (rows["upper"] >= 1.5)
    expected = {"true": 1.5, "bias": errors.mean(), "bias_se": errors.sem(), "rmse": np.sqrt((errors**2).mean())}
    expected |= {"coverage": covered.mean(), "width": (rows["upper"] - rows["lower"]).mean(), "replications": 12}
    assert summary[list(expected)].to_dict() == pytest.approx(expected)
    assert np.isnan(summary["correlation"])
    np.testing.assert_allclose(study.running_coverage()["v"], np.cumsum(covered) / np.arange(1, 13))
    assert study.sentences()["t0"].startswith("t0 is well measured")


def made_up_table(rng, count, noise=0.6):
    true = rng.gamma(3, size=count)
    median = true + 0.2 + noise * rng.standard_t(12, count)
    columns = {"true": true, "lower": median - 1, "median": median, "upper": median + rng.uniform(0, 2, count)}
    return pd.DataFrame(columns).assign(parameter="x", status="converged")


def test_each_monte_carlo_error_is_the_spread_over_repeated_studies():
    rng = np.random.default_rng(1)
    rows = pd.concat([recovery_statistics.summarise(made_up_table(rng, 300), ["x"]) for _ in range(300)])
    for name in recovery_statistics.STATISTICS[1:]:
        assert rows[f"{name}_se"].mean() == pytest.approx(rows[name].std(), rel=0.15), name


@given(st.integers(0, 1000), st.integers(3, 40))
def test_the_statistics_agree_with_each_other(seed, count):
    table = made_up_table(np.random.default_rng(seed), count)
    row = recovery_statistics.summarise(table, ["x"]).iloc[0]
    assert row["rmse"] ** 2 == pytest.approx(row["bias"] ** 2 + (count - 1) * row["bias_se"] ** 2)
    assert row["correlation"] == pytest.approx(table["true"].corr(table["median"]))
    assert row["coverage_se"] > 0


def test_sentences_tell_good_measurement_from_bad():
    def said(noise, prior=None):
        row = recovery_statistics.summarise(made_up_table(np.random.default_rng(1), 400, noise), ["x"]).iloc[0]
        return recovery_statistics.sentence("x", row, prior)

    assert "well measured" in said(0.1) and "run high" in said(0.1)
    assert "poorly measured" in said(3) and "do not trust" in said(3)
    assert "hardly measured" in said(0.1, Normal(0, 0.5))


def test_true_values_from_distributions_a_population_or_a_posterior(study):
    def drawn(theta, **options):
        return true_values(dmc.recover(MODEL, theta, 1, 60, seed=2, start=False, **options), 60)

    for values in drawn(THETA | {"v": Normal(2, 0.3)}), drawn(THETA | {"v": 2}, scale={"v": 0.3}):
        assert values["v"].mean() == pytest.approx(2, abs=0.15) and values["v"].std() == pytest.approx(0.3, rel=0.3)
        np.testing.assert_allclose(values["a"], 1.2)
    fit = study.refit(1)
    values = drawn(fit)
    assert len(values.merge(fit.draws.drop_duplicates())) == 60 and values["v"].nunique() > 50


def test_another_model_s_parameters_have_the_true_values_that_the_data_give_them():
    by_stimulus = dmc.DDM(DESIGN, {"v": "S"}, include="sv")
    assert person_truth(MODEL, by_stimulus, THETA) == {"a": 1.2, "v.s1": 1.5, "v.s2": 1.5, "z": 0.5, "t0": 0.3, "sv": 0}
    theta = by_stimulus.defaults | {"v.s1": 1, "v.s2": 2}
    assert np.isnan(person_truth(by_stimulus, MODEL, theta)["v"])
    assert person_truth(by_stimulus, MODEL, theta | {"v.s2": 1})["v"] == 1
    lba, wald = dmc.LBA(DESIGN), dmc.Wald(DESIGN)
    assert np.isnan(person_truth(MODEL, wald, THETA)["v.true"]) and np.isnan(
        person_truth(lba, MODEL, lba.defaults)["a"]
    )
    study = dmc.recover(MODEL, THETA, 50, 1, seed=1, fitted=lba)
    assert study.refit(1).model is lba and np.isnan(study.summary().loc["B", "coverage"])
    assert study.table().set_index("parameter").loc["B", "covered"] is pd.NA


def test_failures_and_unconverged_fits_are_counted_and_shown():
    seeds = []
    dmc.recover(MODEL, THETA, 30, 9, seed=1, fitter=lambda *given: seeds.append(given[-1]), start=False).run()

    def fitter(model, data, prior, seed):
        if (turn := seeds.index(seed) % 3) == 0:
            raise RuntimeError("<no luck>")
        return sample(model, data, prior, seed, max_evaluations=4000 if turn == 1 else None)

    with pytest.warns(dmc.ConvergenceWarning, match="did not converge.*failed.*no luck"):
        study = dmc.recover(MODEL, THETA, 30, 9, seed=1, fitter=fitter)
    counts, summary = study.counts, study.summary()
    assert counts == {"converged": 3, "not converged": 3, "failed": 3, "not run": 0}
    assert (summary["replications"] + summary["failed"] == 9).all()
    assert (summary["not_converged"] == counts["not converged"]).all()
    assert study.table().query("status == 'failed'")["median"].isna().all() and len(study.table()) == 36
    assert "<no luck>" in repr(study) and "&lt;no luck&gt;" in study._repr_html_()
    with pytest.raises(RuntimeError, match="no luck"):
        study.refit(study.status.query("status == 'failed'").index[0])


def test_stopping_resuming_and_extending_lead_to_the_same_table(study):
    stop, sizes = threading.Event(), []

    def watch(so_far):
        sizes.append(len(so_far))
        if len(so_far) == 2:
            stop.set()

    stopped = dmc.recover(MODEL, THETA, 60, 4, seed=1, derived=study.plan.derived, progress=watch, stop=stop)
    assert sizes == [1, 2] and stopped.counts["not run"] == 2 and "2 have not been run" in repr(stopped)
    assert stopped.seconds_left() > 0
    pd.testing.assert_frame_equal(stopped.run().extend(1).table(), study.table().query("replication <= 5"))


def test_a_study_that_has_not_started_has_empty_tables_and_a_time_estimate():
    study = dmc.recover(MODEL, THETA, start=False)
    assert study.table().empty and study.summary()["bias"].isna().all() and "too few" in study.sentences()["a"]
    assert study.seconds_left() > 0


def test_groups_are_set_beside_their_true_population():
    locations = {"young": THETA, "old": THETA | {"a": 1.8}}
    effect = {"age": {"a.old_location": 1, "a.young_location": -1}}
    options = {"scale": {"a": 0.1, "v": 0.3}, "people": 4, "derived": effect, "hierarchy": {"shared": "z"}}
    study = dmc.recover(MODEL, locations, 40, 1, seed=1, **options)
    summary = study.summary()
    true = {"a.old_location": 1.8, "a.young_scale": 0.1, "v_location": 1.5, "v_scale": 0.3, "z": 0.5, "age": 0.6}
    true |= {
        "t0_location": 0.3,
        "t0_scale": 0,
        "v_person": MODEL.true_values(study.data(1).query("subject == '1'"))["v"],
    }
    assert summary["true"][list(true)].to_dict() == pytest.approx(true)
    assert summary.loc["a.old_location", "median"] == pytest.approx(1.8, abs=0.3)

    fit = study.refit(1)
    again = dmc.recover(MODEL, fit, 5, 3, seed=1, people=3, start=False)
    data = again.data(2)
    assert data.groupby("group")["subject"].nunique().to_dict() == {"old": 3, "young": 3}
    assert again.plan.true_values(data)["v_location"] in fit.population_values


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"theta": {"a": 1}}, "no value for"),
        ({"theta": THETA | {"v": Normal(1, 1), "a": -1}}, "limits|must be"),
        ({"replications": 0}, "replications must be"),
        ({"replications": 10**9}, "1,000,000"),
        ({"n": 0}, "no trials"),
        ({"prior": {"B": Normal(1, 1)}}, "not a free parameter"),
        ({"people": 5}, "needs a population"),
        ({"derived": {"x": "w"}}, "no parameter 'w'"),
        ({"derived": {"v": "a"}}, "a parameter already"),
        ({"hierarchy": {"shared": "z"}}, "is for groups"),
        ({"fitted": dmc.DDM(dmc.Design({"S": ["x", "y"]}, ["x", "y"]))}, "s1|r1"),
    ],
)
def test_a_mistake_gives_one_error(options, message):
    with pytest.raises(ValueError, match=message):
        dmc.recover(MODEL, **{"theta": THETA} | options)
