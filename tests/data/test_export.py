import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dmc_widgets.data.export import to_csv


def rows(table):
    return list(csv.reader(io.StringIO(to_csv(table), newline="")))


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "  =1"])
def test_formulas_become_text_in_cells_headings_and_the_index(text):
    table = pd.DataFrame({text: pd.Categorical([text])}, pd.Index([text], name=text))
    assert rows(table) == [[f"'{text}"] * 2] * 2


def test_numbers_and_gaps_are_left_alone():
    table = pd.DataFrame({"x": [-1.5, np.nan], "level": ["-1", None]})
    assert rows(table) == [["x", "level"], ["-1.5", "-1"], ["", ""]]


@given(st.text('=+-@\t\r\n ,"a', min_size=1))
def test_any_text_stays_one_harmless_cell(text):
    _, (cell, number) = rows(pd.DataFrame({"label": [text], "n": [1]}))
    assert (cell.removeprefix("'"), number) == (text, "1")
    assert not cell.lstrip().startswith(("=", "+", "-", "@"))
