from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest

import dmc_widgets as dmc
from dmc_widgets.results.literature_report import literature_report


@pytest.fixture(scope="module")
def fits():
    model = dmc.DDM(dmc.Design({"S": ["=1+1", "<b>"]}, ["=1+1", "<b>"]), fixed={"st0": 0.1})
    return {f"p{v}": dmc.fit(model, model.simulate(model.defaults | {"v": v}, 40, v), seed=v) for v in (1, 2, 3)}


def test_it_states_what_the_paper_asks_for(fits):
    report = literature_report(fits, excluded={"p1": 4}, comparison=pd.DataFrame({"DIC": [1]}), chosen_by="DIC")
    said = report.methods["statement"]
    assert "s = 1" in said["Scaling"]
    assert "Seconds" in said["Unit of time"]
    assert "Relative" in said["Start point"]
    assert "the upper is '<b>'" in said["Bounds"]
    assert "accuracy coding" in said["Drift rate"]
    assert dmc.__version__ in said["Software"]
    assert list(report.participants["excluded"]) == [4, "Not stated.", "Not stated."]
    assert list(report.trials["trials"]) == [40] * 6

    own = report.estimates.loc["p2"]
    assert own["upper"]["Ter"] == pytest.approx(np.quantile(fits["p2"].draws["t0"], 0.975) + 0.05)
    assert own.loc[["st0", "sv"], ["median", "status"]].to_numpy().tolist() == [[0.1, "fixed"], [0, "not in the model"]]
    a, v = ([fit.draws[name].median() for fit in fits.values()] for name in "av")
    assert report.correlations["a"]["v"] == pytest.approx(np.corrcoef(a, v)[0, 1])


def test_files_keep_labels_as_text_and_overwrite_nothing(fits, tmp_path):
    report = literature_report(fits["p1"], task="=SUM(A1)")
    workbook = openpyxl.load_workbook(report.save(tmp_path / "report.xlsx"))
    assert workbook["draws"].max_row == 1001
    assert all(cell.data_type != "f" for sheet in workbook for row in sheet for cell in row)
    assert "<b>" not in report.save(tmp_path / "report.html").read_text("utf-8")
    with pytest.raises(FileExistsError):
        report.save(tmp_path / "report.xlsx")
    with pytest.raises(ValueError, match="must end in"):
        report.save(tmp_path / "report.doc")


def test_a_fit_that_has_not_converged_is_marked(fits):
    with pytest.warns(dmc.ConvergenceWarning):
        report = literature_report(fits | {"p1": replace(fits["p1"], ending="interrupted")})
    assert report.methods["statement"]["Convergence"] == "NOT CONVERGED for 'p1'."
    assert not report.estimates["converged"]["p1"].any()
    assert not report.draws["converged"]["p1"].any()


def test_another_model_reports_what_sets_its_scale(design, fits):
    model = dmc.LBA(design)
    fit = dmc.fit(model, model.simulate(model.defaults, 30, 1), seed=1)
    assert "sd_v = 1" in literature_report(fit).methods["statement"]["Scaling"]
    with pytest.raises(ValueError, match="same model"):
        literature_report(fits | {"other": fit})
