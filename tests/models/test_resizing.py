import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dmc_widgets as dmc
from dmc_widgets.models.resizing import with_trials

MODEL = dmc.DDM(dmc.Design({"S": ["a", "b"]}, ["a", "b"]))
DATA = MODEL.simulate(MODEL.defaults, {("a",): 60, ("b",): 20}, 1)


@given(st.integers(1, 200), st.integers(0, 100))
def test_cells_keep_their_proportions_and_smaller_tables_nest(n, more):
    table, larger = with_trials(MODEL, DATA, n), with_trials(MODEL, DATA, n + more)
    assert len(table) == n
    assert abs((table["S"] == "b").sum() - n / 4) <= 1
    assert set(table["RT"][:80]) <= set(larger["RT"])
    assert MODEL.true_values(table) == MODEL.defaults


def test_real_data_can_only_shrink():
    real = pd.DataFrame(DATA.to_dict("list"))
    pd.testing.assert_frame_equal(with_trials(MODEL, real, 80), real)
    with pytest.raises(ValueError, match="only simulated data"):
        with_trials(MODEL, real, 81)
