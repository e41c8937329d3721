"""The racing Wald: one single-bound diffusion for each response (Logan et al., 2014)."""

import math

import numpy as np

from dmc_widgets.models.parameter import T0, Limit, Parameter
from dmc_widgets.models.pathways import Race, Runner
from dmc_widgets.models.presets import Point, Preset
from dmc_widgets.models.process_model import Values
from dmc_widgets.models.race import RaceModel
from dmc_widgets.models.sketch import Sketch, diffusion
from dmc_widgets.numerics.arrays import Floats, Ints
from dmc_widgets.numerics.jit import Kernel
from dmc_widgets.numerics.normal_interval import interval, log_mean_flux, mean_tail, tails
from dmc_widgets.numerics.special import INF, exp, log_positive, mills
from dmc_widgets.priors import Normal

_LEAST_DRIFT = 1e-7  # The survivor function's closed form divides by the drift.


@Kernel
def _kernel(_context: Ints, values: Floats, times: Floats, n: int, wins: int, out: Floats) -> None:
    # In units of the noise's SD at time t, the threshold lies in an interval and the mean path has reached `shift`.
    t0, v, A = values[0], values[1], values[3]
    distance = values[2] + 0.5 * A
    if wins:
        for i in range(n):
            t = times[i] - t0
            sd = math.sqrt(t)
            log_density = log_mean_flux(distance / sd, v * sd, A / sd) - log_positive(t)
            out[i] += log_density if t > 0.0 else -INF
    else:
        for i in range(n):
            t = times[i] - t0
            sd = math.sqrt(t)
            shift, width = max(v * sd, _LEAST_DRIFT), A / sd
            z = interval(distance / sd - shift, width)
            # The paths that are below the threshold now, but crossed it earlier and came back.
            near_back = z.near_density * mills(abs(z.sign * z.near + 2.0 * shift))
            far_back = z.far_density * mills(abs(z.sign * z.far + 2.0 * shift))
            near_tail, far_tail = tails(z)
            back = (z.sign * (far_back - near_back) + near_tail - far_tail) / (2.0 * shift * width)
            back = 0.5 * (near_back + far_back) if z.narrow else back
            tail = mean_tail(z, width)
            log_survivor = log_positive(1.0 - exp(z.log_scale) * (tail + back) if z.sign > 0.0 else tail - back)
            log_survivor += 0.0 if z.sign > 0.0 else z.log_scale
            out[i] += log_survivor if t > 0.0 else 0.0


def _draw(rng: np.random.Generator, n: int, v: float, B: float, A: float) -> Floats:
    distance = B + A * (1 - rng.random(n))
    return rng.wald(distance / np.maximum(v, _LEAST_DRIFT), distance**2)


class Wald(RaceModel):
    """Each accumulator diffuses with drift `v` and noise 1 to a threshold that is uniformly `B` to `B + A` away.

    For the arguments, see `ProcessModel`.
    """

    name = "Racing Wald"
    simulates_arrays = True
    families = frozendict(
        v=Parameter(
            "drift rate",
            symbol="v",
            unit="evidence/s",
            prior=Normal(2, 3),
            default=3,
            slider=(0, 7),
            lower=0,
            mismatch=(1, Normal(1, 3)),
        ),
        B=Parameter(
            "shortest distance to the threshold",
            symbol="B",
            unit="evidence",
            prior=Normal(1.2, 1.2),
            default=1.3,
            slider=(0.2, 3.5),
            lower=0,
        ),
        t0=T0,
        A=Parameter(
            "range of start points",
            symbol="A",
            unit="evidence",
            prior=Normal(0.3, 0.8),
            default=0.3,
            slider=(0, 2),
            lower=0,
            off=0,
        ),
    )
    default_vary = frozendict(v="M")
    presets = (
        Preset(
            Point.FAST_ERRORS,
            {"v.true": 3, "v.false": 0.5, "B": 1.2},
            {"A": 2, "B": 0.2},
            "When start points vary (A), most errors come from trials on which the wrong accumulator began next to its "
            "threshold, and those end quickly.",
        ),
        Preset(
            Point.BIAS,
            {"B": 1.5},
            {"B.last": 0.9},
            "A lower threshold (B) for one response makes it faster and more frequent, whether it is right or wrong.",
        ),
        Preset(
            Point.SPEED_ACCURACY,
            {"B": 1.8},
            {"B": 0.8},
            "A lower threshold (B) is reached sooner, and noise takes the wrong accumulator there more often.",
        ),
    )

    def runner(self, response: str, values: Values) -> Runner:
        return Runner(response, _kernel, values["t0"], (values["v"], values["B"], values["A"]), _draw)

    def sample_paths(self, race: Race, rng: np.random.Generator, horizon: float) -> Sketch:
        sketch = Sketch([], {})
        for runner in race.runners:
            v, B, A = runner.values
            sketch.paths.append(diffusion(rng, runner.onset, horizon, A * rng.random(), v, {runner.response: A + B}))
            sketch.bounds[runner.response] = A + B
        return sketch

    def joint_limits(self, values: Values) -> list[Limit]:
        return [Limit(values["A"] + values["B"] > 0, "The distance to the threshold, B + A, must be above 0")]
