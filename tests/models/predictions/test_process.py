import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dmc_widgets as dmc
from dmc_widgets.models.predictions import StopPredictor, predict, sample_process
from tests.user_models import rewritten_lba

TWO = {"S": ["a", "b"]}, ["a", "b"]
DESIGN = dmc.Design(*TWO)
MODELS = {
    "DDM": lambda: dmc.DDM(DESIGN, include=["sv", "sz", "st0"], fixed={"d": 0.1, "z": 0.6}),
    "quick DDM": lambda: dmc.DDM(DESIGN, fixed={"a": 0.4}),
    "go/no-go": lambda: dmc.DDM(dmc.Design(*TWO, withheld="b", deadline=0.8)),
    "LBA": lambda: dmc.LBA(DESIGN, include="st0", fixed={"sd_v": 1, "gf": 0.1, "lapse": 0.1}),
    "Wald": lambda: dmc.Wald(DESIGN, fixed={"A": 1}),
    "LNR": lambda: dmc.LNR(DESIGN),
    "mixture": lambda: dmc.Mixture({"one": dmc.DDM(DESIGN), "other": dmc.LNR(DESIGN)}),
    "the user's": lambda: rewritten_lba(DESIGN),
}


@pytest.mark.parametrize("name", MODELS)
def test_the_drawn_trials_end_as_the_exact_densities_say(name):
    model, n = MODELS[name](), 4000
    trials = sample_process(model, model.defaults, n=n, seed=1, horizon=2.5)
    prediction = predict(model, model.defaults, split="response")
    times = np.nanquantile([trial.time for trial in trials], [0.1, 0.3, 0.5, 0.7, 0.9])
    for response, cdf in zip(prediction.grouping.outcomes, prediction.cdf(times)[0], strict=True):
        ends = np.array([trial.time for trial in trials if trial.responded and trial.response == response])
        np.testing.assert_allclose((ends[:, None] < times).sum(axis=0) / n, cdf, atol=0.03)


@given(name=st.sampled_from(["DDM", "Wald", "LBA", "LNR"]), seed=st.integers(0, 1000), horizon=st.floats(0.1, 5))
def test_the_winner_alone_reaches_its_bound_and_nothing_outlasts_it(name, seed, horizon):
    model = MODELS[name]()
    for trial in sample_process(model, model.defaults, n=4, seed=seed, horizon=horizon):
        paths, bounds, _ = trial.sketch
        assert sum(path.finished for path in paths) == (trial.ending == "response")
        for path in paths:
            assert path.start <= path.end == paths[0].end
            if path.finished:
                assert (path.response, path.end, path.heights[-1]) == (
                    trial.response,
                    trial.time,
                    bounds[path.response],
                )
            elif path.response in bounds:
                assert path.heights.max() <= bounds[path.response]


def test_trials_keep_their_luck_when_a_parameter_moves():
    model = MODELS["DDM"]()
    early, late = (sample_process(model, model.defaults | {"t0": t0}) for t0 in (0.2, 0.3))
    np.testing.assert_allclose([b.time - a.time for a, b in zip(early, late, strict=True)], 0.1)


def test_a_mixture_of_one_kind_of_model_is_drawn_as_that_kind():
    model = dmc.Mixture({"careful": dmc.LBA(DESIGN), "hasty": dmc.LBA(DESIGN)}, separate="B")
    trials = sample_process(model, model.defaults | {"A": 0.5, "B.careful": 1.5, "B.hasty": 0.5})
    assert {trial.sketch.bounds["a"] for trial in trials} == {1, 2}


def test_the_staircase_rises_after_a_stop_and_settles_where_predicted():
    model = dmc.StopSignal(DESIGN, include=["tf", "gf"])
    trials = sample_process(model, model.defaults, n=3000, staircase=dmc.Staircase())
    delays, steps = np.array([(trial.ssd, -0.05 if trial.responded else 0.05) for trial in trials]).T
    np.testing.assert_allclose(delays[1:], np.maximum(delays + steps, 0)[:-1], atol=1e-9)
    assert delays.mean() == pytest.approx(StopPredictor(model)(model.defaults).mean_ssd, abs=0.012)
