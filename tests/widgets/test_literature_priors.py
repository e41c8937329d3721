import pytest
from scipy import stats

import dmc_widgets as dmc


def test_filters_refit_and_the_python_repeats_it(real_data, design):
    published = real_data("tran2021")
    model = dmc.DDM(design, fixed={"st0": 0.2})
    fit = dmc.fit(model, model.simulate(model.defaults, 100, 1), seed=1)
    widget = dmc.LiteraturePriors(fit)
    widget.background.wait()
    assert widget.own["Ter"] == pytest.approx(fit.draws["t0"].median() + 0.1, abs=0.001)

    widget.tasks.value, widget.parameter.value = ["Perception Task"], "a"
    widget.background.wait()
    a = published.query("parameter == 'a' and task == 'Perception Task'")["estimate"]
    assert (
        f"above {stats.percentileofscore(a, widget.own['a'], 'mean'):.0f}% of the {len(a)} published"
        in widget.verdict.text
    )
    names = {}
    exec(widget.python(), names)
    assert names["review"].priors(model) == widget.prior(model) != dmc.priors.tran2021(model)

    widget.sample.value, widget.parameter.value = "random_dot_motion", "sz"
    widget.background.wait()
    assert "too few estimates of sz" in widget.verdict.text
    assert list(widget.numbers().index) == ["v", "a", "Ter"]
    assert widget.message.text == ""


def test_without_the_data_it_shows_the_papers_priors(monkeypatch, tmp_path):
    monkeypatch.setenv("DMC_WIDGETS_DATA", str(tmp_path))
    widget = dmc.LiteraturePriors({"v": 2})
    widget.background.wait()
    assert widget.message.text.startswith("Only the paper's priors can be shown.")


@pytest.mark.parametrize(("own", "message"), [({"t0": 0.3}, "Ter is t0"), ({"Ter": 350}, "seconds"), (3, "DDM fit")])
def test_wrong_arguments_are_refused(own, message):
    with pytest.raises((TypeError, ValueError), match=message):
        dmc.LiteraturePriors(own)
