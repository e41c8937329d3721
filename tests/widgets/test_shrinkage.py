import json

import pandas as pd
import pytest

import dmc_widgets as dmc
from dmc_widgets.widgets import shrinkage
from tests.results import group_examples


def test_it_opens_on_a_gain_from_pooling_and_its_python_repeats_it():
    widget = dmc.Shrinkage()
    errors = widget.pooling.errors().loc[widget.parameter]
    assert errors.idxmin() == "partial"
    assert not widget.pooling.caution
    namespace = {"dmc": dmc}
    exec(widget.python(), namespace)
    pd.testing.assert_frame_equal(namespace["pooling"].estimates, widget.pooling.estimates)
    assert widget.numbers().loc[(widget.parameter, "1"), "none_rmse"] == errors["none"]


def test_a_newer_change_replaces_an_older_one_and_the_person_stays_chosen():
    widget = dmc.Shrinkage(people=3)
    widget.person = 2
    drawn = []
    widget._picture.stage.observe(lambda change: drawn.append(change.new["title"]), "scene")
    widget.set(people=200)
    widget.set(people=4, trials=31)
    assert len(widget.pooling.group.data) == 124
    assert (drawn, widget.person) == (["4 people, 31 trials each"], "2")


def test_stop_keeps_the_last_fit_and_says_so():
    widget = dmc.Shrinkage(people=3)
    first = widget.pooling
    widget.set(people=200)
    widget.background.stop()
    assert widget.pooling is first
    assert "last finished fit" in widget.message.text
    assert "people=3," in widget.python()


def test_a_given_fit_has_no_sliders_and_warns_if_unconverged():
    widget = dmc.Shrinkage(group_examples.unconverged())
    assert widget.pooling.group is group_examples.unconverged()
    assert "Not converged: partial pooling" in widget._picture.warning.text
    assert not widget.numbers()["partial_converged"].any()
    with pytest.raises(ValueError, match="given data"):
        widget.set(people=5)


@pytest.mark.parametrize(
    "make",
    [
        dmc.LNR,
        pytest.param(dmc.LBA, marks=pytest.mark.slow),
        pytest.param(dmc.StopSignal, marks=pytest.mark.slow),
    ],
)
def test_every_parameter_of_a_given_model_can_be_drawn(design, make):
    widget = dmc.Shrinkage(make(design), people=3, trials=40)
    for name in widget.pooling.parameters:
        widget.parameter = name
        scene = widget._picture.stage.scene
        assert scene["label"].startswith(name)
        json.dumps(scene, allow_nan=False)
    assert not widget.message.text


def test_bad_input_is_refused():
    with pytest.raises(TypeError, match="takes a model"):
        dmc.Shrinkage("DDM")
    for name, value in (
        ("people", 1),
        ("people", shrinkage.MOST_PEOPLE + 1),
        ("trials", 2.5),
        ("spread", 0),
        ("seed", -1),
    ):
        with pytest.raises(ValueError, match=f"{name} must be"):
            dmc.Shrinkage(**{name: value})
