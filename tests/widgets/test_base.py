import threading
from dataclasses import replace

import pytest

from dmc_widgets.models.parameter import T0
from dmc_widgets.widgets.frame import Frame
from dmc_widgets.widgets.sliders import ParameterSlider


def until_stopped(started):
    def work(job):
        started.set()
        job.stop.wait()
        return "partial"

    return work


@pytest.mark.parametrize(("ending", "expected"), [("stop", ["partial"]), ("close", []), ("replace", ["newer"])])
def test_only_stop_keeps_what_unfinished_work_has_done(ending, expected):
    frame, started, results = Frame("Test"), threading.Event(), []
    frame.background.start(until_stopped(started), results.append)
    started.wait()
    {
        "stop": frame.background.stop,
        "close": frame.close,
        "replace": lambda: frame.background.start(lambda job: "newer", results.append),
    }[ending]()
    frame.background.wait()
    assert results == expected


def test_an_error_in_background_work_becomes_an_escaped_sentence():
    frame = Frame("Test")
    frame.background.start(lambda job: float("<b>"))
    frame.background.wait()
    assert "'<b>'" in frame.message.text
    assert "<b>" not in frame.message.value


def test_a_slider_takes_a_value_beyond_its_range_as_it_is():
    slider = ParameterSlider("t0", T0, 0.912)
    assert slider.value == slider.slider.value == 0.912
    slider.slider.value = 0.25
    assert slider.value == 0.25


def test_a_slider_cannot_reach_an_excluded_bound():
    assert ParameterSlider("t0", replace(T0, open=True)).slider.min > 0
