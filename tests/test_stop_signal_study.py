"""Runs the manual's stop-signal study in full, and holds the page's tables to what comes out."""

import re
from pathlib import Path

import numpy as np
import pytest

PAGE = (Path(__file__).parents[1] / "docs" / "stop-signal-study.md").read_text("utf-8")


def stated(name):
    """The numbers in the table row that starts with this name."""
    (row,) = re.findall(rf"^\| `?{re.escape(name.replace('|', r'\|'))}`?(?: \(s\))? \|(.*)", PAGE, re.MULTILINE)
    return np.array(re.findall(r"\d+\.\d+", row), dtype=float)


def run(blocks):
    namespace = {}
    for block in re.findall(r"^```py\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)[:blocks]:
        exec(block, namespace)
    return namespace


def agrees(numbers, rows):
    """Medians and 95% intervals, to within their Monte Carlo error at 400 effective draws, and rounding."""
    found = rows[["median", "lower", "upper"]].to_numpy()
    return (np.abs(numbers.reshape(-1, 3) - found) < 0.2 * np.ptp(found, axis=1, keepdims=True) + 0.0005).all()


def test_the_description(real_data):
    real_data("stop_signal")
    described = run(1)["described"]
    for name, mean in described.mean().items():
        assert stated(name) == pytest.approx([mean], abs=0.0005)
    assert (described["failed-stop RT"] < described["go RT"]).all()


@pytest.mark.slow
def test_the_whole_study(real_data, tmp_path, monkeypatch):
    real_data("stop_signal")
    monkeypatch.chdir(tmp_path)
    study = run(None)
    group, check = study["group"], study["check"]
    assert study["separate"].converged
    assert group.converged
    for name in group.model.parameters:
        assert agrees(stated(name), group.summary().loc[[f"{name}_location", f"{name}_scale"]]), name
    for name in study["results"].index:
        assert agrees(stated(name), study["results"].loc[[name]]), name
    for name in ("sample", "population"):
        assert agrees(stated(name), study["agreement"].summary().loc[[name]]), name
    by_delay = zip(check.inhibition().itertuples(), check.signal_respond().itertuples(), strict=True)
    for fifth, (shares, times) in enumerate(by_delay, 1):
        numbers = stated(str(fifth))
        assert numbers[[0, 1, 5]] == pytest.approx([shares.SSD, shares.observed, times.observed], abs=0.0005)
        assert numbers[2:5] == pytest.approx([shares.predicted, shares.lower, shares.upper], abs=0.015)
        assert numbers[6:] == pytest.approx([times.predicted, times.lower, times.upper], abs=0.008)
