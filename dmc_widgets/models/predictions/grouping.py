"""How trials are pooled into conditions, and responses into outcomes."""

import itertools
from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np
import pandas as pd

from dmc_widgets.data.labels import listing, suggestion
from dmc_widgets.models.design import Cell, Design
from dmc_widgets.models.parameter_map import as_list
from dmc_widgets.models.pathways import recorded
from dmc_widgets.numerics.arrays import Ints

type Split = Literal["accuracy", "response", "none"]


class Grouping:
    """Conditions and outcomes: the first two axes of every summary.

    Args:
        by: The factors whose levels are kept apart; by default all of them. The rest are pooled.
        split: "accuracy" gives the outcomes "correct" and "error", "response" one for each response that leaves an
            RT, and "none" only "any". By default it is "accuracy" if every cell has a correct response.

    Attributes:
        conditions: The levels of each condition, in the order of `by`.
    """

    def __init__(self, design: Design, by: str | Iterable[str] | None = None, split: Split | None = None) -> None:
        self.design = design
        self.by = list(design.factors) if by is None else list(dict.fromkeys(as_list(by)))
        for name in self.by:
            if name not in design.factors:
                raise ValueError(
                    f"by names {name!r}, which is not a factor.{suggestion(name, design.factors)} "
                    f"The factors are {listing(design.factors)}."
                )
        scored = all(design.correct_response(cell) for cell in design.cells)
        self.split = split or ("accuracy" if scored else "response")
        outcomes = {"accuracy": ["correct", "error"], "response": recorded(design), "none": ["any"]}
        if self.split not in outcomes:
            raise ValueError(f"split must be one of {listing(outcomes)}, not {split!r}.")
        if self.split == "accuracy" and not scored:
            raise ValueError("Some cells of this design have no correct response, so use split='response'.")
        self.outcomes = outcomes[self.split]
        self.conditions = list(itertools.product(*(design.factors[name] for name in self.by)))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.conditions), len(self.outcomes)

    @property
    def labels(self) -> list[str]:
        """A short name for each condition."""
        return [", ".join(levels) or "all trials" for levels in self.conditions]

    @property
    def index(self) -> pd.Index:
        """The conditions, as the index of a table."""
        if len(self.by) > 1:
            return pd.MultiIndex.from_tuples(self.conditions, names=self.by)
        return pd.Index(self.labels, name=self.by[0] if self.by else None)

    def condition_of(self, cells: Sequence[Cell]) -> Ints:
        places = {levels: place for place, levels in enumerate(self.conditions)}
        return np.array([places[tuple(cell[name] for name in self.by)] for cell in cells], dtype=np.int64)

    def outcome_of(self, cell: Cell, response: str) -> int:
        """The place in `outcomes` of a response that leaves an RT."""
        if self.split == "accuracy":
            return int(response != self.design.correct_response(cell))
        return self.outcomes.index(response) if self.split == "response" else 0
