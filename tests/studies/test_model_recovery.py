"""Model recovery, on models that are easy to tell apart."""

import numpy as np
import pandas as pd
import pytest

import dmc_widgets as dmc
from dmc_widgets.priors import Normal
from dmc_widgets.studies.reading import read_study
from tests.workloads import DESIGN

MODELS = {"same": dmc.DDM(DESIGN), "differs": dmc.DDM(DESIGN, {"t0": "S"})}
SHARED = {"a": 1.2, "v": 1.5, "z": 0.5}
THETA = {"same": SHARED | {"t0": 0.3}, "differs": SHARED | {"t0.s1": 0.2, "t0.s2": 0.5}}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "study.jsonl"
    return dmc.recover_models(MODELS, THETA, 40, 4, {"v": Normal(1, 2)}, seed=1, path=path)


def test_the_confusion_tables_count_what_compare_would_choose(study):
    table = study.table().set_index(["replication", "generating", "fitted"]).sort_index()
    compared = dmc.compare(study.refit(3, "differs"), draws=1000)
    for criterion in ("DIC", "BPIC", "WAIC", "LOOIC"):
        np.testing.assert_allclose(table.loc[3, "differs"][criterion][compared.index], compared[criterion])
        confusion, winners = study.confusion(criterion), table[criterion].unstack().idxmin(axis=1).unstack()
        assert confusion.loc["same", "same"] == (winners["same"] == "same").mean()
        assert confusion.loc["differs"].to_dict() == {"same": 0, "differs": 1}
    assert (study.summary()["se"] > 0).all() and (study.summary()["replications"] == 4).all()


def test_its_record_is_read_back(study):
    pd.testing.assert_frame_equal(read_study(study.path).confusion(), study.confusion())
    assert "4 of 4 replications converged" in repr(study)


def test_mistakes():
    with pytest.raises(TypeError, match="at least two"):
        dmc.recover_models({"one": MODELS["same"]}, THETA)
    with pytest.raises(ValueError, match="names of models"):
        dmc.recover_models(MODELS, THETA["same"])
    with pytest.raises(ValueError, match="prior names 'other'"):
        dmc.recover_models(MODELS, THETA, prior={"other": {}})
    assert dmc.recover_models(MODELS, THETA, start=False).confusion("DIC").isna().all(axis=None)
