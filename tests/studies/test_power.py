import numpy as np
import pytest
import scipy.stats
from hypothesis import given, settings
from hypothesis import strategies as st

from dmc_widgets.studies.power import t_interval_width, t_test_power


@pytest.mark.parametrize("people", [2, 5, 30])
def test_power_and_width_are_those_of_simulated_t_tests(people):
    runs = 100_000
    test = scipy.stats.ttest_1samp(np.random.default_rng(1).normal(-0.3, 0.6, (runs, people)), 0, axis=1)
    low, high = test.confidence_interval()
    assert t_test_power(-0.3, 0.6, people) == pytest.approx((test.pvalue < 0.05).mean(), abs=4 * 0.5 / runs**0.5)
    assert t_interval_width(0.6, people) == pytest.approx((high - low).mean(), abs=4 * scipy.stats.sem(high - low))


def test_no_effect_is_detected_one_time_in_twenty():
    assert t_test_power(0, 1, [2, 20, 10_000]) == pytest.approx(0.05)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.floats(-1e3, 1e3), st.floats(1e-4, 1e3))
def test_more_people_never_hurt(effect, sd):
    people = np.unique(np.geomspace(2, 10_000, 30).astype(int))
    power = t_test_power(effect, sd, people)
    assert ((power > 0.05 - 1e-9) & (power <= 1)).all() and (np.diff(power) > -1e-9).all()
    assert (np.diff(t_interval_width(sd, people)) < 0).all()
