"""The lognormal race (Heathcote and Love, 2012)."""

import math

import numpy as np

from dmc_widgets.models.parameter import ST0, T0, Parameter
from dmc_widgets.models.pathways import Runner
from dmc_widgets.models.presets import Point, Preset
from dmc_widgets.models.process_model import Values
from dmc_widgets.models.race import RaceModel
from dmc_widgets.numerics.arrays import Floats, Ints
from dmc_widgets.numerics.jit import Kernel
from dmc_widgets.numerics.special import INF, LOG_ROOT_2PI, log_normal_cdf, log_positive
from dmc_widgets.priors import Normal


@Kernel
def _kernel(_context: Ints, values: Floats, times: Floats, n: int, wins: int, out: Floats) -> None:
    t0, meanlog, sdlog = values[0], values[1], values[2]
    if wins:
        log_constant = -math.log(sdlog) - LOG_ROOT_2PI
        for i in range(n):
            log_t = log_positive(times[i] - t0)
            z = (log_t - meanlog) / sdlog
            out[i] += log_constant - 0.5 * z * z - log_t if times[i] > t0 else -INF
    else:
        for i in range(n):
            log_survivor = log_normal_cdf((meanlog - log_positive(times[i] - t0)) / sdlog)
            out[i] += log_survivor if times[i] > t0 else 0.0


def _draw(rng: np.random.Generator, n: int, meanlog: float, sdlog: float) -> Floats:
    return rng.lognormal(meanlog, sdlog, n)


class LNR(RaceModel):
    """The log of each accumulator's finishing time is normal. There is no scale to fix.

    For the arguments, see `ProcessModel`.
    """

    name = "LNR"
    simulates_arrays = True
    families = frozendict(
        meanlog=Parameter(
            "mean of the log finishing time",
            symbol="μ",
            unit="log s",
            prior=Normal(-0.7, 1.5),
            default=-1,
            slider=(-2.5, 1),
            mismatch=(-0.2, Normal(0, 1.5)),
        ),
        sdlog=Parameter(
            "SD of the log finishing time",
            symbol="σ",
            unit="log s",
            prior=Normal(0.6, 0.7),
            default=0.6,
            slider=(0.1, 1.5),
            lower=0,
            open=True,
        ),
        t0=T0,
        st0=ST0,
    )
    default_vary = frozendict(meanlog="M")
    presets = (
        Preset(
            Point.FAST_ERRORS,
            {"sdlog": 0.5},
            {"sdlog.false": 1.2},
            "When the wrong accumulator is the more variable (sdlog), it wins mostly by finishing very early.",
        ),
        Preset(
            Point.SLOW_ERRORS,
            {},
            {"sdlog.false": 0.25},
            "When the wrong accumulator is the less variable (sdlog), it is never early, and wins only when the right "
            "one is late.",
        ),
        Preset(
            Point.BIAS,
            {"t0": 0.35},
            {"t0.last": 0.1},
            "A head start (t0) for one response makes it faster and more frequent, whether it is right or wrong.",
        ),
        Preset(
            Point.SPEED_ACCURACY,
            {"meanlog.true": -0.7, "meanlog.false": 0.4},
            {"meanlog.true": -1.2, "meanlog.false": -0.7},
            "The LNR has no threshold, and lowering both means (meanlog) equally would cost no accuracy. Haste is "
            "described by lowering the wrong accumulator's by more.",
        ),
    )

    def runner(self, response: str, values: Values) -> Runner:
        return Runner(response, _kernel, values["t0"], (values["meanlog"], values["sdlog"]), _draw, cost=0.5)
