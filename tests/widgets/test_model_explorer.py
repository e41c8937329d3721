import io
import json
import threading

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dmc_widgets as dmc
from dmc_widgets.data.export import to_csv
from dmc_widgets.fitting.single import sample
from dmc_widgets.widgets.explorer import fitting
from dmc_widgets.widgets.explorer.picture import Stage
from dmc_widgets.widgets.explorer.sliders import Sliders
from tests.user_models import lognormal_trials, piecewise_lba, rewritten_lba

TWO = {"S": ["a", "b"]}, ["a", "b"]
DESIGN = dmc.Design(*TWO)
LARGE = dmc.Design({"S": list("abc"), "F": list("wxyz"), "G": list("1234")}, list("abc"))
MODELS = {
    "full DDM": lambda: dmc.DDM(DESIGN, include=["sv", "sz", "st0", "d", "gf", "lapse"]),
    "48 cells": lambda: dmc.LBA(LARGE, vary={"mean_v": ["F", "G", "M"], "B": "R", "t0": "F"}),
    "go/no-go": lambda: dmc.Wald(dmc.Design(*TWO, withheld="a", deadline=0.9), include="A"),
    "dropped": lambda: dmc.LNR(dmc.Design(*TWO, deadline=0.7, late="dropped")),
    "one response": lambda: dmc.Wald(dmc.Design({"S": ["x"]}, ["go"])),
    "unscored": lambda: dmc.LBA(dmc.Design({"S": ["x"]}, list("abcd"))),
    "partly scored": lambda: dmc.DDM(dmc.Design({"S": ["a", "b", "blank"]}, ["a", "b"], withheld="b")),
    "by cell": lambda: dmc.LNR(dmc.Design({"S": ["a", "b"]}, list("abc"), available=lambda c: {c.S, "a", "c"})),
    "covariate": lambda: dmc.DDM(dmc.Design(*TWO, covariates={"x": (0, 2)}), derive={"v": lambda v, x: v * x}),
    "EXG2": lambda: dmc.StopSignal(dmc.Design({"S": ["x"]}, ["go"]), include="tf"),
    "EXG3": lambda: dmc.StopSignal(DESIGN, include=["tf", "gf"]),
    "mixture": lambda: dmc.Mixture({"careful": dmc.LBA(DESIGN), "hasty": dmc.LBA(DESIGN)}, separate="B"),
    "the user's": lambda: rewritten_lba(DESIGN),
    "simulated accumulator": piecewise_lba,
    "simulated trials": lambda: dmc.SimulatorModel(
        DESIGN, lognormal_trials, {n: dmc.LNR.families[n] for n in ("meanlog", "sdlog")}, vary={"meanlog": "M"}
    ),
}


def inside(widget, kind):
    own = [widget] if isinstance(widget, kind) else []
    return own + [found for child in getattr(widget, "children", ()) for found in inside(child, kind)]


def drag(explorer, panel=0, **values):
    """What the browser does when sliders move. The covariates' are panel 1."""
    sliders = inside(explorer, Sliders)[panel]
    sliders.set_state({"values": sliders.values | values})


def drawn(explorer):
    """What the browser is sent, once it is known to be JSON with no NaN or infinity."""
    (stage,) = inside(explorer, Stage)
    json.dumps([stage.panels, stage.live], allow_nan=False, default=lambda buffer: len(bytes(buffer)))
    assert "nan" not in stage.live["table"] + stage.live["likelihood"]
    return stage


def line(buffer):
    return np.frombuffer(buffer, "<f4").reshape(2, -1)


def run(explorer, /, **names):
    names |= {"dmc": dmc, "model": explorer.model}
    exec(explorer.python(), names)
    return names


@pytest.mark.parametrize("name", MODELS)
def test_any_model_is_drawn_and_its_python_reproduces_it(name):
    explorer = dmc.ModelExplorer(MODELS[name](), seed=1)
    for step in (explorer.pin, explorer.simulate, explorer.start_challenge, explorer.score_guess):
        step()
        assert any(line(one)[1].max() > 0.1 for one in drawn(explorer).live["panels"][0]["lines"])
        pd.testing.assert_frame_equal(
            run(explorer, explorer=explorer)["prediction"].table(), explorer.prediction.table()
        )
        assert len(explorer.numbers().loc["model"]) == len(explorer.prediction.grouping.conditions)


@pytest.mark.parametrize("name", list(MODELS)[:-3])
def test_no_corner_of_the_sliders_breaks_the_picture(name):
    explorer = dmc.ModelExplorer(MODELS[name](), seed=1)
    explorer.simulate()
    ends = {name: st.sampled_from([*one.slider, one.default]) for name, one in explorer.model.descriptions.items()}

    @settings(max_examples=12)
    @given(theta=st.fixed_dictionaries(ends))
    def check(theta):
        drag(explorer, **theta)
        assert explorer.theta == theta or "last setting that was possible" in explorer.message.text
        explorer.rescale()
        assert all(panel[axis][0] < panel[axis][1] for panel in drawn(explorer).panels for axis in ("xRange", "yRange"))

    check()


def test_the_curves_are_the_exact_densities_and_the_axes_hold_still():
    model = dmc.LBA(DESIGN)
    explorer = dmc.ModelExplorer(model)
    still = drawn(explorer).panels
    drag(explorer, B=1.4)
    assert explorer.theta == model.defaults | {"B": 1.4}
    assert drawn(explorer).panels == still
    for response, buffer in zip("ab", drawn(explorer).live["panels"][0]["lines"], strict=True):
        times, density = line(buffer)
        logs = model.log_likelihood(explorer.theta, pd.DataFrame({"S": "a", "R": response, "RT": times}))
        np.testing.assert_allclose(density, np.exp(logs), atol=1e-5)


def test_theta_takes_some_parameters_or_a_family_and_refuses_the_impossible():
    explorer = dmc.ModelExplorer(dmc.LBA(DESIGN), {"B": 1.23456})
    assert not explorer.message.text
    explorer.theta = {"mean_v": 9}
    expected = explorer.model.defaults | {"B": 1.23456, "mean_v.true": 9, "mean_v.false": 9}
    assert explorer.theta == inside(explorer, Sliders)[0].values == expected
    for bad, error in (({"B": -1}, "at least 0"), ({"b": 1}, "Did you mean 'B'"), ([1, 2], "mapping")):
        with pytest.raises((ValueError, TypeError), match=error):
            explorer.theta = bad
    assert explorer.theta == expected
    explorer.reset()
    assert explorer.theta == explorer.model.defaults | {"B": 1.23456}


def test_an_impossible_setting_gets_a_sentence_until_it_is_mended():
    explorer = dmc.ModelExplorer(dmc.DDM(DESIGN, include="sz"))
    before = drawn(explorer).live
    drag(explorer, z=0.1, sz=0.5)
    assert "Start points must lie between the bounds" in explorer.message.text
    assert (explorer.theta, drawn(explorer).live) == (explorer.model.defaults, before)
    drag(explorer, sz=0.1)
    assert not explorer.message.text
    assert explorer.theta["z"] == 0.1


def test_a_ghost_stays_behind():
    explorer = dmc.ModelExplorer(dmc.DDM(DESIGN))
    pinned = drawn(explorer).live["panels"][0]["lines"]
    explorer.pin()
    drag(explorer, a=2)
    assert drawn(explorer).panels[0]["ghost"] == pinned != drawn(explorer).live["panels"][0]["lines"]
    assert explorer.ghost == explorer.model.defaults
    explorer.unpin()
    assert explorer.ghost is None
    assert not drawn(explorer).panels[0]["ghost"]


def test_the_view_follows_a_slider_to_its_condition():
    explorer = dmc.ModelExplorer(MODELS["48 cells"]())
    drag(explorer, **{"t0.y": 0.4})
    assert "F = y" in drawn(explorer).live["process"]["race"]["title"]
    explorer.theta = {"t0.z": 0.3}  # That is not the user's hand, so the view stays.
    assert "F = y" in drawn(explorer).live["process"]["race"]["title"]
    times, density = line(drawn(explorer).live["panels"][0]["lines"][0])
    assert times[density > 0].min() > 0.4


def test_a_covariate_has_a_slider():
    explorer = dmc.ModelExplorer(MODELS["covariate"]())
    drag(explorer, 1, x=0)
    np.testing.assert_allclose(explorer.prediction.accuracy, 0.5)
    np.testing.assert_allclose(run(explorer)["prediction"].accuracy, 0.5)


def test_the_log_likelihood_is_live_and_explains_an_impossible_trial():
    model = dmc.DDM(DESIGN)
    data = model.simulate(model.defaults, 100, seed=1)
    explorer = dmc.ModelExplorer(model, data=data)
    drag(explorer, a=2)
    total, best = (
        f"{model.log_likelihood(x, data).sum():.1f}".replace("-", "−") for x in (explorer.theta, model.defaults)
    )
    assert f"<b>{total}</b> for 200 trials <small>best so far {best}" in drawn(explorer).live["likelihood"]
    drag(explorer, t0=0.5)
    assert f"{(data.RT < 0.5).sum()} of the 200 trials cannot happen" in drawn(explorer).live["likelihood"]


def test_data_can_lack_a_cell_or_any_stop_trial():
    model = MODELS["EXG3"]()
    explorer = dmc.ModelExplorer(model, data=model.simulate(model.defaults, {"a": 3}, seed=1, stop_share=0))
    assert "staircase" in drawn(explorer).live["table"]
    assert explorer.numbers().loc["data", "trials"].tolist() == [3, 0]


def test_fit_moves_the_sliders_to_the_posterior_medians():
    model, prior = dmc.LNR(DESIGN), {"t0": dmc.priors.Normal(0.2, 0.05)}
    data = model.simulate(model.defaults, 500, seed=1)
    explorer = dmc.ModelExplorer(model, {"sdlog": 1.2}, data, prior=prior, seed=1)
    explorer.start_fit()
    explorer.background.wait()
    assert explorer.theta == pytest.approx(explorer.fit.summary()["median"].to_dict())
    assert explorer.theta == pytest.approx(model.defaults, abs=0.1)
    assert explorer.ghost["sdlog"] == 1.2
    assert "warning" not in explorer.numbers()
    np.testing.assert_array_equal(run(explorer, data=data, prior=prior)["fit"].values, explorer.fit.values)


def test_a_fit_that_has_not_converged_says_so_wherever_its_values_go(monkeypatch):
    monkeypatch.setattr(fitting, "sample", lambda *given, **options: sample(*given, **options, max_evaluations=1500))
    explorer = dmc.ModelExplorer(dmc.LBA(DESIGN), seed=1)
    explorer.simulate()
    explorer.start_fit()
    explorer.background.wait()
    assert explorer.message.text.startswith("Not converged")
    explorer.pin()
    drag(explorer, B=2)
    assert "has not converged" in explorer.python()
    assert explorer.numbers()["warning"].str.contains("has not converged").all()
    explorer.unpin()
    assert "warning" not in explorer.numbers()


@pytest.mark.parametrize("ending", ["stop", "close", "new data"])
def test_ending_a_fit_early_leaves_the_sliders_alone(monkeypatch, ending):
    started = threading.Event()

    def held(*given, stop, **options):
        started.set()
        stop.wait()
        return sample(*given, stop=stop, **options)

    monkeypatch.setattr(fitting, "sample", held)
    explorer = dmc.ModelExplorer(dmc.LNR(DESIGN), seed=1)
    explorer.simulate()
    explorer.start_fit()
    started.wait()
    {"stop": explorer.background.stop, "close": explorer.close, "new data": explorer.simulate}[ending]()
    explorer.background.wait()
    assert explorer.theta == explorer.model.defaults
    assert (explorer.fit is not None) == ("have not moved" in explorer.message.text) == (ending == "stop")


def test_a_challenge_hides_the_truth_and_gives_the_users_work_back():
    model = dmc.DDM(DESIGN)
    data = model.simulate(model.defaults, 50, seed=1)
    explorer = dmc.ModelExplorer(model, {"a": 2}, data, seed=1)
    explorer.pin()
    explorer.start_challenge()
    truth = explorer.challenge.truth
    assert (explorer.theta, explorer.ghost) == (model.defaults, None)
    assert f"{truth['a']}," not in explorer.python() + to_csv(explorer.numbers())
    explorer.theta = truth
    explorer.score_guess()
    assert (explorer.score, explorer.ghost) == (100, truth)
    with pytest.raises(ValueError, match="no guess waiting"):
        explorer.score_guess()
    explorer.end_challenge()
    assert explorer.data is data
    assert explorer.theta == explorer.ghost == model.defaults | {"a": 2}


def test_a_real_participant_can_be_fitted(real_data):
    data = real_data("colour").query("subject == '1'")
    model = dmc.LBA(
        dmc.Design.from_data(data, ["instruction", "difficulty"]),
        vary={"mean_v": ["difficulty", "M"], "B": "instruction"},
    )
    explorer = dmc.ModelExplorer(model, data=data, seed=1)
    explorer.start_fit()
    explorer.background.wait()
    accuracy = explorer.numbers()["accuracy"]
    assert accuracy.index.names == ["source", "instruction", "difficulty"]
    np.testing.assert_allclose(accuracy["model"], accuracy["data"], atol=0.1)


def test_labels_stay_text():
    labels = ["=1+1", "<img src=x>"]
    explorer = dmc.ModelExplorer(dmc.LBA(dmc.Design({"S": labels}, labels), vary={"B": "R"}))
    assert "&lt;img" in drawn(explorer).live["table"]
    assert "<img" not in drawn(explorer).live["table"]
    assert pd.read_csv(io.StringIO(to_csv(explorer.numbers())))["S"].tolist() == ["'=1+1", labels[1]]


def test_bad_arguments_get_one_clear_error():
    model, many = dmc.DDM(DESIGN), dmc.Design({"S": ["a", "b"], "F": range(200)}, ["a", "b"])
    data = model.simulate(model.defaults, 5, seed=1)
    with pytest.raises(TypeError, match="must be a model"):
        dmc.ModelExplorer(dmc.DDM)
    with pytest.raises(dmc.DataError, match="milliseconds"):
        dmc.ModelExplorer(model, data=data.assign(RT=data.RT * 1000))
    with pytest.raises(ValueError, match="The prior names 'B'"):
        dmc.ModelExplorer(model, prior={"B": dmc.priors.Normal(0, 1)})
    with pytest.raises(ValueError, match="at most 200"):
        dmc.ModelExplorer(dmc.DDM(many), by=["S", "F"])
    with pytest.raises(ValueError, match="no data to fit"):
        dmc.ModelExplorer(model).start_fit()
