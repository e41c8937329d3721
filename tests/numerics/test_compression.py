import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from dmc_widgets.numerics.compression import compress


@given(st.integers(0, 1000), st.integers(1, 20_000), st.sampled_from([2, 3, 9]), st.sampled_from([1, 2, 8]))
def test_a_smooth_sum_is_kept(seed, trials, decimals, panels):
    rt = (0.3 + np.random.default_rng(seed).lognormal(-1, 0.5, trials)).round(decimals)
    times, counts = np.unique(rt, return_counts=True)
    nodes, weights = compress(times, counts.astype(float), panels)
    assert nodes.size <= 1 + 15 * panels
    assert nodes[0] == rt.min()
    assert (np.diff(nodes) >= 0).all()
    density = stats.lognorm(0.6, 0.27, 0.4).logpdf
    assert weights @ density(nodes) == pytest.approx(density(rt).sum(), abs=1e-3)
