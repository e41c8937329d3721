"""A race between accumulators that the user describes."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from dmc_widgets.models.design import Design
from dmc_widgets.models.parameter import ST0, T0, Parameter, described
from dmc_widgets.models.parameter_map import Names
from dmc_widgets.models.pathways import Runner
from dmc_widgets.models.process_model import Values
from dmc_widgets.models.race import RaceModel
from dmc_widgets.models.user_functions import ModelError, UserFunction
from dmc_widgets.numerics import tape
from dmc_widgets.numerics.arrays import Floats
from dmc_widgets.numerics.even_noise import EvenNoise
from dmc_widgets.numerics.python_kernel import PythonKernel
from dmc_widgets.numerics.recorded_kernel import RecordedKernel
from dmc_widgets.numerics.smoothing import Smoothed
from dmc_widgets.numerics.tape import Untraceable, Value
from dmc_widgets.priors import Distribution

DEFAULT_SIMULATIONS = 16_384  # A Sobol sequence is most even at a power of 2.
_PYTHON_COST = 200  # A call into Python, in units of the LBA's density.


class Accumulator:
    """An accumulator's finishing time. The functions take its parameters by name, and never see non-decision time.

    Args:
        parameters: Each one's default prior, or its full `Parameter`.
        simulate: `simulate(rng, n, ...)` returns n finishing times, using only that NumPy generator.
        density, cdf: `density(t, ...)` and `cdf(t, ...)`, for t above 0. Without them the likelihood is approximated
            from `simulations` finishing times.
        vary: What its parameters vary by, unless a model says otherwise; usually `{"rate": "M"}`.
    """

    def __init__(
        self,
        parameters: Mapping[str, Parameter | Distribution],
        simulate: Callable[..., Any],
        density: Callable[..., Any] | None = None,
        cdf: Callable[..., Any] | None = None,
        *,
        vary: Mapping[str, Names] | None = None,
        name: str = "Custom race",
        simulations: int = DEFAULT_SIMULATIONS,
    ) -> None:
        if (density is None) != (cdf is None):
            raise ValueError("A race needs both the density and the CDF. Give both, or only the simulator.")
        self.parameters = described(parameters, taken=["t0", "st0", "gf", "lapse"])
        self.vary, self.name, self.simulations = dict(vary or {}), name, checked_simulations(simulations)
        self._simulate = UserFunction(simulate, "simulate").taking(["rng", "n"], self.parameters)
        self._formulas = [
            UserFunction(function, role).taking(["t"], self.parameters)
            for role, function in (("cdf", cdf), ("density", density))
            if function is not None
        ]
        self.slow_reason = ""
        # Meet a mistake now, and on plain numbers, where its error is easiest to read.
        defaults = [parameter.default for parameter in self.parameters.values()]
        typical = float(np.median(self.draw(np.random.default_rng(0), 101, *defaults)))
        for function in self._formulas:
            function.call_traced(self._named(function, defaults), typical)
        _ = self.kernel

    def draw(self, rng: np.random.Generator, n: int, *values: float) -> Floats:
        """Finishing times; infinity for an accumulator that never finishes."""
        times = self._simulate.array(self._simulate(rng, n, **self._named(self._simulate, values)), n)
        if not (times >= 0).all():
            raise ModelError(
                f"Your function simulate gave a finishing time of {times[~(times >= 0)][0]:.3g}, given "
                f"{self._named(self._simulate, values)}. Return times of 0 or more, and np.inf for never."
            )
        return times

    @cached_property
    def kernel(self) -> RecordedKernel | PythonKernel:
        size = 1 + len(self.parameters)
        if not self._formulas:
            smoothed = lru_cache(maxsize=64)(self._smoothed)
            return PythonKernel(lambda values, times, wins: _read(smoothed(*values[1:]), times - values[0], wins), size)
        try:
            return RecordedKernel(
                lambda v, t: self._recorded(v, t, False), lambda v, t: self._recorded(v, t, True), size
            )
        except Untraceable as error:
            self.slow_reason = str(error)
            return PythonKernel(self._called, size)

    @property
    def cost(self) -> float:
        if isinstance(self.kernel, RecordedKernel):
            return 2
        return _PYTHON_COST if self._formulas else _PYTHON_COST + self.simulations / 20

    @property
    def is_approximate(self) -> bool:
        return not self._formulas

    def _named(self, function: UserFunction, values: Sequence[Value]) -> dict[str, Value]:
        return {name: value for name, value in zip(self.parameters, values, strict=True) if name in function.arguments}

    def _recorded(self, values: Sequence[Value], time: Value, wins: bool) -> Value:
        t, function = time - values[0], self._formulas[wins]
        result = function.call_traced(self._named(function, values[1:]), t)
        # A formula that has cancelled to a negative number or NaN, far out in a tail, counts as 0.
        size = result if wins else tape.minimum(1 - result, 1.0)
        return tape.select(t > 0, tape.select(size > 0, tape.log(size), -np.inf), -np.inf if wins else 0.0)

    def _called(self, values: list[float], times: Floats, wins: bool) -> Floats:
        t, function = times - values[0], self._formulas[wins]
        result = np.zeros(t.size)
        result[t > 0] = function.call_elementwise(self._named(function, values[1:]), t[t > 0])
        size = result if wins else np.minimum(1 - result, 1)
        return np.log(size, out=np.full(t.size, -np.inf), where=size > 0)

    def _smoothed(self, *values: float) -> Smoothed:
        return Smoothed(self.draw(EvenNoise(self.simulations), self.simulations, *values), self.simulations)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "kernel"}  # It holds addresses.


def _read(estimate: Smoothed, times: Floats, wins: bool) -> Floats:
    return estimate.log_density(times) if wins else estimate.log_survivor(times)


def checked_simulations(count: int) -> int:
    if not 1_000 <= count <= 10_000_000:
        raise ValueError(f"simulations must be from 1,000 to 10,000,000, not {count!r}.")
    return int(count)


def approximation_note(simulations: int) -> str:
    return (
        f"The likelihood is approximated from {simulations:,} simulations. Before you rely on an estimate, check "
        "that more simulations leave it where it is."
    )


class Race(RaceModel):
    """Each response has its own copy of an `Accumulator`. `t0`, and the optional `st0`, `gf` and `lapse`, are added.

    For the other arguments, see `ProcessModel`.
    """

    def __init__(self, design: Design, accumulator: Accumulator, *arguments: Any, **options: Any) -> None:
        if not isinstance(accumulator, Accumulator):
            raise TypeError(f"Race needs a dmc.Accumulator as its second argument, not {accumulator!r:.60}.")
        self.accumulator, self.name, self.default_vary = accumulator, accumulator.name, accumulator.vary
        self.families = {**accumulator.parameters, "t0": T0, "st0": ST0}
        super().__init__(design, *arguments, **options)

    def runner(self, response: str, values: Values) -> Runner:
        own = self.accumulator
        return Runner(
            response, own.kernel, values["t0"], tuple(values[name] for name in own.parameters), own.draw, cost=own.cost
        )

    def raise_deferred(self) -> None:
        self.accumulator.kernel.raise_deferred()

    @property
    def is_approximate(self) -> bool:
        return self.accumulator.is_approximate

    @property
    def notes(self) -> list[str]:
        own, notes = self.accumulator, super().notes
        if own.slow_reason:
            notes.append(f"The likelihood runs in Python, which is far slower, because {own.slow_reason}.")
        return [*notes, approximation_note(own.simulations)] if own.is_approximate else notes
