"""The compiled likelihood, one for every model. It carries out a `Plan`, and calls each model's kernels by address."""

import math
from typing import NamedTuple

from dmc_widgets.numerics.arrays import Floats, Ints
from dmc_widgets.numerics.jit import call_kernel, compiled, helper, inlined, scratch
from dmc_widgets.numerics.quadrature import PANEL_NODES, PANEL_SIZE, measure_panel
from dmc_widgets.numerics.special import INF, exp, log_add, log_positive

# The columns of `Plan.groups`, `Plan.terms` and `Plan.runners`. Those of a term from LOG_WEIGHT on name registers.
FIRST_POINT, END_POINT, FIRST_TERM, END_TERM = range(4)
FIRST_RUNNER, END_RUNNER, IS_INTEGRAL, RAMP, LOG_WEIGHT, ST0, START, END, CENTRE, WIDTH = range(10)
FIRST_VALUE = 2  # After the kernel's address and context.

_MOST_PANELS = 96
_FARTHEST = 1 - 1e-7  # How near to infinity the stretched variable of an integral goes.
_NEGLIGIBLE_ST0 = 1e-9


class Plan(NamedTuple):
    """A model and a data set as arrays. Trials whose terms are the same form a group, and its distinct RTs are points.

    Attributes:
        interpreter: The kernel that runs the recorded steps, and the address of those steps.
        limits: Registers that must be non-zero for the parameters to be possible.
        slots: The register behind each of the runners' values.
        times: Each group's points, padded to whole vectors.
        weights: How many trials each point stands for.
        tolerance: The relative error allowed in integrals.
    """

    interpreter: Ints
    step_count: int
    limits: Ints
    slots: Ints
    runners: Ints
    terms: Ints
    groups: Ints
    times: Floats
    weights: Floats
    tolerance: float


class Workspace(NamedTuple):
    """What an evaluation writes to. The first registers are the parameters, and `logs` has a value per point."""

    registers: Floats
    values: Floats
    logs: Floats
    spare: Floats


@inlined
def _race(runners: Ints, values: Floats, times: Floats, out: Floats) -> None:
    """The race rule: the first runner finishes at each time, and the others have not finished yet."""
    for k in range(runners.shape[0]):
        call_kernel(runners[k], values[runners[k, FIRST_VALUE] :], times, times.size, 1 if k == 0 else 0, out)


@inlined
def _stretched(t: float, centre: float, width: float) -> float:
    """The u, from -1 to 1, at which t = centre + width u / (1 - |u|)²."""
    u = min(1 - 2 / (1 + math.sqrt(1 + 4 * abs(t - centre) / width)), _FARTHEST)
    return u if t >= centre else -u


@helper
def _integral(
    runners: Ints,
    values: Floats,
    start: float,
    end: float,
    centre: float,
    width: float,
    ramp: float,
    tolerance: float,
) -> float:
    """The log of the race's density, integrated by halving the worst panel until the error is small.

    A `width` above 0 stretches time around `centre`, which brings infinite ends within reach. `ramp` is the signed
    length of a linear weight that reaches 1 (if positive) or 0 (if negative) at `end`.
    """
    if not start < end:
        return -INF
    times, logs = scratch(PANEL_SIZE), scratch(PANEL_SIZE)
    lows, highs = scratch(_MOST_PANELS), scratch(_MOST_PANELS)
    masses, errors = scratch(_MOST_PANELS), scratch(_MOST_PANELS)  # Both over e^scale.
    low, high = (_stretched(start, centre, width), _stretched(end, centre, width)) if width > 0 else (start, end)
    lows[0], highs[0], masses[0], errors[0] = low, high, 0.0, 0.0
    count, worst, scale = 1, 0, -INF
    cut = 0.0 if width > 0 and low < 0.0 < high else high  # The stretch has a corner at the centre.
    while True:
        if cut < highs[worst]:
            lows[count], highs[count], masses[count], errors[count] = cut, highs[worst], 0.0, 0.0
            highs[worst] = cut
            count += 1
        for half in range(min(count, 2)):
            k = worst if half == 0 else count - 1
            low, length = lows[k], highs[k] - lows[k]
            for i in range(times.size):
                times[i], logs[i] = low + length * PANEL_NODES[i], 0.0
            if width > 0 or ramp != 0:
                for i in range(times.size):
                    u, rest = times[i], 1 - abs(times[i])
                    t = centre + width * u / (rest * rest) if width > 0 else u
                    weight = width * (2 - rest) / (rest * rest * rest) if width > 0 else 1.0
                    weight *= 1.0 if ramp == 0 else (t - end) / ramp + (1.0 if ramp > 0 else 0.0)
                    times[i], logs[i] = t, log_positive(weight)
            _race(runners, values, times, logs)
            peak, mean, error = measure_panel(logs)
            if peak > scale:
                shrink, scale = exp(scale - peak), peak
                for j in range(count):
                    masses[j] *= shrink
                    errors[j] *= shrink
            size = length * exp(peak - scale) if peak > -INF else 0.0
            masses[k], errors[k] = size * mean, size * error
        mass = error = 0.0
        for j in range(count):
            mass += masses[j]
            error += errors[j]
            worst = j if errors[j] > errors[worst] else worst
        # Where the log is below -1,000, a ballpark will do, and precision there takes dozens of panels.
        if not error > (tolerance if scale > -1000 else 1.0) * mass or count == _MOST_PANELS:
            return scale + math.log(mass)
        cut = 0.5 * (lows[worst] + highs[worst])


@inlined
def _fill_term(plan: Plan, term: Ints, work: Workspace, times: Floats, count: int, out: Floats) -> None:
    """A term's log at each time, of which the first `count` are real."""
    registers, runners = work.registers, plan.runners[term[FIRST_RUNNER] : term[END_RUNNER]]
    log_weight, st0, start = registers[term[LOG_WEIGHT]], registers[term[ST0]], registers[term[START]]
    for i in range(out.size):
        out[i] = log_weight
    if runners.shape[0] == 0 or log_weight == -INF:
        return
    if term[IS_INTEGRAL]:
        end, centre, width = registers[term[END]], registers[term[CENTRE]], registers[term[WIDTH]]
        out[0] += _integral(runners, work.values, start, end, centre, width, term[RAMP] * st0, plan.tolerance)
    elif st0 > _NEGLIGIBLE_ST0:
        log_st0 = math.log(st0)
        for i in range(count):
            first = max(times[i] - st0, start)
            out[i] += _integral(runners, work.values, first, times[i], 0.0, 0.0, 0.0, plan.tolerance) - log_st0
    else:
        _race(runners, work.values, times, out)


@inlined
def is_possible(plan: Plan, work: Workspace) -> bool:
    """Work out all that follows from the parameters in the first registers, and say whether the limits hold."""
    registers = work.registers
    call_kernel(plan.interpreter, registers, registers, plan.step_count, 1, registers)
    for k in range(plan.limits.size):  # noqa: SIM110
        if registers[plan.limits[k]] == 0.0:
            return False
    return True


@compiled
def log_likelihood(plan: Plan, work: Workspace) -> float:
    """The summed log-likelihood, with each point's own left in `work.logs`. NaN if a limit does not hold."""
    if not is_possible(plan, work):
        return math.nan
    for k in range(plan.slots.size):
        work.values[k] = work.registers[plan.slots[k]]
    total = 0.0
    for g in range(plan.groups.shape[0]):
        group = plan.groups[g]
        first, count = group[FIRST_POINT], group[END_POINT] - group[FIRST_POINT]
        end = plan.groups[g + 1, FIRST_POINT] if g + 1 < plan.groups.shape[0] else plan.times.size
        times, logs, spare = plan.times[first:end], work.logs[first:end], work.spare[first:end]
        for t in range(group[FIRST_TERM], group[END_TERM]):
            _fill_term(plan, plan.terms[t], work, times, count, logs if t == group[FIRST_TERM] else spare)
            if t > group[FIRST_TERM]:
                for i in range(logs.size):
                    logs[i] = log_add(logs[i], spare[i])
        subtotal = 0.0
        for i in range(count):
            subtotal += plan.weights[first + i] * logs[i]
        total += subtotal
    return total if total < INF else -INF
