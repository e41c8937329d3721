"""Prior log-densities, compiled. `Distribution.logpdf` and the sampler both read them from a table of components."""

import math
from enum import IntEnum

from dmc_widgets.numerics.arrays import Floats
from dmc_widgets.numerics.jit import compiled, helper, inlined
from dmc_widgets.numerics.special import INF, LOG_ROOT_2PI, normal_quantile

# A component's row: these columns, then the family's three arguments.
FAMILY, SCALE, LOWER, UPPER, SIGN, LOG_CONSTANT, ARGUMENTS = range(7)


class Family(IntEnum):
    NORMAL = 0
    STUDENT_T = 1
    GAMMA = 2
    LOGNORMAL = 3
    BETA = 4
    UNIFORM = 5
    WEIBULL = 6


class Scale(IntEnum):
    NATURAL = 0
    LOG = 1
    PROBIT = 2


@inlined
def _times_log(factor: float, x: float) -> float:
    return 0.0 if factor == 0.0 else factor * math.log(x)


@helper
def _component(row: Floats, value: float) -> float:
    x = value * row[SIGN]
    if not row[LOWER] <= x <= row[UPPER]:
        return -INF
    total = row[LOG_CONSTANT]
    if row[SCALE] == Scale.LOG.value:
        x = math.log(x)
        total -= x
    elif row[SCALE] == Scale.PROBIT.value:
        x = normal_quantile(x)
        total += 0.5 * x * x + LOG_ROOT_2PI
    family, first, second, third = row[FAMILY], row[ARGUMENTS], row[ARGUMENTS + 1], row[ARGUMENTS + 2]
    if family == Family.NORMAL.value:
        z = (x - first) / second
        total -= 0.5 * z * z
    elif family == Family.STUDENT_T.value:
        z = (x - first) / second
        total -= 0.5 * (third + 1) * math.log1p(z * z / third)
    elif family == Family.GAMMA.value:
        total += _times_log(first - 1, x) - second * x
    elif family == Family.LOGNORMAL.value:
        z = (math.log(x) - first) / second
        total -= math.log(x) + 0.5 * z * z
    elif family == Family.BETA.value:
        total += _times_log(first - 1, x) + _times_log(second - 1, 1 - x)
    elif family == Family.WEIBULL.value:
        total += _times_log(first - 1, x) - (x / second) ** first
    return -INF if math.isnan(total) else total  # NaN is infinity minus infinity, at the very edge of the support.


@inlined
def log_density(components: Floats, start: int, end: int, value: float) -> float:
    """The log of the summed densities of rows `start` to `end`."""
    total = -INF
    for row in range(start, end):
        term = _component(components[row], value)
        if total == -INF:
            total = term
        elif term > -INF:
            total = max(total, term) + math.log1p(math.exp(-abs(total - term)))
    return total


@compiled
def fill_log_density(components: Floats, values: Floats, out: Floats) -> None:
    for i in range(values.size):
        out[i] = log_density(components, 0, components.shape[0], values[i])
