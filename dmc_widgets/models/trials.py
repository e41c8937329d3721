"""A trial table as codes into a model's cells and responses."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from dmc_widgets.data.checks import MISSING, DataError, level_codes, name_rows, numbers
from dmc_widgets.models.design import Cell, Design
from dmc_widgets.numerics.arrays import Floats, Ints


class Conditions(NamedTuple):
    """The distinct conditions of a table, and each row's index into them."""

    cells: list[Cell]
    of_row: Ints


def conditions(data: pd.DataFrame, design: Design, numeric: Sequence[str]) -> Conditions:
    """Sort rows by their levels and by the `numeric` columns. A missing `SSD` is None in a cell."""
    columns: dict[str, tuple[Ints, Sequence[object]]] = {
        name: (level_codes(data, name, levels), levels) for name, levels in design.factors.items()
    }
    for name in numeric:
        values = numbers(data, name)
        faulty = np.isinf(values) if name == "SSD" else ~np.isfinite(values)
        if faulty.any():
            raise DataError(f"Column {name!r} needs a finite number in {name_rows(data, faulty)}. Fill or drop those.")
        distinct, codes = np.unique(values, return_inverse=True)
        columns[name] = codes, [None if np.isnan(value) else value for value in distinct.tolist()]
    of_row = np.zeros(len(data), dtype=np.int64)
    for codes, labels in columns.values():
        of_row = pd.factorize(of_row * len(labels) + codes, sort=True)[0]
    cells = [
        Cell({name: labels[codes[row]] for name, (codes, labels) in columns.items()}) for row in one_row_each(of_row)
    ]
    return Conditions(cells, of_row)


def one_row_each(codes: Ints) -> Ints:
    """For codes that run from 0 with no gaps, a row that has each."""
    rows = np.empty(codes.max(initial=-1) + 1, dtype=np.int64)
    rows[codes] = np.arange(codes.size)
    return rows


def rows_by_code(codes: Ints) -> list[Ints]:
    """For each code from 0 up, the rows that have it."""
    return np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes)))[:-1]


def outcomes(data: pd.DataFrame, design: Design) -> tuple[Ints, Floats]:
    """Each row's index into the design's responses, and its RT; `MISSING` and NaN where there was no response."""
    responses, rt = level_codes(data, "R", design.responses, may_be_missing=True), numbers(data, "RT")
    if design.withheld is not None:
        withheld = responses == design.responses.index(design.withheld)
        if (timed := withheld & ~np.isnan(rt)).any():
            raise DataError(
                f"Column 'RT' has a time in {name_rows(data, timed)} for {design.withheld!r}, the response that is "
                "withheld. Make those RTs missing."
            )
        responses[withheld] = MISSING
    for empty, filled, faulty in (
        ("RT", "R", np.isnan(rt) & (responses != MISSING)),
        ("R", "RT", ~np.isnan(rt) & (responses == MISSING)),
    ):
        if faulty.any():
            raise DataError(
                f"Column {empty!r} is empty in {name_rows(data, faulty)} though {filled!r} is not. "
                "Drop those rows or, if there was no response, make both missing."
            )
    return responses, rt


def is_correct(data: pd.DataFrame, design: Design) -> pd.Series:
    """Whether each row has the correct response; missing where no response is correct."""
    cells, of_row = conditions(data, design, ())
    answers = [design.correct_response(cell) for cell in cells]
    expected = np.array(
        [MISSING if one in (None, design.withheld) else design.responses.index(str(one)) for one in answers]
    )
    correct = pd.Series(outcomes(data, design)[0] == expected[of_row], data.index, "boolean", "correct")
    return correct.mask(np.array([answer is None for answer in answers], dtype=bool)[of_row])
