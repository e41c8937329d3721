import arviz as az
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from dmc_widgets.numerics.convergence import diagnose


@given(st.integers(0, 1000), st.integers(2, 10), st.integers(60, 700), st.floats(-0.3, 0.95), st.floats(0, 1))
def test_matches_arviz(seed, chains, length, persistence, offset):
    rng = np.random.default_rng(seed)
    draws = signal.lfilter([1], [1, -persistence], rng.standard_t(3, (chains, length))).round(1)  # With ties.
    draws[0] += offset
    rhat, ess = diagnose(draws[..., None])
    assert rhat[0] == pytest.approx(az.rhat(draws))
    assert ess[0] == pytest.approx(az.ess(draws), rel=0.01)


def test_chains_that_never_move_or_have_hardly_begun_fail():
    assert diagnose(np.ones((8, 5000, 1)) * np.arange(8)[:, None, None]).failing().tolist() == [0]
    assert diagnose(np.random.default_rng(0).random((500, 4, 1))).failing().tolist() == [0]
