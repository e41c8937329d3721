import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from dmc_widgets.numerics.density_curve import smooth


@pytest.mark.parametrize("truth", [stats.norm(), stats.expon(), stats.uniform(), stats.beta(2, 1), stats.halfnorm()])
def test_the_curve_is_right_up_to_a_bound(truth):
    x, density = smooth(truth.ppf((np.arange(5000) + 0.5) / 5000), *truth.support())
    np.testing.assert_allclose(density, truth.pdf(x), atol=0.03 * truth.pdf(x).max())


@given(st.floats(0.3, 5), st.floats(0.3, 5), st.integers(20, 2000))
def test_it_is_a_density_within_the_bounds(a, b, n):
    x, density = smooth(np.random.default_rng(n).beta(a, b, n), 0, 1)
    assert 0 <= x[0] < x[-1] <= 1
    assert (density >= 0).all()
    assert np.trapezoid(density, x) == pytest.approx(1, abs=0.01)
