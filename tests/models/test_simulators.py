"""Each simulator against its own likelihood, for every model and kind of design."""

import numpy as np
import pandas as pd
import pytest

import dmc_widgets as dmc
from tests.workloads import DESIGN

FACTORS, RESPONSES, CORRECT = {"S": ["s1", "s2"]}, ["r1", "r2"], {"s1": "r1", "s2": "r2"}
SIMPLE = dmc.Design({"S": ["light"]}, ["press"])
GO_NOGO = dmc.Design(FACTORS, RESPONSES, CORRECT, withheld="r1")
COLOURS = ["red", "green", "blue"]
STROOP = dmc.Design(
    {"S": COLOURS, "word": ["red", "green"]},
    COLOURS,
    classes={"W": lambda cell, response: "named" if response == cell.word else "other"},
)
TWO_OR_FOUR = dmc.Design({"S": [1, 2], "N": [2, 4]}, [1, 2, 3, 4], available=lambda cell: range(1, int(cell.N) + 1))


def timed(late, **options):
    return dmc.Design(FACTORS, RESPONSES, CORRECT, deadline=0.65, late=late, **options)


FULL = ["sv", "sz", "st0", "d"]
CASES = {
    "DDM": (dmc.DDM(DESIGN), {"z": 0.3}),
    "DDM, no drift": (dmc.DDM(DESIGN), {"v": 0}),
    "full DDM": (dmc.DDM(DESIGN, include=[*FULL, "lapse", "gf"]), {"z": 0.6, "sz": 0.7, "sv": 2.5, "d": 0.08}),
    "DDM, steep": (dmc.DDM(DESIGN, include="sz"), {"a": 4, "v": -7, "sz": 0.9}),
    "DDM, go/no-go": (dmc.DDM(GO_NOGO, include=FULL), {}),
    "DDM, censored": (dmc.DDM(timed("censored"), include=[*FULL, "lapse"]), {"st0": 0.25, "lapse": 0.2}),
    "DDM, dropped": (dmc.DDM(timed("dropped"), include=FULL), {"st0": 0.25}),
    "LBA": (dmc.LBA(DESIGN, {"sd_v": "M"}, include=["st0", "gf", "lapse"]), {"sd_v.true": 0.4, "gf": 0.1}),
    "LBA, negative rates": (dmc.LBA(DESIGN), {"mean_v.true": -2, "mean_v.false": -9}),
    "LATER": (dmc.LBA(SIMPLE, fixed={"A": 0, "sd_v": 1}), {}),
    "LBA, t0 by response": (dmc.LBA(DESIGN, {"t0": "R"}, include="st0"), {"t0.r2": 0.45}),
    "LBA, go/no-go": (dmc.LBA(GO_NOGO, include=["gf", "lapse"]), {"lapse": 0.2}),
    "LBA, go/no-go with a deadline": (dmc.LBA(timed("censored", withheld="r2"), include="st0"), {}),
    "LBA, dropped": (dmc.LBA(timed("dropped"), include=["gf", "lapse"]), {"lapse": 0.3, "gf": 0.2}),
    "LBA, Stroop": (dmc.LBA(STROOP, {"mean_v": ["M", "W"]}), {"mean_v.false.named": 2.2}),
    "LNR": (dmc.LNR(DESIGN, {"sdlog": "M"}, include=["st0", "gf"]), {"sdlog.false": 1.2}),
    "LNR, two or four choices": (dmc.LNR(TWO_OR_FOUR), {}),
    "Wald": (dmc.Wald(DESIGN, include=["A", "gf"]), {"A": 1.5}),
    "Wald, no drift": (dmc.Wald(GO_NOGO), {"v.true": 0, "v.false": 0}),
    "Wald, censored": (dmc.Wald(timed("censored")), {}),
    "EXG2": (dmc.StopSignal(SIMPLE, include=["tf", "gf"]), {"tf": 0.2}),
    "EXG3": (dmc.StopSignal(DESIGN, include=["tf", "gf", "lapse"]), {"tf": 0.1, "gf": 0.1, "sigmaS": 0.15}),
    "EXG3, censored": (dmc.StopSignal(timed("censored"), include="tf"), {"tau.true": 0.3}),
}


@pytest.mark.parametrize("name", CASES)
def test_simulator_agrees_with_likelihood(name):
    model, changes = CASES[name]
    check = dmc.check_model(model, model.defaults | changes)
    assert check, check


def test_ddm_accuracy_and_mean_match_their_closed_forms():
    a, v, t0 = 1.5, 1.1, 0.3
    data = dmc.DDM(DESIGN).simulate({"a": a, "v": v, "z": 0.5, "t0": t0}, 500_000, seed=1)
    assert (data.S.str[1] == data.R.str[1]).mean() == pytest.approx(1 / (1 + np.exp(-a * v)), abs=0.0015)
    assert data.RT.mean() == pytest.approx(t0 + a / (2 * v) * np.tanh(a * v / 2), abs=0.0015)


def test_drift_points_up_where_no_response_is_correct():
    model = dmc.DDM(dmc.Design({"S": ["x"]}, ["no", "yes"]))
    assert (model.simulate(model.defaults | {"v": 4}, 1000, seed=1).R == "yes").mean() > 0.98


def test_a_seed_gives_one_table():
    model = dmc.StopSignal(DESIGN)
    first, again, other = (model.simulate(model.defaults, 40, seed) for seed in (1, 1, 2))
    pd.testing.assert_frame_equal(first, again)
    assert not first.RT.equals(other.RT)


def test_cells_can_be_unbalanced_or_empty():
    model = dmc.LNR(TWO_OR_FOUR)
    data = model.simulate(model.defaults, {(1, 2): 5, (2, 4): 30}, seed=1)
    assert data.groupby(["S", "N"]).size().to_dict() == {("1", "2"): 5, ("2", "4"): 30}


def test_a_staircase_follows_its_rule_and_finds_half():
    model = dmc.StopSignal(DESIGN)
    data = model.simulate(model.defaults, 4000, seed=1, ssd=dmc.Staircase(start=0.1, step=0.02))
    stops = data.dropna(subset="SSD")
    assert (len(stops), stops.SSD.iloc[0]) == (2000, 0.1)
    np.testing.assert_allclose(np.diff(stops.SSD), np.where(stops.R.isna(), 0.02, -0.02)[:-1], atol=1e-9)
    assert stops.R.isna().mean() == pytest.approx(0.5, abs=0.01)
    # Its outcomes come from the delay that each trial really had.
    chances = np.exp(model.log_likelihood(model.defaults, stops.assign(R=None, RT=np.nan)))
    for half in (chances < 0.5, chances >= 0.5):
        assert stops.R.isna()[half].mean() == pytest.approx(chances[half].mean(), abs=0.05)


def test_fixed_delays_are_shared_out_evenly():
    model = dmc.StopSignal(DESIGN)
    data = model.simulate(model.defaults, 60, seed=1, ssd=[0.1, 0.2, 0.3], stop_share=0.5)
    assert data.groupby(["S", "SSD"]).size().tolist() == [10] * 6
