"""The likelihoods against independent truth: reference values, and their definitions at random extremes."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

import dmc_widgets as dmc
from tests import oracles
from tests.workloads import DESIGN, REFERENCE

CASES = [json.loads(line) for line in (REFERENCE / "likelihoods.jsonl").read_text().splitlines()]


def log_likelihood(kind, theta, **trial):
    vary = {name.partition(".")[0]: "M" if "." in name else [] for name in theta}
    return getattr(dmc, kind)(DESIGN, vary, fixed={}).log_likelihood(theta, pd.DataFrame([trial]))[0]


def scales(low, high):
    return st.floats(np.log(low), np.log(high)).map(np.exp)


def or_zero(strategy):
    return st.just(0.0) | strategy


def assert_close(value, expected):
    assert value == pytest.approx(float(expected), rel=1e-6, abs=1e-5)


@pytest.mark.parametrize("kind", ["DDM", "LBA", "LNR", "Wald", "StopSignal"])
def test_every_reference_value(kind):
    cases = [case for case in CASES if case["model"] == kind]
    assert len(cases) > 50
    for case in cases:
        value = log_likelihood(kind, case["theta"], **{name: case[name] for name in ("S", "R", "RT", "SSD")})
        assert value == pytest.approx(case["log_likelihood"], abs=1e-6), case


def race_matches(kind, oracle, t, shared, winner, loser):
    expected = oracles.mp.log(oracle(t, **shared, **winner)[0] * oracle(t, **shared, **loser)[1])
    assume(abs(oracles.mp.im(expected)) == 0 and expected > -1000)
    theta = shared | {f"{k}.true": v for k, v in winner.items()} | {f"{k}.false": v for k, v in loser.items()}
    onset = {} if kind == "StopSignal" else {"t0": 0.0}
    stop = {"muS": 0.2, "sigmaS": 0.05, "tauS": 0.05} if kind == "StopSignal" else {}
    assert_close(log_likelihood(kind, theta | onset | stop, S="s1", R="r1", RT=t, SSD=None), expected)


RATES = st.fixed_dictionaries({"mean_v": st.floats(-6, 9), "sd_v": scales(0.15, 3)})


@settings(max_examples=100)
@given(scales(0.005, 60), or_zero(scales(1e-9, 5)), scales(0.003, 5), RATES, RATES)
def test_lba_at_extremes(t, A, B, winner, loser):
    race_matches("LBA", oracles.lba, t, {"A": A, "B": B}, winner, loser)


DRIFTS = st.fixed_dictionaries({"v": or_zero(scales(1e-6, 12))})


@given(scales(0.005, 20), or_zero(scales(1e-8, 3)), scales(0.02, 5), DRIFTS, DRIFTS)
def test_wald_at_extremes(t, A, B, winner, loser):
    race_matches("Wald", oracles.wald, t, {"A": A, "B": B}, winner, loser)


LOGS = st.fixed_dictionaries({"meanlog": st.floats(-4, 3), "sdlog": scales(0.05, 3)})


@given(scales(1e-4, 60), LOGS, LOGS)
def test_lnr_at_extremes(t, winner, loser):
    race_matches("LNR", oracles.lognormal, t, {}, winner, loser)


RUNNERS = st.fixed_dictionaries({"mu": st.floats(0.1, 1), "sigma": scales(0.002, 0.6), "tau": scales(0.002, 1.5)})


@given(st.floats(-0.2, 4), RUNNERS, RUNNERS)
def test_ex_gaussian_at_extremes(t, winner, loser):
    race_matches("StopSignal", oracles.ex_gaussian, t, {}, winner, loser)


@settings(max_examples=100)
@given(RUNNERS, RUNNERS, RUNNERS, st.floats(0, 0.8))
def test_successful_stop_at_extremes(true, false, stop, ssd):
    triples = [(one["mu"], one["sigma"], one["tau"]) for one in (true, false, stop)]
    expected = oracles.stopping_chance(triples[:2], triples[2], ssd)
    assume(expected > 1e-100)
    theta = {f"{k}{end}": v for one, end in ((true, ".true"), (false, ".false"), (stop, "S")) for k, v in one.items()}
    assert_close(log_likelihood("StopSignal", theta, S="s1", R=None, RT=None, SSD=ssd), np.log(expected))


@settings(max_examples=80)
@example(t=0.3, a=1, v=0, z=0.5, sv=0, room=1, st0=0.3)  # Starts touch the bounds, so the density is singular at t0.
@given(
    t=scales(0.001, 15),
    a=scales(0.25, 7),
    v=st.floats(-9, 9),
    z=st.floats(0.01, 0.99),
    sv=or_zero(scales(0.01, 8)),
    room=or_zero(scales(1e-6, 1) | st.floats(0.3, 1)),
    st0=or_zero(scales(1e-5, 0.8)),
)
def test_ddm_at_extremes(t, a, v, z, sv, room, st0):
    sz = room * 2 * min(z, 1 - z)
    expected = oracles.log_ddm(t, a, v, z, sv, sz, st0)
    assume(expected > -900)
    theta = {"a": a, "v": v, "z": z, "t0": 0.2, "sv": sv, "sz": sz, "st0": st0}
    assert_close(log_likelihood("DDM", theta, S="s2", R="r1", RT=0.2 + t), expected)
    assert_close(log_likelihood("DDM", theta | {"z": 1 - z}, S="s1", R="r2", RT=0.2 + t), expected)


@pytest.mark.parametrize("kind", ["DDM", "LBA", "LNR"])
def test_a_row_has_the_same_value_alone_as_among_others_that_share_its_panels(kind):
    model = getattr(dmc, kind)(DESIGN, include="st0")
    times = model.defaults["t0"] + np.concatenate([np.geomspace(0.003, 25, 60), [-0.01, 0]])
    data = pd.DataFrame({"S": "s1", "R": "r2", "RT": times})
    alone = [model.log_likelihood(model.defaults, data[row : row + 1])[0] for row in range(len(data))]
    np.testing.assert_allclose(model.log_likelihood(model.defaults, data), alone, rtol=1e-4, atol=1e-6)
    assert np.isfinite(alone[:-2]).all()


def test_d_moves_the_two_responses_apart():
    plain, with_d = dmc.DDM(DESIGN), dmc.DDM(DESIGN, include="d")
    data = pd.DataFrame({"S": "s1", "R": ["r1", "r2"], "RT": 0.6})
    shifted = data.assign(RT=[0.58, 0.62])  # The upper response, r2, is 0.04 s ahead of the lower.
    np.testing.assert_allclose(
        with_d.log_likelihood(plain.defaults | {"d": 0.04}, data), plain.log_likelihood(plain.defaults, shifted)
    )


@pytest.mark.parametrize("kind", [dmc.DDM, dmc.LBA, dmc.LNR, dmc.Wald])
def test_impossible_rows_have_no_floor(kind):
    model = kind(DESIGN)
    times = [model.defaults["t0"], 0.01, -1, np.inf, -np.inf, np.nan, 0.7]
    data = pd.DataFrame({"S": "s1", "R": ["r1"] * 5 + [None, "r1"], "RT": times})
    values = model.log_likelihood(model.defaults, data)
    assert values[:-1].tolist() == [-np.inf] * 6
    assert np.isfinite(values[-1])
    assert model.log_likelihood(model.defaults, data[:0]).shape == (0,)
