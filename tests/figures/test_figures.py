import itertools
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib.image
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

import dmc_widgets as dmc
from dmc_widgets.fitting.single import sample
from tests.results.examples import awkward_fit, full_fit, normal_fit, simple_fit, stop_fit, unconverged_fit

OF_A_FIT = ["traces", "autocorrelation", "thinning", "posteriors", "profiles", "pairs"]
CHECKS = ["proportions", "percentiles", "densities", "cdfs"]


def draw(name, fit):
    if name == "contrasts":
        return dmc.figures.contrasts(fit.contrast(fit.model.parameters[-1]), fit.contrast(fit.model.parameters[1], 1))
    if name == "comparison":
        return dmc.figures.comparison({"$one$": fit, "_another, with a name that is far too long for its place": fit})
    return getattr(dmc.figures, name)(fit if name in OF_A_FIT else fit.predictive(20))


def drawn_texts(sheet, monkeypatch):
    """Each text that is really drawn, with its box."""
    found, original = [], Text.draw

    def record(text, renderer):
        if text.get_visible() and text.get_text().strip():
            found.append((text, text.get_window_extent(renderer)))
        original(text, renderer)

    with monkeypatch.context() as patch:
        patch.setattr(Text, "draw", record)
        FigureCanvasAgg(sheet).draw()
    return found


@pytest.mark.parametrize(
    ("name", "example"),
    [
        *itertools.product([*OF_A_FIT, *CHECKS, "contrasts", "comparison"], [awkward_fit]),
        *itertools.product([*CHECKS, "inhibition", "signal_respond", "pairs"], [stop_fit]),
        *itertools.product(["pairs", "posteriors", "proportions", "percentiles"], [normal_fit]),
    ],
)
def test_no_text_is_clipped_overlapped_or_read_as_mathematics(name, example, monkeypatch):
    sheet = draw(name, example())
    texts = drawn_texts(sheet, monkeypatch)
    assert texts
    for text, extent in texts:
        assert all(sheet.bbox.padded(1).contains(*corner) for corner in extent.corners()), text
        assert name == "thinning" or "$" not in text.get_text().replace(r"\$", ""), text
    upright = [(text, extent.padded(-0.5)) for text, extent in texts if text.get_rotation() % 90 == 0]
    for (one, first), (other, second) in itertools.combinations(upright, 2):
        assert not first.overlaps(second), (one, other)


@pytest.mark.filterwarnings("ignore::dmc_widgets.ConvergenceWarning")
@pytest.mark.parametrize("name", [*OF_A_FIT, *CHECKS, "contrasts", "comparison"])
def test_every_figure_of_an_unconverged_fit_says_so(name):
    assert any("has not converged" in text.get_text() for text in draw(name, unconverged_fit()).texts)


@pytest.mark.filterwarnings("ignore::dmc_widgets.ConvergenceWarning")
@pytest.mark.parametrize("name", OF_A_FIT)
def test_chains_that_never_moved_can_be_drawn(name, monkeypatch):
    fit = unconverged_fit()
    stuck = replace(fit, values=np.where(np.arange(5) == 0, 1.4, fit.values))
    assert not [text for text, _ in drawn_texts(draw(name, stuck), monkeypatch) if "nan" in text.get_text()]


def test_a_figure_shows_the_numbers_of_its_check():
    check = simple_fit().predictive()
    table, (correct, _) = check.proportions("F"), dmc.figures.proportions(check, "F").axes
    predicted, observed, ringed = (line.get_xdata() for line in correct.lines)
    assert list(observed) == list(ringed) == table.xs("correct", level="outcome")["observed"].tolist()
    assert list(predicted) == table.xs("correct", level="outcome")["predicted"].tolist()
    assert [label.get_text() for label in correct.get_yticklabels()] == ["F = easy", "F = hard"]


def test_a_large_design_is_pooled_unless_asked_otherwise():
    model = dmc.LNR(dmc.Design({"S": ["a", "b"], "F": range(4), "G": range(3), "H": range(3)}, ["a", "b"]))
    check = sample(model, model.simulate(model.defaults, 6, seed=1), seed=1).predictive(20)
    assert [axes.get_title() for axes in dmc.figures.cdfs(check).axes][::11] == ["F = 0\nG = 0", "F = 3\nG = 2"]
    with pytest.raises(ValueError, match=r"72 panels.*by="):
        dmc.figures.cdfs(check, by=["S", "F", "G", "H"])


def test_parameters_are_chosen_by_name_or_family():
    assert [axes.get_title() for axes in dmc.figures.posteriors(full_fit(), "v").axes] == ["v.easy", "v.hard"]
    with pytest.raises(ValueError, match="not a free parameter"):
        dmc.figures.traces(full_fit(), ["w"])
    with pytest.raises(TypeError, match="is of a fit"):
        dmc.figures.cdfs(full_fit().data)


def test_it_saves_at_print_resolution_and_as_vectors(tmp_path):
    sheet = dmc.figures.posteriors(normal_fit())
    sheet.savefig(tmp_path / "figure.png")
    sheet.savefig(tmp_path / "figure.svg")
    assert matplotlib.image.imread(tmp_path / "figure.png").shape[1] == int(300 * sheet.get_figwidth())
    assert ElementTree.parse(tmp_path / "figure.svg").findall(".//{*}path")


def test_the_palette_needs_no_matplotlib_and_figures_no_pyplot():
    code = """
import sys
from dmc_widgets.figures import palette
assert "matplotlib" not in sys.modules
from dmc_widgets.figures import cdfs, comparison, pairs, traces
assert "matplotlib.pyplot" not in sys.modules and "arviz" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
