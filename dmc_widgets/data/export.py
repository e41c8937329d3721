"""Tables as files that are safe to open in a spreadsheet."""

import re

import pandas as pd

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def as_text(cell: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula. Anything else is unchanged."""
    if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell


def to_csv(table: pd.DataFrame) -> str:
    """A table as CSV, with its index unless that only counts the rows."""
    counts_rows = table.index.names == [None] and pd.api.types.is_integer_dtype(table.index)
    safe = table.copy() if counts_rows else table.reset_index(allow_duplicates=True)
    for position, dtype in enumerate(safe.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            safe.isetitem(position, safe.iloc[:, position].astype(object).map(as_text).to_numpy())
    # Ending lines with both characters makes the writer quote a cell that holds either.
    return safe.rename(columns=as_text).to_csv(index=False, lineterminator="\r\n")
