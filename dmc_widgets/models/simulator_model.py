"""A model that is known only by a simulator of whole trials."""

from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np

from dmc_widgets.models.custom_race import DEFAULT_SIMULATIONS, approximation_note, checked_simulations
from dmc_widgets.models.design import Cell, Design
from dmc_widgets.models.parameter import ST0, T0, Parameter, described
from dmc_widgets.models.pathways import Pathway, Runner, SingleProcess
from dmc_widgets.models.process_model import ProcessModel, Values
from dmc_widgets.models.user_functions import ModelError, UserFunction
from dmc_widgets.numerics.arrays import Floats, Ints
from dmc_widgets.numerics.even_noise import EvenNoise
from dmc_widgets.numerics.python_kernel import PythonKernel
from dmc_widgets.numerics.smoothing import Smoothed
from dmc_widgets.priors import Distribution


class SimulatorModel(ProcessModel):
    """For a process that is not a race of independent accumulators. Its likelihood is approximated from simulations.

    `t0`, and the optional `st0`, `gf` and `lapse`, are added. For the other arguments, see `ProcessModel`.

    Args:
        simulate: `simulate(rng, n, ...)` takes the parameters by name and returns two arrays: each trial's response,
            as an index into the design's responses, and its decision time. A parameter that varies by `M`, `R` or a
            class comes as an array, with an entry for each response.
        parameters: Each one's default prior, or its full `Parameter`.
    """

    def __init__(
        self,
        design: Design,
        simulate: Callable[..., Any],
        parameters: Mapping[str, Parameter | Distribution],
        *arguments: Any,
        name: str = "Simulator model",
        simulations: int = DEFAULT_SIMULATIONS,
        **options: Any,
    ) -> None:
        own = described(parameters, taken=["t0", "st0", "gf", "lapse"])
        self.name, self.simulations = name, checked_simulations(simulations)
        self._simulate = UserFunction(simulate, "simulate").taking(["rng", "n"], own)
        self._inputs = list(self._simulate.arguments)
        self.families = {name: own[name] for name in self._inputs} | {"t0": T0, "st0": ST0}
        super().__init__(
            design, *arguments, parameters={k: v for k, v in own.items() if k not in self._inputs}, **options
        )
        self.simulate(self.defaults, 3, seed=0)  # Meet a mistake now.

    def check_design(self) -> None:
        if any(self.design.available(cell) != self.design.responses for cell in self.design.cells):
            raise ValueError("A simulator of whole trials needs the same responses in every cell.")

    @cached_property
    def _by_response(self) -> list[bool]:
        return [self.map.differs_within_trial(name) for name in self._inputs]

    def decide(self, cell: Cell, trial: Values, accumulators: dict[str, Values]) -> list[Pathway]:
        table = tuple(own[name] for name in self._inputs for own in accumulators.values())
        onsets, cost = [own["t0"] for own in accumulators.values()], 100 + self.simulations / 40
        runners = tuple(
            Runner(response, self._kernel, onsets[index], (index, *table), cost=cost)
            for index, response in enumerate(accumulators)
        )
        return [SingleProcess(1.0, runners, trial["st0"], partial(self._finish, table, onsets))]

    def _finish(
        self, table: tuple[float, ...], onsets: list[float], rng: np.random.Generator, n: int
    ) -> tuple[Ints, Floats]:
        responses, times = self._draw(table, rng, n)
        return responses, times + np.array(onsets)[responses]

    def _draw(self, table: tuple[float, ...], rng: np.random.Generator, n: int) -> tuple[Ints, Floats]:
        count = len(self.design.responses)
        rows = zip(self._inputs, np.reshape(table, (-1, count)), self._by_response, strict=True)
        result = self._simulate(rng, n, **{name: row if apart else float(row[0]) for name, row, apart in rows})
        if not isinstance(result, tuple) or len(result) != 2:
            raise ModelError(f"Your function simulate must return (responses, times), but it returned {result!r:.60}.")
        responses, times = (self._simulate.array(part, n) for part in result)
        if not np.isin(responses, np.arange(count)).all():
            raise ModelError(f"Your function simulate must give each response as an index from 0 to {count - 1}.")
        if not (times >= 0).all():
            raise ModelError("Your function simulate must give decision times of 0 or more, and none that is NaN.")
        return responses.astype(np.int64), times

    @cached_property
    def _kernel(self) -> PythonKernel:
        count = len(self.design.responses)

        @lru_cache(maxsize=64)
        def smoothed(*table: float) -> list[Smoothed]:
            responses, times = self._draw(table, EvenNoise(self.simulations), self.simulations)
            return [Smoothed(times[responses == index], self.simulations) for index in range(count)]

        return PythonKernel(
            lambda values, times, _wins: smoothed(*values[2:])[int(values[1])].log_density(times - values[0]),
            2 + count * len(self._inputs),
        )

    def raise_deferred(self) -> None:
        self._kernel.raise_deferred()

    @property
    def is_approximate(self) -> bool:
        return True

    @property
    def notes(self) -> list[str]:
        return [*super().notes, approximation_note(self.simulations)]

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_kernel"}  # It holds an address.
