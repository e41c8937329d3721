import numpy as np
import pandas as pd
import pytest
from scipy import stats

import dmc_widgets as dmc
from dmc_widgets.models.predictions import Observed, StopPredictor, integration_ssrt, observed_inhibition


@pytest.fixture(scope="module")
def model(design):
    return dmc.StopSignal(design, include=["tf", "gf"])


@pytest.mark.parametrize("ssd", [dmc.Staircase(), dmc.Staircase(0.13, 0.04, 0.1, 0.35), [0.1, 0.2, 0.2, 0.4]])
def test_stopping_matches_a_long_experiment(model, ssd):
    theta = model.defaults | {"tf": 0.15}
    data = model.simulate(theta, n=30_000, seed=1, ssd=ssd, stop_share=0.5)
    found, seen = StopPredictor(model, ssd)(theta), observed_inhibition(data)
    places = np.searchsorted(found.delays, seen.index)
    np.testing.assert_allclose(found.shares[places], seen.trials / seen.trials.sum(), atol=0.012)
    assert (np.abs(found.inhibition[places] - seen.p_respond) < 2 / np.sqrt(seen.trials)).all()
    assert found.integration_ssrt == pytest.approx(integration_ssrt(data), abs=0.004)
    times = np.linspace(0, 1.5, 30)
    for own, rows in ((found.go, data.SSD.isna()), (found.signal_respond, data.SSD.notna())):
        np.testing.assert_allclose(own.cdf(times), Observed(model.design, data[rows], (), "none").cdf(times), atol=0.01)


def test_the_ssrt_is_ex_gaussian_whatever_the_failures(model):
    found = StopPredictor(model, 0.2)(model.defaults | {"muS": 0.2, "sigmaS": 0.04, "tauS": 0.06, "tf": 0.3})
    times = np.linspace(0, 0.6, 20)
    np.testing.assert_allclose(found.ssrt_density(times), stats.exponnorm(1.5, 0.2, 0.04).pdf(times), rtol=1e-6)
    assert found.mean_ssrt == pytest.approx(0.26, abs=1e-7)


def test_the_usual_estimate_is_exact_for_a_constant_ssrt_at_one_delay(model):
    found = StopPredictor(model, 0.25)(model.defaults | {"sigmaS": 1e-4, "tauS": 1e-4, "tf": 0, "gf": 0})
    assert found.integration_ssrt == pytest.approx(found.mean_ssrt, abs=1e-5)


def test_the_usual_estimate_of_a_small_table_is_as_by_hand():
    go = pd.DataFrame({"RT": [0.3, 0.4, 0.5, np.nan], "SSD": np.nan})
    stop = pd.DataFrame({"RT": [0.3, np.nan], "SSD": [0.2, 0.1]})
    assert integration_ssrt(pd.concat([go, stop])) == pytest.approx(0.4 - 0.15)
    with pytest.raises(dmc.DataError, match="needs go trials"):
        integration_ssrt(go)


def test_bad_input_is_explained(model, design):
    with pytest.raises(ValueError, match="no stop signal"):
        StopPredictor(dmc.LBA(design))
    with pytest.raises(ValueError, match="distinct delays"):
        StopPredictor(model, dmc.Staircase(step=1e-6))
