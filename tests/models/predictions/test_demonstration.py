"""Presets are judged here by simulated trials, and not by the predictions that `demonstrate` itself consults."""

import pytest

import dmc_widgets as dmc
from dmc_widgets.models.predictions import demonstrate, integration_ssrt, presets

DESIGN = dmc.Design({"S": ["a", "b"]}, ["a", "b"])
MODELS = [
    dmc.DDM(DESIGN, include=["sv", "sz", "st0"]),
    dmc.LBA(DESIGN, vary={"B": "R"}),
    dmc.LBA(dmc.Design({"S": list("abc"), "F": ["x", "y"]}, list("abc")), vary={"B": ["F", "R"], "sd_v": "M"}),
    dmc.Wald(DESIGN, vary={"B": "R"}, include="A"),
    dmc.LNR(DESIGN, vary={"sdlog": "M", "t0": "R"}),
    dmc.StopSignal(DESIGN, include=["tf", "gf"]),
]


def error_lag(data):
    return data.RT[data.R != data.S].median() - data.RT[data.R == data.S].median()


@pytest.mark.parametrize(
    ("model", "point"), [pytest.param(m, point, id=f"{m.name}: {point}") for m in MODELS for point in presets(m)]
)
def test_a_preset_shows_its_point(model, point):
    settings = demonstrate(model, point)[:2]
    before, after = (model.simulate(theta, n=20_000, seed=1) for theta in settings)
    last = model.design.responses[-1]
    match point:
        case "Fast errors":
            assert error_lag(after) < min(error_lag(before), 0) - 0.04
        case "Slow errors":
            assert error_lag(after) > max(error_lag(before), 0) + 0.04
        case "Bias":
            assert (last == after.R).mean() > (last == before.R).mean() + 0.1
            assert after.RT[last == after.R].median() < before.RT[last == before.R].median() - 0.04
        case "Speed against accuracy":
            assert (after.R == after.S).mean() < (before.R == before.S).mean() - 0.05
            assert after.RT.median() < before.RT.median() - 0.1
        case "Trigger failures":
            truth = settings[1]["muS"] + settings[1]["tauS"]
            assert truth == settings[0]["muS"] + settings[0]["tauS"]
            assert integration_ssrt(after) > max(integration_ssrt(before), truth) + 0.02
        case _:
            assert point == "Go failures"
            late = [model.simulate(theta, n=2000, seed=1, ssd=3, stop_share=1) for theta in settings]
            assert late[0].R.notna().mean() > 0.999 > 0.9 > late[1].R.notna().mean()
    for theta in settings:
        assert all(one.slider[0] <= theta[name] <= one.slider[1] for name, one in model.descriptions.items())


@pytest.mark.parametrize(
    ("model", "point", "remedy"),
    [
        (dmc.DDM(DESIGN), "Slow errors", r"include=\['sv'\]"),
        (dmc.StopSignal(DESIGN), "Trigger failures", r"include=\['tf'\]"),
        (dmc.LBA(DESIGN), "Bias", "vary={'B': 'R'}"),
        (dmc.DDM(DESIGN, fixed={"z": 0.5}), "Bias", "z to be free"),
        (dmc.DDM(DESIGN, fixed={"sv": 0.5}), "Slow errors", "sv to be free"),
        (dmc.DDM(DESIGN, fixed={"v": 0}), "Speed against accuracy", "do not show it"),
        (dmc.LBA(dmc.Design({"S": ["x"]}, ["a", "b"])), "Fast errors", "correct response"),
        (dmc.LBA(dmc.Design({"S": ["x"]}, ["a"])), "Fast errors", "two or more responses"),
        (dmc.LBA(DESIGN), "Nonsense", "no preset"),
    ],
)
def test_a_model_that_cannot_make_a_point_says_what_it_lacks(model, point, remedy):
    with pytest.raises(ValueError, match=remedy):
        demonstrate(model, point)
