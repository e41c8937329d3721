import threading

import pytest

from dmc_widgets.widgets.frame import Frame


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
