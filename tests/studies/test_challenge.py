import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import dmc_widgets as dmc
from dmc_widgets.studies.challenge import Challenge


@settings(max_examples=15)
@given(seed=st.integers(0, 10_000), kind=st.sampled_from([dmc.DDM, dmc.LBA, dmc.Wald, dmc.LNR, dmc.StopSignal]))
def test_the_score_rises_from_the_defaults_to_the_truth(design, seed, kind):
    model = kind(design)
    challenge = Challenge(model, seed)
    truth = challenge.truth
    near = {name: truth[name] + 0.2 * (default - truth[name]) for name, default in model.defaults.items()}
    assert 0 == challenge.score(model.defaults) < challenge.score(near) < challenge.score(truth) == 100
    assert all(one.slider[0] <= truth[name] <= one.slider[1] for name, one in model.descriptions.items())
    assert model.true_values(challenge.data) is None
    np.testing.assert_allclose(challenge.table(near)["error"], [near[name] - truth[name] for name in truth])


def test_the_mismatch_is_the_total_variation_distance():
    model = dmc.LNR(dmc.Design({"S": ["x"]}, ["x"]), fixed={"sdlog": 0.5, "t0": 0.2})
    challenge = Challenge(model, seed=1)
    ((name, value),) = challenge.truth.items()
    assert challenge.mismatch({name: value + 0.5}) == pytest.approx(2 * stats.norm.cdf(0.5) - 1, abs=0.02)
