"""Simulates trials from a model's pathways."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

import numpy as np
import pandas as pd

from dmc_widgets.data.labels import label, listing
from dmc_widgets.models.design import Design
from dmc_widgets.models.pathways import Pathway, recorded
from dmc_widgets.numerics.arrays import Floats, Ints

MOST_TRIALS = 20_000_000

type Counts = int | Mapping[tuple[object, ...] | str, int]


def lay_out(design: Design, n: Counts) -> pd.DataFrame:
    """The conditions of `n` trials per cell, or of as many as a mapping from each cell's levels says."""
    keys = [design.key(cell) for cell in design.cells]
    counts: list[Any] = [n] * len(keys)
    if isinstance(n, Mapping):
        given = {tuple(map(label, key if isinstance(key, tuple) else [key])): count for key, count in n.items()}
        if unknown := given.keys() - set(keys):
            raise ValueError(
                f"n names {listing(unknown)}, which is not a cell. Give a level of each of "
                f"{listing(design.factors)}, in that order, as in {keys[0]}."
            )
        counts = [given.get(key, 0) for key in keys]
    for count in counts:
        if not isinstance(count, int | np.integer) or count < 0:
            raise ValueError(f"n must be a whole number of trials per cell, 0 or more, not {count!r}.")
    if (total := sum(map(int, counts))) > MOST_TRIALS:
        raise ValueError(f"That is {total:,} trials, and the limit is {MOST_TRIALS:,}. n counts trials per cell.")
    repeats = np.array(counts)
    table = pd.DataFrame(keys, columns=list(design.factors)).take(np.repeat(np.arange(len(keys)), repeats))
    return table.reset_index(drop=True)


def draw_outcomes(
    pathways: Sequence[Pathway], design: Design, rng: np.random.Generator, n: int, *, per_trial: bool = False
) -> tuple[Ints, Floats]:
    """For trials of one cell: the index of each response, or -1 where none is recorded, and its RT.

    With `per_trial`, the pathways' values may be arrays with an entry for each trial.
    """
    responses, times = np.empty(n, dtype=np.int64), np.empty(n)
    chance, taken = rng.random(n), np.zeros(n, dtype=np.int64)
    for edge in accumulate(pathway.probability for pathway in pathways[:-1]):
        taken += chance >= edge
    codes: dict[str | None, int] = {response: design.responses.index(response) for response in recorded(design)}
    for index, pathway in enumerate(pathways):
        if (rows := np.flatnonzero(taken == index)).size:
            options, chosen, finished = pathway.sample(rng, n if per_trial else rows.size)
            kept = rows if per_trial else slice(None)
            responses[rows] = np.array([codes.get(option, -1) for option in options])[chosen[kept]]
            times[rows] = finished[kept]
    unseen = (responses < 0) | ~(times < (design.deadline or np.inf))
    return np.where(unseen, -1, responses), np.where(unseen, np.nan, times)


def with_outcomes(table: pd.DataFrame, design: Design, responses: Ints, times: Floats) -> pd.DataFrame:
    """The table with its `R` and `RT`, less any trials that the design drops."""
    labels = pd.array(list(design.responses), dtype="str").take(responses, allow_fill=True)
    data = table.assign(R=labels, RT=times)
    return data[responses >= 0].reset_index(drop=True) if design.late == "dropped" else data
