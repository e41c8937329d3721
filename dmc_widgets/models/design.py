"""The experiment: its factors and responses, which response is correct, and what goes unrecorded."""

import itertools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, Self

import pandas as pd

from dmc_widgets.data.checks import labels_in
from dmc_widgets.data.labels import label, listing, suggestion

MOST_CELLS = 10_000
_RESERVED = ("R", "RT", "M", "SSD", "subject")


class Cell(dict[str, Any]):
    """One level of each factor, and any covariates' values. Read it as `cell["S"]` or `cell.S`."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"the cell has no {name!r}, only {listing(self)}")
        return self[name]

    def __missing__(self, name: str) -> Any:
        raise KeyError(f"the cell has no {name!r}, only {listing(self)}")

    def __str__(self) -> str:
        return ", ".join(f"{name} = {value}" for name, value in self.items())


class Match(str):
    """A level of `M`. It equals "true" or "false", and also counts as true or false in an `if`."""

    def __bool__(self) -> bool:
        return self == "true"


class Design:
    """The factors of an experiment and its responses.

    Args:
        factors: Each factor's levels. `S` is the stimulus.
        responses: The responses. In the DDM the second is the upper bound.
        correct: A mapping from stimulus to response, or a function of the cell. None for a stimulus or cell means
            that no response is correct there. Left out, equal labels are correct.
        classes: Further ways to sort accumulators, beside `M` and `R`, for use in `vary`: for each name, a function
            of the cell and the accumulator's response that gives a label.
        available: A function of the cell that gives the responses on offer there, when that is not all of them.
        covariates: Numeric columns that parameters can be derived from, each with its usual range.
        withheld: The response that is made by doing nothing, in a go/no-go task. It leaves no `R` or `RT`.
        deadline: The time in seconds after which no response is recorded.
        late: Whether trials that miss the deadline stay in the data with no response, or are dropped from them.
    """

    def __init__(
        self,
        factors: Mapping[str, Iterable[object]],
        responses: Iterable[object],
        correct: Mapping[Any, object] | Callable[[Cell], object] | None = None,
        *,
        classes: Mapping[str, Callable[[Cell, str], object]] | None = None,
        available: Callable[[Cell], Iterable[object]] | None = None,
        covariates: Mapping[str, tuple[float, float]] | None = None,
        withheld: object = None,
        deadline: float | None = None,
        late: Literal["censored", "dropped"] = "censored",
    ) -> None:
        if not isinstance(factors, Mapping):
            raise TypeError("factors must map each factor to its levels, as in {'S': ['left', 'right']}.")
        self.factors = {name: _labels(levels, f"Factor {name!r}") for name, levels in factors.items()}
        self.responses = _labels(responses, "responses")
        self.covariates = {name: _range(name, ends) for name, ends in (covariates or {}).items()}
        _check_names([*self.factors, *self.covariates, *(classes or {})])
        if (count := math.prod(map(len, self.factors.values()))) > MOST_CELLS:
            raise ValueError(
                f"The factors cross into {count:,} cells, and the limit is {MOST_CELLS:,}. "
                "A numeric variable with many values belongs in covariates=."
            )
        self.cells = [
            Cell(zip(self.factors, levels, strict=True)) for levels in itertools.product(*self.factors.values())
        ]
        self.withheld = None if withheld is None else self._response(withheld, "withheld")
        self.deadline, self.late = _checked_deadline(deadline, late, self.withheld), late

        # The user's functions are called once, here. The tables that they leave can be compared, copied and stored.
        self._available = {self.key(cell): self._offered(cell, available) for cell in self.cells}
        self._correct = self._score(correct)
        self._classes = {
            name: {
                (self.key(cell), response): label(_call(f"classes[{name!r}]", function, cell, response))
                for cell in self.cells
                for response in self.available(cell)
            }
            for name, function in (classes or {}).items()
        }

    @classmethod
    def from_data(cls, data: pd.DataFrame, factors: str | Iterable[str] = (), **options: Any) -> Self:
        """The design with the stimuli, responses and levels that a trial table has, in sorted order.

        `factors` names the columns, beside `S`, that are factors. Other options are those of `Design`.
        """
        names = dict.fromkeys(["S", *([factors] if isinstance(factors, str) else factors)])
        levels = {name: _sorted(labels_in(data, name)[1]) for name in names}
        given = labels_in(data, "R")[1]
        if not given:
            raise ValueError("The data have no responses: the table has no rows, or column 'R' is empty.")
        # Someone who never gave one of the responses still had it to give.
        correct = options.get("correct")
        expected = correct.values() if isinstance(correct, Mapping) else []
        if correct is None and set(given) <= set(levels["S"]):
            expected = levels["S"]
        others = (label(response) for response in [*expected, options.get("withheld")] if response is not None)
        return cls(levels, options.pop("responses", None) or _sorted({*given, *others}), **options)

    def key(self, cell: Mapping[str, Any]) -> tuple[str, ...]:
        """A cell's levels, in the order of the factors."""
        return tuple(cell[name] for name in self.factors)

    def available(self, cell: Mapping[str, Any]) -> tuple[str, ...]:
        """The responses on offer in a cell."""
        return self._available[self.key(cell)]

    def correct_response(self, cell: Mapping[str, Any]) -> str | None:
        return self._correct[self.key(cell)]

    @property
    def is_scored(self) -> bool:
        """Whether any cell has a correct response."""
        return any(self._correct.values())

    @property
    def accumulator_factors(self) -> dict[str, tuple[str, ...]]:
        """The ways to tell the accumulators of one trial apart, with their levels."""
        classes = {name: tuple(dict.fromkeys(table.values())) for name, table in self._classes.items()}
        return {"M": ("true", "false"), "R": self.responses} | classes

    def accumulator_levels(self, cell: Mapping[str, Any], response: str) -> dict[str, str]:
        """One accumulator's level of each of `accumulator_factors`."""
        key = self.key(cell)
        classes = {name: table[key, response] for name, table in self._classes.items()}
        return {"M": Match("true" if response == self._correct[key] else "false"), "R": response} | classes

    def _response(self, value: object, source: str) -> str:
        if label(value) not in self.responses:
            raise ValueError(
                f"{source} gives {value!r}, but the responses are {listing(self.responses)}."
                f"{suggestion(value, self.responses)}"
            )
        return label(value)

    def _offered(self, cell: Cell, available: Callable[[Cell], Iterable[object]] | None) -> tuple[str, ...]:
        if available is None:
            return self.responses
        offered = _labels(_call("available", available, cell), f"available, for the cell {cell},")
        return tuple(sorted((self._response(one, "available") for one in offered), key=self.responses.index))

    def _score(
        self, correct: Mapping[Any, object] | Callable[[Cell], object] | None
    ) -> dict[tuple[str, ...], str | None]:
        if isinstance(correct, Mapping):
            by_stimulus = {label(stimulus): response for stimulus, response in correct.items()}
            if by_stimulus.keys() != set(self.factors["S"]):
                raise ValueError(
                    f"correct must name each stimulus, {listing(self.factors['S'])}, but it names "
                    f"{listing(by_stimulus) or 'none'}. Give None for a stimulus with no correct response."
                )
            answers = [by_stimulus[cell.S] for cell in self.cells]
        elif correct is not None:
            answers = [_call("correct", correct, cell) for cell in self.cells]
        elif len(self.responses) == 1:
            answers = [self.responses[0]] * len(self.cells)
        else:
            answers = [cell.S if cell.S in self.available(cell) else None for cell in self.cells]
        scored = {}
        for cell, answer in zip(self.cells, answers, strict=True):
            response = scored[self.key(cell)] = None if answer is None else self._response(answer, "correct")
            if response is not None and response not in self.available(cell):
                raise ValueError(f"{response!r} is correct in the cell {cell}, but is not available there.")
        return scored

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Design) and vars(self) == vars(other)

    def __repr__(self) -> str:
        """Python that builds this design again."""
        given = [f"factors={ {name: list(levels) for name, levels in self.factors.items()} }"]
        given.append(f"responses={list(self.responses)}")
        key = "(" + "".join(f"cell[{name!r}], " for name in self.factors).rstrip() + ")"
        by_stimulus = {cell.S: self.correct_response(cell) for cell in self.cells}
        if all(self.correct_response(cell) == by_stimulus[cell.S] for cell in self.cells):
            given.append(f"correct={by_stimulus}")
        else:
            given.append(f"correct=lambda cell: {self._correct}[{key}]")
        if self._classes:
            tables = (f"{name!r}: lambda cell, R: {table}[{key}, R]" for name, table in self._classes.items())
            given.append(f"classes={{{', '.join(tables)}}}")
        if set(self._available.values()) != {self.responses}:
            given.append(f"available=lambda cell: {self._available}[{key}]")
        given += [f"{name}={value!r}" for name in ("covariates", "withheld", "deadline") if (value := vars(self)[name])]
        given += ["late='dropped'"] if self.late == "dropped" else []
        return f"Design({', '.join(given)})"


def _labels(values: Iterable[object], what: str) -> tuple[str, ...]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise TypeError(f"{what} needs a list of labels, not {values!r}.")
    labels = tuple(map(label, values))
    if not labels or "" in labels or len(set(labels)) < len(labels):
        raise ValueError(f"{what} needs at least one label, with none blank or repeated; it has [{listing(labels)}].")
    return labels


def _sorted(labels: Iterable[str]) -> list[str]:
    """Numbers by size, then words."""
    return sorted(labels, key=lambda text: (float(text) if text.replace(".", "", 1).isdecimal() else math.inf, text))


def _range(name: str, ends: Sequence[float]) -> tuple[float, float]:
    if len(ends) != 2 or not -math.inf < ends[0] < ends[1] < math.inf:
        raise ValueError(f"Covariate {name!r} needs its usual range, as (lowest, highest), not {ends!r}.")
    return float(ends[0]), float(ends[1])


def _check_names(names: list[str]) -> None:
    if "S" not in names:
        raise ValueError("factors must include the stimulus, 'S', as in {'S': ['left', 'right']}.")
    for name in names:
        if not isinstance(name, str) or name in _RESERVED or names.count(name) > 1:
            raise ValueError(
                f"{name!r} cannot name a factor, covariate or class: each needs a name of its own, in text, "
                f"and {listing(_RESERVED)} are taken."
            )


def _checked_deadline(deadline: float | None, late: str, withheld: str | None) -> float | None:
    if late not in ("censored", "dropped"):
        raise ValueError(f"late must be 'censored' or 'dropped', not {late!r}.")
    if deadline is not None and not 0 < deadline < 100:
        raise ValueError(f"The deadline must be in seconds, between 0 and 100, not {deadline!r}.")
    if late == "dropped" and (deadline is None or withheld is not None):
        raise ValueError(
            "late='dropped' needs a deadline, and cannot go with a withheld response, which looks like a late one."
        )
    return None if deadline is None else float(deadline)


def _call(name: str, function: Callable[..., Any], cell: Cell, *arguments: str) -> Any:
    try:
        return function(Cell(cell), *arguments)
    except Exception as error:
        raise ValueError(f"Your {name} function failed for the cell {cell}: {type(error).__name__}: {error}") from error
