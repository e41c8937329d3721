"""The figures of studies draw the studies' own numbers."""

from pathlib import Path

import numpy as np
import pytest

import dmc_widgets as dmc
from dmc_widgets import figures
from dmc_widgets.studies.reading import read_study
from tests.workloads import DESIGN

MODEL = dmc.DDM(DESIGN)


def texts(artist):
    return [text.get_text() for text in artist.texts]


def test_recovery_draws_each_interval_and_says_what_went_wrong():
    study = read_study(Path(__file__).parents[1] / "studies" / "record_version_1.jsonl")
    sheet = figures.recovery(study, "v")
    (axes,) = sheet.axes
    assert [line[:, 1].tolist() for line in axes.collections[0].get_segments()] == [[1, 1.8], [1.2, 2], [1.7, 2.5]]
    assert "67%" in axes.get_title() and any("1 not converged, 1 failed" in text for text in texts(sheet))
    with pytest.raises(ValueError, match="has no 'B'"):
        figures.recovery(study, "B")
    with pytest.raises(TypeError, match="calibrate"):
        figures.ranks(study)


def test_ranks_and_varying_true_values():
    study = dmc.calibrate(MODEL, n=20, replications=5, seed=1)
    bars = figures.ranks(study, "v", bins=2).axes[0].containers[0]
    assert [bar.get_height() for bar in bars] == [(study.ranks["v"] < 0.5).sum(), (study.ranks["v"] >= 0.5).sum()]
    true, _ = figures.recovery(study, "v").axes[0].lines[0].get_data()
    np.testing.assert_array_equal(np.sort(true), np.sort(study.table().query("parameter == 'v'")["true"]))


def test_confusion_keeps_names_as_text():
    models = {"$x^$": MODEL, "other": dmc.DDM(DESIGN, fixed={"z": 0.1})}
    sheet = figures.confusion(dmc.recover_models(models, {"$x^$": MODEL.defaults}, 30, 1, seed=1))
    assert texts(sheet.axes[0]) == ["100%", "0%"] and sheet.png(50)
