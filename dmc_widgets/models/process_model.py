"""The base of a model that is described by its parameter families and its decision process."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from dmc_widgets.data.labels import listing
from dmc_widgets.models.design import Cell, Design
from dmc_widgets.models.model import Model
from dmc_widgets.models.parameter import GO_FAILURE, LAPSE, Limit, Parameter, described
from dmc_widgets.models.parameter_map import Names, ParameterMap, Theta, as_list
from dmc_widgets.models.pathways import Guess, Pathway
from dmc_widgets.numerics.tape import Tape, Untraceable, Value, is_constant
from dmc_widgets.priors import Distribution

type Values = dict[str, Value]
"""A value for each family."""

DEFAULT_LAPSE_RANGE = (0.0, 3.0)


class ProcessModel(Model):
    """A subclass lists its `families` and says in `decide` what happens on a trial. `gf` and `lapse` come from here.

    Args:
        vary: The factors that each parameter depends on, merged over the model's default. Besides the design's
            factors, an accumulator's can vary by `M` (whether it matches the stimulus) and `R` (its response).
        fixed: Constant values, for parameters or whole families.
        include: The optional parameters to free. Naming one in `vary`, `fixed` or `derive` also switches it on.
        tie: For a parameter or family, the parameter whose value it takes.
        derive: For a family, a function that gives its value. The function's arguments are named after what it needs:
            other parameters, factors, `M`, `R`, classes and covariates.
        parameters: New parameters for `derive` to use, each given by its prior or by a full `Parameter`.
        lapse_range: The times, in seconds, between which a lapse's RT falls.
    """

    families: Mapping[str, Parameter]
    default_vary: Mapping[str, Names] = {}
    has_accumulators = True

    def __init__(
        self,
        design: Design,
        vary: Mapping[str, Names] | None = None,
        fixed: Mapping[str, float] | None = None,
        include: Names = (),
        *,
        tie: Mapping[str, str] | None = None,
        derive: Mapping[str, Callable[..., Any]] | None = None,
        parameters: Mapping[str, Parameter | Distribution] | None = None,
        lapse_range: tuple[float, float] = DEFAULT_LAPSE_RANGE,
    ) -> None:
        if not isinstance(design, Design):
            raise TypeError(f"A model needs a Design, not a {type(design).__name__}. See Design.from_data.")
        if not 0 <= lapse_range[0] < lapse_range[1] < 100:
            raise ValueError(f"lapse_range must be (earliest, latest), in seconds, not {lapse_range!r}.")
        self.design, self.lapse_range = design, (float(lapse_range[0]), float(lapse_range[1]))
        self.check_design()
        vary, derive = dict(vary or {}), dict(derive or {})
        own = {**self.families, "gf": GO_FAILURE, "lapse": LAPSE}
        added = described(
            parameters or {}, taken=[*own, *design.factors, *design.accumulator_factors, *design.covariates]
        )
        families = {
            name: family if self.has_accumulators else replace(family, per_accumulator=False)
            for name, family in (own | added).items()
        }
        # With no correct response there is no match, and it is the responses that tell the accumulators apart.
        defaults = {
            name: ["R" if f == "M" and not design.is_scored else f for f in as_list(factors)]
            for name, factors in self.default_vary.items()
        }
        mentioned = {name.partition(".")[0] for name in [*vary, *derive, *(fixed or {}), *(tie or {})]}
        included = [*as_list(include), *(mentioned & families.keys())]
        self.map = ParameterMap(design, families, defaults | vary, included, derive)
        used = {name for function in self.map.derive.values() for name in function.arguments}
        if idle := (added.keys() - used) | (vary.keys() - self.map.vary.keys()):
            raise ValueError(f"{listing(idle)} would have no effect: no derive function takes it as an argument.")
        self.map.tie(tie or {})
        self.map.fix(self.default_fixed() if fixed is None else fixed)
        self.members, self.fixed = self.map.free, self.map.fixed
        self._own = [name for name in own if name in self.map.vary or name in derive or name in self.families]
        self._try_derivations()

    @abstractmethod
    def decide(self, cell: Cell, trial: Values, accumulators: dict[str, Values]) -> list[Pathway]:
        """The pathways of a trial with no lapse or go failure, from the trial's values and each accumulator's."""

    def check_design(self) -> None:
        """Refuse a design that the model cannot describe."""

    def joint_limits(self, values: Values) -> list[Limit]:
        """What must hold between the values of one accumulator, or of the trial if there are none."""
        return []

    def default_fixed(self) -> dict[str, float]:
        return {}

    def values(self, cell: Cell, theta: Theta) -> tuple[Values, dict[str, Values]]:
        """The values of the whole trial, and those of each response's accumulator, which include them."""
        families = self.map.families
        trial = {
            name: self.map.value(name, cell, theta)
            for name in [*self.families, "gf", "lapse"]
            if not families[name].per_accumulator
        }
        own = [name for name in self.families if name not in trial]
        levels = {response: self.map.levels(cell, response) for response in self.design.available(cell)}
        return trial, {r: trial | {name: self.map.value(name, levels[r], theta) for name in own} for r in levels}

    def pathways(self, cell: Cell, theta: Theta) -> list[Pathway]:
        trial, accumulators = self.values(cell, theta)
        attentive = 1 - trial["lapse"]
        pathways = [
            *(
                replace(pathway, probability=attentive * (1 - trial["gf"]) * pathway.probability)
                for pathway in self.decide(cell, trial, accumulators)
            ),
            Pathway(attentive * trial["gf"]),
            Guess(trial["lapse"], self.design.available(cell), *self.lapse_range),
        ]
        return [pathway for pathway in pathways if not is_constant(pathway.probability, 0)]

    def limits(self, cell: Cell, theta: Theta) -> list[Limit]:
        tied = {self.map.members[name].family for name in self.map.tied}
        limits = []
        for values in self.values(cell, theta)[1].values():
            limits += [
                self.map.families[name].limit(name, values[name])
                for name in values
                if name in self.map.derive or name in tied
            ]
            limits += self.joint_limits(values)
        return limits

    @property
    def rt_breaks(self) -> list[float]:
        return sorted({*super().rt_breaks, *(self.lapse_range if "lapse" in self._own else ())})

    @property
    def notes(self) -> list[str]:
        notes = []
        if "lapse" in self._own:
            notes.append("A lapse is any response at any time from {:g} to {:g} s.".format(*self.lapse_range))
        if not self.design.is_scored:
            notes.append("No response is correct in this design. If one should be, give the design correct=.")
        return notes

    def mean_non_decision_time(self) -> dict[str, str | float]:
        if "t0" not in self.map.vary or self.map.derive.keys() & {"t0", "st0"}:
            return {}
        ranges: dict[str, set[str | float]] = {}
        names = {name: name for name in self.members}
        for cell in self.design.cells:
            st0 = self.map.value("st0", cell, names) if "st0" in self.families else 0.0
            for response in self.design.available(cell):
                ranges.setdefault(self.map.name_at("t0", self.map.levels(cell, response)), set()).add(st0)
        return {name: found.pop() for name, found in ranges.items() if len(found) == 1 and name in self.members}

    def table(self) -> pd.DataFrame:
        rows = {}
        for cell in self.design.cells:
            correct = self.design.correct_response(cell)
            for response in self.design.available(cell) if self.has_accumulators else [None]:
                levels = self.map.levels(cell, response)
                key = self.design.key(cell) + (() if response is None else (response,))
                scoring = {"correct": correct or ""} if response is None else {"M": str(levels["M"])}
                rows[key] = scoring | {name: self._entry(name, levels) for name in self._own if self._is_on(name)}
        names = [*self.design.factors, *(["accumulator"] if self.has_accumulators else [])]
        return pd.DataFrame(rows.values(), pd.MultiIndex.from_tuples(list(rows), names=names))

    def _is_on(self, family: str) -> bool:
        return family in self.map.vary or family in self.map.derive

    def _entry(self, family: str, levels: Mapping[str, Any], deriving: str | None = None) -> str:
        if family in self.map.derive and family != deriving:
            arguments = self.map.derive[family].arguments
            return f"f({', '.join(self._entry(x, levels, family) if x in self.map.families else x for x in arguments)})"
        name = self.map.name_at(family, levels) if family in self.map.vary else family
        return f"{self.fixed[name]:g} (fixed)" if name in self.fixed else name

    def _advice_on(self, name: str) -> str:
        if name in self.map.families and not self._is_on(name):
            return f" It is optional: free it with include=[{name!r}]."
        if name in self.map.derive or name in self.map.tied:
            return " It takes its value from other parameters."
        if (family := str(name).partition(".")[0]) in self.map.vary and not self.map.vary[family]:
            return f" {family!r} has one value unless vary= gives it factors."
        return super()._advice_on(name)

    def _try_derivations(self) -> None:
        """Meet a mistake in a user's function now, and on numbers first, where its error is plainest."""
        if not self.map.derive:
            return
        symbols = dict(zip(self.members, Tape(len(self.members)).inputs, strict=True))
        for cell in self.typical_cells:
            self.values(cell, self.defaults)
        try:
            for cell in self.typical_cells:
                self.values(cell, symbols)
        except Untraceable as error:
            raise ValueError(
                f"{error}. A derived parameter can use arithmetic, if, abs, min and max, and exp, log, sqrt, tanh, erf "
                "and the normal CDF from math, NumPy or SciPy. Factors and covariates can go into any function."
            ) from error
