"""Which parameter acts where: from `vary`, `fixed`, `include`, `tie` and `derive` to each accumulator's values."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from numbers import Real
from typing import Any, NamedTuple

from dmc_widgets.data.labels import listing, suggestion
from dmc_widgets.models.design import Cell, Design
from dmc_widgets.models.parameter import Parameter
from dmc_widgets.models.user_functions import UserFunction
from dmc_widgets.numerics.tape import Value

type Names = str | Iterable[str]
type Theta = Mapping[str, Value]


class Member(NamedTuple):
    """One of a family's parameters, such as `mean_v.easy.true`."""

    family: str
    levels: dict[str, str]
    description: Parameter


def as_list(names: Names | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def expand(name: str, members: Mapping[str, Member]) -> list[str]:
    """The parameters that a name stands for: itself, or all of its family."""
    return [name] if name in members else [one for one, member in members.items() if member.family == name]


def by_member[T](given: Mapping[str, T], members: Mapping[str, Member]) -> dict[str, T]:
    """A mapping with families spelled out. A parameter's own entry outranks its family's."""
    ordered = sorted(given, key=lambda name: name in members)
    return {one: given[name] for name in ordered for one in expand(name, members)}


class ParameterMap:
    """A model's parameter families laid over a design.

    Attributes:
        vary: The factors of each family that is in use.
        members: Every named parameter, whether free, fixed or tied.
    """

    def __init__(
        self,
        design: Design,
        families: Mapping[str, Parameter],
        vary: Mapping[str, Names],
        included: Iterable[str],
        derive: Mapping[str, Callable[..., Any]],
    ) -> None:
        self.design, self.families = design, dict(families)
        included = set(included)
        for option, names in (("vary", vary), ("include", included), ("derive", derive)):
            for name in names:
                self._check_family(name, option)
        self.derive = {name: self._derivation(name, function) for name, function in derive.items()}
        # A derived family has parameters of its own only if its function takes them: lambda v, trial: v + ...
        replaced = {name for name, function in self.derive.items() if name not in function.arguments}
        self.vary = {
            name: self._factors(name, as_list(vary.get(name)))
            for name, family in self.families.items()
            if name not in replaced and (family.off is None or name in included)
        }
        self.members = {name: member for family in self.vary for name, member in self._members(family).items()}
        self.fixed: dict[str, float] = {}
        self.tied: dict[str, str] = {}

    def fix(self, fixed: Mapping[str, float]) -> None:
        for name in fixed:
            self._check_member(name, "fixed")
        for name, value in by_member(fixed, self.members).items():
            limit = self.members[name].description.limit(name, value if isinstance(value, Real) else float("nan"))
            if not limit.holds:
                raise ValueError(f"{limit.rule}, but it is fixed at {value!r}.")
            self.fixed[name] = float(value)

    def tie(self, tied: Mapping[str, str]) -> None:
        for name, leader in tied.items():
            self._check_member(name, "tie")
            if leader not in self.members or leader in tied:
                raise ValueError(
                    f"tie makes {name!r} follow {leader!r}, which is not a single parameter with a value of its own."
                    f"{suggestion(leader, self.members.keys() - tied.keys())}"
                )
        self.tied = {name: leader for name, leader in by_member(tied, self.members).items() if name != leader}
        if both := self.tied.keys() & self.fixed.keys():
            raise ValueError(f"{listing(both)} cannot be both tied and fixed.")

    @property
    def free(self) -> dict[str, Member]:
        return {name: one for name, one in self.members.items() if name not in self.fixed and name not in self.tied}

    def levels(self, cell: Cell, response: str | None) -> dict[str, Any]:
        """What a parameter can depend on, for one accumulator or, with no response, for the whole trial."""
        return cell if response is None else cell | self.design.accumulator_levels(cell, response)

    def differs_within_trial(self, family: str) -> bool:
        """Whether a family can differ between the accumulators of one trial."""
        sources = [*self.vary.get(family, ()), *(self.derive[family].arguments if family in self.derive else ())]
        others = (name for name in sources if name in self.families and name != family)
        return bool(self.design.accumulator_factors.keys() & sources) or any(map(self.differs_within_trial, others))

    def name_at(self, family: str, levels: Mapping[str, Any]) -> str:
        """The name of the family's member that acts at these levels, after any tie."""
        name = ".".join([family, *(levels[factor] for factor in self.vary[family])])
        return self.tied.get(name, name)

    def value(self, family: str, levels: Mapping[str, Any], theta: Theta, pending: tuple[str, ...] = ()) -> Value:
        """A family's value at some levels. `pending` holds the derived families that are waiting for this one."""
        if family in self.derive and pending[-1:] != (family,):
            if family in pending:
                raise ValueError(f"derive goes in a circle: {' needs '.join([*pending, family])}.")
            function, pending = self.derive[family], (*pending, family)
            return function.call_traced(
                {name: self._argument(name, levels, theta, pending) for name in function.arguments}
            )
        if family not in self.vary:
            return self.families[family].off
        for factor in self.vary[family]:
            self._level(factor, levels, pending)
        name = self.name_at(family, levels)
        return self.fixed[name] if name in self.fixed else theta[name]

    def _argument(self, name: str, levels: Mapping[str, Any], theta: Theta, pending: tuple[str, ...]) -> Any:
        return self.value(name, levels, theta, pending) if name in self.families else self._level(name, levels, pending)

    def _level(self, name: str, levels: Mapping[str, Any], pending: tuple[str, ...]) -> Any:
        if name not in levels:
            raise ValueError(
                f"{pending[0]!r} has one value for the whole trial, so it cannot be derived from {name!r}."
            )
        return levels[name]

    def _derivation(self, family: str, function: Callable[..., Any]) -> UserFunction:
        known = [*self.families, *self.design.factors, *self.design.accumulator_factors, *self.design.covariates]
        derivation = UserFunction(function, f"derive[{family!r}]")
        for name, argument in inspect.signature(function).parameters.items():
            if name not in known and argument.default is argument.empty:
                raise ValueError(
                    f"derive[{family!r}] takes {name!r}, which is not a parameter, factor or covariate."
                    f"{suggestion(name, known)} Declare a new parameter with its prior in parameters=, "
                    "or a column of the data in the design's covariates=."
                )
        derivation.arguments = [name for name in derivation.arguments if name in known]
        return derivation

    def _factors(self, family: str, factors: list[str]) -> tuple[str, ...]:
        within_trial = self.design.accumulator_factors
        known = [*self.design.factors, *(within_trial if self.families[family].per_accumulator else ())]
        for factor in factors:
            if factor in within_trial and factor not in known:
                raise ValueError(
                    f"{family!r} has one value for the whole trial, so it cannot vary by {factor!r}, "
                    f"which tells accumulators apart. It can vary by {listing(known)}."
                )
            if factor not in known:
                raise ValueError(
                    f"vary makes {family!r} depend on {factor!r}, which the design does not have."
                    f"{suggestion(factor, known)} It can vary by {listing(known)}."
                )
        return tuple(dict.fromkeys(factors))

    def _members(self, family: str) -> dict[str, Member]:
        """One for each combination of levels that some accumulator has."""
        factors, description = self.vary[family], self.families[family]
        found = {
            tuple(levels[factor] for factor in factors)
            for cell in (self.design.cells if factors else self.design.cells[:1])
            for levels in (self.levels(cell, response) for response in self.design.available(cell))
        }
        known = self.design.factors | self.design.accumulator_factors
        members = {}
        for labels in sorted(
            found, key=lambda labels: [known[f].index(x) for f, x in zip(factors, labels, strict=True)]
        ):
            levels = dict(zip(factors, map(str, labels), strict=True))
            own = description.for_mismatch() if levels.get("M") == "false" else description
            members[".".join([family, *labels])] = Member(family, levels, own)
        if len(members) < len(found):
            raise ValueError(f"Two parameters of {family!r} would share a name. Take the dots out of the levels.")
        return members

    def _check_family(self, name: str, option: str) -> None:
        if name not in self.families:
            raise ValueError(
                f"{option} names {name!r}, which is not a parameter of this model.{suggestion(name, self.families)} "
                f"Its parameters are {listing(self.families, 30)}."
            )

    def _check_member(self, name: str, option: str) -> None:
        if not expand(name, self.members):
            raise ValueError(
                f"{option} names {name!r}, which is not a parameter of this model.{suggestion(name, self.members)} "
                f"With this vary, its parameters are {listing(self.members, 30)}."
            )
