import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dmc_widgets as dmc
from dmc_widgets.widgets.trace_canvas.frames import window
from tests.results import group_examples


@pytest.fixture
def problem(design):
    model = dmc.LBA(design, vary={"sd_v": "M"})
    return model, model.simulate(model.defaults, 250, seed=1)


@pytest.fixture
def viewer(problem):
    made = dmc.TraceViewer(*problem, seed=1)
    yield made
    made.close()


def test_the_fit_leaves_out_every_draw_up_to_the_last_with_migration_on(viewer):
    viewer.step(400)
    assert viewer.fit.values.size == 0
    assert not viewer.numbers().converged.any()

    viewer.migration = False
    switched = viewer.sampler.iteration
    viewer.step(12_000)
    fit = viewer.fit
    assert fit.converged
    assert viewer.verdict.startswith("Converged")
    assert 11_000 < fit.values.shape[1] <= 12_000
    np.testing.assert_array_equal(fit.values[:, -1], viewer.sampler.current)
    assert viewer.sampler.first_kept >= switched

    viewer.migration = True
    assert viewer.verdict.startswith("Not converged")
    viewer.step()
    assert viewer.fit.values.size == 0


def test_its_posterior_is_the_automatic_samplers(problem, viewer):
    viewer.step(400)
    viewer.migration = False
    viewer.step(12_000)
    watched, automatic = viewer.numbers(), dmc.fit(*problem, seed=1).summary()
    assert (abs(watched["mean"] - automatic["mean"]) < 0.15 * automatic["sd"]).all()
    assert watched["true"].to_dict() == problem[0].defaults


def test_the_python_repeats_an_unseeded_run(problem):
    viewer = dmc.TraceViewer(*problem)
    viewer.migration = False
    viewer.strand()
    viewer.step(50)
    namespace = {"dmc": dmc, "model": problem[0], "data": problem[1]}
    exec(viewer.python(), namespace)
    np.testing.assert_array_equal(namespace["fit"].values, viewer.fit.values)


def test_reset_repeats_a_seeded_run(viewer):
    first = viewer.sampler.values[0].copy()
    viewer.step(500)
    viewer.reset()
    assert viewer.sampler.iteration < 500
    np.testing.assert_array_equal(viewer.sampler.values[0], first)


def test_it_samples_with_no_browser_drawing_and_stops_at_its_limit(viewer):
    viewer.limit, viewer.speed = 700, 5000
    viewer.start()
    viewer.background.wait()
    viewer.step()
    assert (viewer.sampler.iteration, viewer.running) == (700, False)
    assert "Stopped at 700 iterations" in viewer.message.text


def test_closing_ends_the_run(viewer):
    viewer.start()
    viewer.close()
    viewer.background.wait()
    assert viewer.sampler.iteration < viewer.limit
    assert not viewer.running


def test_frames_carry_each_point_once(viewer):
    frames = [viewer._canvas.frame]
    viewer._canvas.observe(lambda change: frames.append(change.new), "frame")
    for iterations in 1, 20, 3:
        viewer.step(iterations)
    sent = np.frombuffer(b"".join(frame["points"] for frame in frames), "<f4").reshape(-1, 7, 18)
    np.testing.assert_allclose(sent[:, :6].swapaxes(1, 2), viewer.sampler.values, rtol=1e-6)
    np.testing.assert_allclose(sent[:, 6], viewer.sampler.log_posterior, rtol=1e-6)


@given(st.integers(1, 100_000), st.sampled_from([400, 2000, 50_000, np.inf]), st.integers(6, 5000))
def test_the_window_holds_the_newest_draw_and_a_bounded_number_of_rows(iteration, widest, lines):
    start, span, stride = window(iteration, widest, lines)
    assert start < iteration <= start + span
    assert span // stride <= 400
    assert start == 0 or span >= widest


@pytest.mark.parametrize(
    "make",
    [
        lambda design: dmc.DDM(design, include=["sv", "st0"]),
        lambda design: dmc.DDM(design, fixed={"a": 1.4, "z": 0.5, "t0": 0.3}),
        lambda design: dmc.Wald(design, include=["gf"]),
        dmc.LNR,
        dmc.StopSignal,
    ],
)
def test_any_model_can_be_watched(design, make):
    model = make(design)
    viewer = dmc.TraceViewer(model, model.simulate(model.defaults, 40, seed=1), seed=1)
    viewer.strand()
    assert viewer.verdict.startswith("Not converged")
    assert not viewer.message.text
    json.dumps([viewer._canvas.setup, viewer._canvas.proposal, viewer._canvas.readings], allow_nan=False)


def test_bad_input_is_refused(problem, viewer):
    model, data = problem
    with pytest.raises(dmc.DataError, match="milliseconds"):
        dmc.TraceViewer(model, data.assign(RT=data.RT * 1000))
    with pytest.raises(ValueError, match="Did you mean 't0'"):
        dmc.TraceViewer(model, data, {"T0": dmc.priors.Normal(0.3, 0.1)})
    with pytest.raises(ValueError, match="seed"):
        dmc.TraceViewer(model, data, seed=-1)
    with pytest.raises(ValueError, match="speed must be one of"):
        viewer.speed = 3


def test_a_group_is_shown_at_either_level():
    data = group_examples.data()
    viewer = dmc.TraceViewer(group_examples.MODEL, data, seed=1)
    viewer.step(500)
    assert "Switch it off" in viewer.verdict
    viewer.migration = False
    viewer.step(100)
    assert "ESS of the population" in viewer.verdict
    assert viewer.numbers().loc["a_scale", "true"] == 0.25
    assert [one["truth"] for one in viewer._canvas.setup["parameters"][:2]] == [1.4, 0.25]

    viewer.subject = 3
    sent = np.frombuffer(viewer._canvas.frame["points"], "<f4").reshape(-1, 5, 12)
    frame, person = viewer._canvas.frame, viewer.sampler.split(viewer.sampler.values)[1][:, :, 2]
    np.testing.assert_allclose(sent[0, :4].T, person[frame["start"] + frame["stride"] - 1], rtol=1e-6)
    np.testing.assert_array_equal(viewer._canvas.readings["rhat"], viewer.numbers()["rhat"])
    assert viewer.numbers()["true"].to_dict() == group_examples.MODEL.true_values(data[data.subject == "3"])
    with pytest.raises(ValueError, match="no subject 9"):
        viewer.subject = 9
