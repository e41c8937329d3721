import base64
import re
from dataclasses import replace
from html import escape

import numpy as np
import pytest

import dmc_widgets as dmc
from tests.results.examples import awkward_fit, normal_fit, unconverged_fit


def test_it_has_everything_and_needs_nothing(tmp_path):
    data = awkward_fit().data.copy()
    data.attrs["credit"] = "Collected by <us> & co."
    fit = replace(awkward_fit(), data=data)
    page = dmc.report(fit, tmp_path / "report.html", "A <title>", full=True).read_text("utf-8")
    medians = [f"{median:.3f}" for median in fit.summary()["median"]]
    facts = [fit.verdict, data.attrs["credit"], "A <title>", *fit.model.parameters, *medians, np.__version__]
    for fact in [*facts, *map(repr, fit.prior.values()), dmc.__version__]:
        assert escape(fact, quote=False) in page
    assert "<th>seed of the fit</th><td>1</td>" in page and "<b>" not in page and "<script" not in page
    sources = re.findall(r'(?:src|href)="([^"]*)', page)
    assert len(sources) == 7 and all(source.startswith("data:") for source in sources)


def test_an_unconverged_fit_says_so_in_every_figure(tmp_path):
    with pytest.warns(dmc.ConvergenceWarning):
        page = dmc.report(unconverged_fit(), tmp_path / "report.html").read_text("utf-8")
    figures = re.findall(r'base64,([^"]*)', page)
    assert "Not converged" in page and figures
    assert all(b"has not converged" in base64.b64decode(figure) for figure in figures)


def test_it_overwrites_only_when_told_to_and_is_reproducible(tmp_path):
    path = tmp_path / "report.html"
    first = dmc.report(normal_fit(), path).read_text("utf-8")
    with pytest.raises(FileExistsError, match="overwrite=True"):
        dmc.report(normal_fit(), path, "Another")
    assert path.read_text("utf-8") == first == dmc.report(normal_fit(), path, overwrite=True).read_text("utf-8")
    with pytest.raises(FileNotFoundError, match="no folder"):
        dmc.report(normal_fit(), tmp_path / "missing" / "report.html")
