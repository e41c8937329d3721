import numpy as np
import pytest

import dmc_widgets as dmc
from tests.results import group_examples as examples


@pytest.fixture
def widget():
    widget = dmc.PriorPosterior(examples.group())
    yield widget
    widget.close()


def test_it_shows_the_population_or_a_person_under_it(widget):
    group = examples.group()
    assert widget.numbers().loc["now", "median"].tolist() == pytest.approx(group.summary()["median"].tolist())
    assert group.check_prior().narrowing["a_location"] > 2
    widget.level.value = "3"
    person = widget.numbers().loc["now"]
    assert person["median"].tolist() == pytest.approx(group.people["3"].summary()["median"].tolist())
    location, scale = group.summary()["median"][["v.easy_location", "v.easy_scale"]]
    assert person.prior_upper["v.easy"] == pytest.approx(location + 1.96 * scale, abs=0.01)


def test_an_edited_prior_is_refitted_on_request_as_its_python_would(widget):
    widget.parameter.value = "a_scale"
    widget.editor.bounds["upper"].value = "0.1"
    widget.background.wait()
    assert widget.fit is None
    widget.refit.click()
    widget.background.wait()
    assert widget.fit.draws["a_scale"].max() < 0.1
    assert list(widget.fits) == ["now", "As opened"]
    namespace = {"fit": examples.group()}
    exec(widget.python(), namespace)
    assert np.array_equal(namespace["refit"].values, widget.fit.values)
    widget.reset.click()
    assert widget.fit is examples.group()


def test_other_priors_are_compared():
    widget = dmc.PriorPosterior(examples.group(), compare={"low": {"a_location": dmc.priors.Normal(1, 0.05)}})
    widget.background.wait()
    assert dmc.sensitivity(widget.fits)["shift"]["a_location", "1. low"] < -1
    widget.close()
