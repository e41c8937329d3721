import pandas as pd
import pytest

import dmc_widgets as dmc
from dmc_widgets.widgets.runner import views
from dmc_widgets.widgets.runner.setups import Request, presets

MODEL = dmc.LNR(dmc.Design({"S": ["go"]}, ["go"]), vary={"meanlog": []}, fixed={"t0": 0.2})
THETA = {"meanlog": -1, "sdlog": 0.5}


@pytest.fixture
def runner():
    runner = dmc.RecoveryRunner(MODEL, THETA, n=30, replications=14)
    runner.background.wait()
    yield runner
    runner.close()


def run(runner):
    runner.run()
    runner.background.wait()


def test_run_carries_on_from_the_first_look_and_gives_what_recover_does(runner):
    assert len(runner.study) == 10 and "first look" in runner.message.text
    run(runner)
    direct = dmc.recover(MODEL, THETA, n=30, replications=14, seed=1, progress=False)
    pd.testing.assert_frame_equal(runner.study.table(), direct.table())
    run(runner)
    assert "complete" in runner.message.text


@pytest.mark.parametrize("truth", ["fixed", "scattered", "prior"])
def test_the_script_gives_the_same_study_and_every_view_draws(runner, truth):
    runner._truth.value, runner._replications.value = truth, 4
    run(runner)
    exec(runner.python(), namespace := {"model": MODEL})
    pd.testing.assert_frame_equal(namespace["study"].table(), runner.study.table())
    assert runner.study.table()["true"].nunique() == (2 if truth == "fixed" else 8)
    for view in views.VIEWS:
        runner._view.value = view
        assert len(runner._columns[1]._charts.charts) == 2 and not runner.message.text


@pytest.mark.parametrize("name", presets())
def test_each_presets_script_asks_for_the_same_study(name, monkeypatch):
    setup = presets()[name]
    request = Request(setup, next(iter(setup.truths.values())), setup.values or {}, 10, 3)
    recover = dmc.recover
    monkeypatch.setattr(dmc, "recover", lambda *args, **options: recover(*args, **options, start=False))
    exec(request.python(2).removesuffix("study.summary()"), namespace := {"dmc": dmc})
    study = request.study(2)
    assert namespace["study"].data(1).equals(study.data(1)) and namespace["study"].names == study.names


def test_two_studies_are_compared_and_either_can_be_opened(runner):
    runner._keep.value, runner._n.value = True, 480
    assert "earlier settings" in runner._stale.text
    run(runner)
    width = runner.numbers().set_index(["study", "parameter"])["width"]
    assert width["kept", "meanlog"] / width["latest", "meanlog"] == pytest.approx(4, rel=0.25)
    for kept, study in (True, runner.kept), (False, runner.study):
        runner.open_replication(3, kept)
        runner._opened.background.wait()
        medians = study.table().query("replication == 3")["median"]
        assert runner.fit.summary()["median"].tolist() == pytest.approx(medians.tolist())
    runner.open_replication(99)
    assert "has not been run" in runner.message.text


def test_a_long_run_waits_for_a_second_press_and_stop_keeps_what_is_done(runner, monkeypatch):
    monkeypatch.setattr(type(runner.study), "seconds_left", lambda _: 5 * 3600)
    runner._replications.value = 20_000
    run(runner)
    assert len(runner.study) == 10 and "about 5 hours" in runner.message.text
    runner._columns[1]._charts.observe(lambda _: runner.background.stop(), "charts")
    run(runner)
    assert 10 < len(runner.study) < 20_000 and "Stopped" in runner.message.text


def test_failures_are_shown():
    def broken(*_, **__):
        raise RuntimeError("<b>no fit</b>")

    runner = dmc.RecoveryRunner(MODEL, THETA, replications=3, fitter=broken)
    runner.background.wait()
    for view in views.VIEWS:
        runner._view.value = view
        assert "3 failed" in runner._columns[1].verdict.text and not runner.message.text
    runner.open_replication(1)
    assert "<b>no fit</b>" in runner._opened.message.text


def test_impossible_settings_get_a_sentence(runner):
    runner._sliders.values = THETA | {"sdlog": -1}
    assert "must be above 0" in runner.message.text
    run(runner)
    assert "must be above 0" in runner.message.text and len(runner.study) == 10
    with pytest.raises(ValueError, match="preset"):
        dmc.RecoveryRunner("9.9")
