import numpy as np
import pytest

import dmc_widgets as dmc
from tests.results import group_examples as examples


def titles(sheet):
    return [axes.get_title().partition("\n")[0] for axes in sheet.axes]


def test_a_groups_parameters_are_chosen_by_name_family_or_kind():
    group = examples.group()
    assert titles(dmc.figures.posteriors(group, "t0")) == ["t0_location (s)", "t0_scale (s)"]
    assert titles(dmc.figures.traces(group, ["a_scale", "v"]))[:2] == ["a_scale", "v.easy_location"]
    assert len(dmc.figures.autocorrelation(group, "scale").axes) == 4
    assert titles(dmc.figures.posteriors(group.people["2"], "v")) == ["v.easy", "v.hard"]
    with pytest.raises(ValueError, match="nonsense"):
        dmc.figures.pairs(group, "nonsense")
    with pytest.raises(TypeError, match="Choose someone"):
        dmc.figures.profiles(group)


def test_individuals_are_in_order():
    group = examples.group()
    (axes,) = dmc.figures.individuals(group, "a").axes
    assert np.asarray(axes.lines[0].get_ydata()) == pytest.approx(np.sort(np.median(group.values[..., 0], axis=(0, 1))))


def test_the_report_has_both_levels_and_marks_an_unconverged_group(tmp_path):
    with pytest.warns(dmc.ConvergenceWarning):
        page = dmc.report(examples.unconverged(), tmp_path / "group.html").read_text("utf-8")
    for part in ("6 people", "<h2>People</h2>", "v.easy_scale", "Gamma(2", "Not converged", "averaged over people"):
        assert part in page
