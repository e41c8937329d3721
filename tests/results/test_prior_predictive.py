import numpy as np
import pytest

import dmc_widgets as dmc
from dmc_widgets.models.prior import JointPrior
from dmc_widgets.priors import Uniform
from dmc_widgets.results.prior_predictive import observed_statistics, prior_predictions


def test_accuracy_is_the_closed_form_at_each_point_of_the_prior(design):
    model = dmc.DDM(design, fixed={"a": 1, "z": 0.5, "t0": 0.3})
    prior = {"v": Uniform(0, 2)}
    v = JointPrior(model, prior).sample(50, seed=3)["v"]
    np.testing.assert_allclose(prior_predictions(model, prior, 50, 3).people["choice"], 1 / (1 + np.exp(-v)), atol=1e-5)


@pytest.mark.parametrize("kind", ["unscored", "stopping"])
def test_a_sure_prior_predicts_its_own_simulation(design, kind):
    model = dmc.DDM(dmc.Design({"S": ["x"]}, ["down", "up"])) if kind == "unscored" else dmc.StopSignal(design)
    sure = {name: Uniform(value, value + 1e-6) for name, value in model.defaults.items()}
    predicted = prior_predictions(model, sure, n=1)
    observed = observed_statistics(model, model.simulate(model.defaults, 20_000, 1, ssd=[0.2]))
    np.testing.assert_allclose(predicted.people, observed.people, rtol=0.02)
    assert predicted.choice == ("P(up)" if kind == "unscored" else "accuracy")
