import pytest

import dmc_widgets as dmc


def test_the_estimates_are_those_that_table_1_counts(real_data):
    table = real_data("tran2021")
    counts = {"v": 1893, "a": 890, "z": 203, "Ter": 857, "sv": 317, "sz": 278, "st0": 352}
    assert table["parameter"].value_counts().to_dict() == counts
    assert "CC BY 4.0" in table.attrs["credit"]


def test_estimates_are_not_listed_as_trial_tables():
    assert "tran2021" not in dmc.datasets.names()
    assert "tran2021" in dmc.datasets.names(trials_only=False)


def test_a_missing_copy_says_where_to_put_one(monkeypatch, tmp_path):
    monkeypatch.setenv("DMC_WIDGETS_DATA", str(tmp_path))
    with pytest.raises(dmc.datasets.DataUnavailable, match=r"DDM_cleaned\.xlsx"):
        dmc.datasets.load("tran2021")
