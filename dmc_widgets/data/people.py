"""A group's trial table, person by person."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import pandas as pd

from dmc_widgets.data.checks import MISSING, DataError, labels_in, name_rows
from dmc_widgets.data.labels import listing


def split_people(data: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each subject's rows, in the order in which the subjects first appear."""
    codes, subjects = labels_in(data, "subject")
    if not len(data):
        raise DataError("The data have no rows. If you selected some of a larger table, check that selection.")
    if (codes == MISSING).any():
        raise DataError(f"Column 'subject' is empty in {name_rows(data, codes == MISSING)}. Fill or drop those rows.")
    return dict(zip(subjects, (table for _, table in data.groupby(codes)), strict=True))


def describe_people(tables: dict[str, pd.DataFrame], factors: Sequence[str]) -> pd.DataFrame:
    """A row per subject, with their one level of each between-participant factor."""
    rows = []
    for subject, table in tables.items():
        levels = {factor: labels_in(table, factor)[1] for factor in factors}
        for factor, found in levels.items():
            if len(found) != 1:
                raise DataError(
                    f"Column {factor!r} must have one level per person to be a between-participant factor, but subject "
                    f"{subject!r} has {listing(found) or 'none'}. A factor within people belongs in the model's vary=."
                )
        rows.append([found[0] for found in levels.values()])
    return pd.DataFrame(rows, pd.Index(list(tables), name="subject"), list(factors))


@contextmanager
def naming(subject: str) -> Iterator[None]:
    """Say whose data an error is about."""
    try:
        yield
    except DataError as error:
        raise DataError(f"Subject {subject!r}: {error}") from None
