import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dmc_widgets as dmc
from dmc_widgets.studies.design_planning import Planning
from dmc_widgets.widgets.planner.blueprint import FIRST_FORM, MODELS, Blueprint

LABEL = (
    st.text(st.characters(exclude_characters=",.", codec="utf-8"), min_size=1, max_size=6).map(str.strip).filter(bool)
)
LABELS = st.lists(LABEL, min_size=2, max_size=2, unique=True)


@pytest.fixture
def planner():
    planner = dmc.DesignPlanner(run=False)
    planner._n.value, planner._replications.value = "20, 40", 4
    yield planner
    planner.close()


def edit(planner, **changes):
    planner._builder.form = planner._builder.form | changes


def run(planner):
    planner.run()
    planner.background.wait()


@settings(derandomize=True, max_examples=40, deadline=None)
@given(LABELS, LABELS, LABELS, LABEL.filter(lambda name: name not in ("S", "R", "M", "RT", "SSD")))
def test_the_python_rebuilds_the_model_whatever_was_typed(stimuli, responses, levels, name):
    factors = [{"name": name, "levels": ",".join(levels), "affects": ["B"]}]
    form = {"model": "LBA", "stimuli": ",".join(stimuli), "responses": ",".join(responses), "correct": [1, -1]}
    blueprint = Blueprint.from_form(FIRST_FORM | form | {"factors": factors, "include": ["st0"]})
    exec(blueprint.python(), namespace := {"dmc": dmc})
    assert namespace["design"] == dmc.Design(
        {"S": stimuli, name: levels}, responses, {stimuli[0]: responses[1], stimuli[1]: None}
    )
    assert namespace["model"].parameters == ["A", *(f"B.{level}" for level in levels), "t0", "mean_v", "st0"]


def test_the_python_gives_the_same_plan(planner):
    edit(planner, factors=[{"name": "it's", "levels": '"a\\, $b$', "affects": ["v"]}])
    run(planner)
    exec(planner.python(), namespace := {})
    assert namespace["design"] == planner.design and len(planner.plan.estimates) == 8
    pd.testing.assert_frame_equal(namespace["plan"].table(), planner.plan.table())


@pytest.mark.parametrize("name", MODELS)
def test_every_model_predicts_and_has_an_effect(planner, name):
    rate = next(iter(MODELS[name].default_vary), "v")
    factors = [{"name": "F", "levels": "x, y", "affects": [rate]}]
    edit(planner, model=name, factors=factors, affects={"S": [], "M": list(MODELS[name].default_vary), "R": []})
    first, second = planner._expected.effect
    assert not planner._design_fault.text + planner._value_fault.text
    assert planner.prediction.grouping.labels == ["x", "y"] and first.replace(".x", ".y") == second
    assert planner.theta[first] != planner.theta[second]


def test_values_outlive_new_labels_and_new_factors(planner):
    planner._expected._size.value = 0.7
    edit(planner, factors=[{"name": "F", "levels": "x, y", "affects": ["v"]}])
    assert planner.theta["v.x"] - planner.theta["v.y"] == pytest.approx(0.7)
    edit(planner, factors=[{"name": "F", "levels": "y, x", "affects": ["v", "a"]}])
    assert planner.theta["v.x"] - planner.theta["v.y"] == pytest.approx(0.7) and "a.x" in planner.theta


def test_a_new_spread_needs_no_fits_and_a_new_effect_says_that_it_does(planner):
    run(planner)
    before = planner.plan
    planner._keep.value, planner._expected._spread.value = True, 0.05
    assert planner.plan.estimates is before.estimates and planner.kept is before
    power = planner.numbers().query("participants == 10 and n == 40").set_index("design").power
    assert power["latest"] > power["kept"] and "earlier settings" not in planner._curves.warning.text
    planner._expected._size.value = 0.5
    assert "earlier settings" in planner._curves.warning.text


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"responses": "a, b, c"}, "exactly two responses"),
        ({"stimuli": "a, a"}, "none repeated"),
        ({"factors": [{"name": "S", "levels": "a", "affects": []}]}, "name of its own"),
        ({"factors": [{"name": str(k), "levels": "a, b", "affects": []} for k in range(30)]}, "holds 64"),
    ],
)
def test_an_impossible_design_gets_a_sentence_and_does_not_run(planner, changes, words):
    edit(planner, **changes)
    run(planner)
    assert words in planner._design_fault.text and words in planner.message.text and planner.plan is None


def test_a_long_run_waits_for_a_second_press(planner, monkeypatch):
    monkeypatch.setattr(Planning, "seconds_left", lambda _: 5 * 3600)
    run(planner)
    assert planner.plan is None and "about 5 hours" in planner.message.text
    run(planner)
    assert len(planner.plan.estimates) == 8
