"""The linear ballistic accumulator (Brown and Heathcote, 2008), with rates truncated to be positive."""

import numpy as np
lazy import scipy.special

from dmc_widgets.models.parameter import ST0, T0, Limit, Parameter
from dmc_widgets.models.pathways import Race, Runner
from dmc_widgets.models.presets import Point, Preset
from dmc_widgets.models.process_model import Values
from dmc_widgets.models.race import RaceModel
from dmc_widgets.models.sketch import Sketch, ramp
from dmc_widgets.numerics.arrays import Floats, Ints
from dmc_widgets.numerics.jit import Kernel
from dmc_widgets.numerics.normal_interval import interval, log_mean_flux, mean_tail
from dmc_widgets.numerics.special import INF, exp, log_positive
from dmc_widgets.numerics.tape import log_normal_cdf
from dmc_widgets.priors import Normal

_SCALED = ("A", "B", "mean_v", "sd_v")


@Kernel
def _kernel(_context: Ints, values: Floats, times: Floats, n: int, wins: int, out: Floats) -> None:
    # To finish at time t takes a rate that is uniform from B / t to (A + B) / t. In units of sd_v, that interval has
    # this `height` and `width`, and the mean rate is `shift`. Rates are positive with probability e^log_above_zero.
    t0, A, B, sd_v = values[0], values[1], values[2], values[4]
    shift, log_above_zero, log_below_zero = values[3] / sd_v, values[5], values[6]
    distance, start_range = (B + 0.5 * A) / sd_v, A / sd_v
    if wins:
        for i in range(n):
            t = times[i] - t0
            rate = 1.0 / t
            log_density = log_mean_flux(distance * rate, shift, start_range * rate) + log_positive(rate)
            out[i] += log_density - log_above_zero if t > 0.0 else -INF
    else:
        for i in range(n):
            t = times[i] - t0
            rate = 1.0 / t
            z = interval(distance * rate - shift, start_range * rate)
            tail = mean_tail(z, start_range * rate)
            # Above the mean rate: one less the chance of being fast enough. Below it: slow enough, less negative.
            ratio = exp(z.log_scale - log_above_zero if z.sign > 0.0 else log_below_zero - z.log_scale)
            log_survivor = log_positive(1.0 - tail * ratio if z.sign > 0.0 else tail - ratio)
            log_survivor += 0.0 if z.sign > 0.0 else z.log_scale - log_above_zero
            out[i] += log_survivor if t > 0.0 else 0.0


def positive_rates(rng: np.random.Generator, n: int, mean_v: float, sd_v: float) -> Floats:
    """Normal rates, truncated at 0. Inverting the log of the tail keeps this exact for very negative means."""
    log_tail = scipy.special.log_ndtr(mean_v / sd_v) - rng.standard_exponential(n)
    return mean_v - sd_v * scipy.special.ndtri_exp(log_tail)


def _draw(rng: np.random.Generator, n: int, A: float, B: float, mean_v: float, sd_v: float, *_: float) -> Floats:
    return (B + A * rng.random(n)) / positive_rates(rng, n, mean_v, sd_v)


class LBA(RaceModel):
    """Each response's accumulator starts uniformly between 0 and `A`, and rises in a straight line to `A + B`.

    Its rate is normal with mean `mean_v` and SD `sd_v`, truncated to be positive. `A = 0` gives the LATER model.
    Unless `fixed` is given, one `sd_v` is fixed at 1 to set the scale. For the arguments, see `ProcessModel`.
    """

    name = "LBA"
    simulates_arrays = True
    families = frozendict(
        A=Parameter(
            "range of start points",
            symbol="A",
            unit="evidence",
            prior=Normal(1, 1),
            default=0.5,
            slider=(0, 2),
            lower=0,
        ),
        B=Parameter(
            "gap from the highest start to the threshold",
            symbol="B",
            unit="evidence",
            prior=Normal(1, 1),
            default=0.8,
            slider=(0.05, 3),
            lower=0,
        ),
        t0=T0,
        mean_v=Parameter(
            "mean rate of accumulation",
            symbol="v",
            unit="evidence/s",
            prior=Normal(2, 3),
            default=2.5,
            slider=(-2, 6),
            mismatch=(1.2, Normal(1, 3)),
        ),
        sd_v=Parameter(
            "SD of the rate across trials",
            symbol="sᵥ",
            unit="evidence/s",
            prior=Normal(1, 1),
            default=1,
            slider=(0.1, 2.5),
            lower=0,
            open=True,
        ),
        st0=ST0,
    )
    default_vary = frozendict(mean_v="M")
    presets = (
        Preset(
            Point.FAST_ERRORS,
            {"A": 2, "B": 0.9, "mean_v.true": 4, "mean_v.false": 0.5},
            {"B": 0.05},
            "With the threshold just above the highest start points (a small B), most errors come from trials on which "
            "the wrong accumulator began next to it, and those end quickly.",
        ),
        Preset(
            Point.SLOW_ERRORS,
            {"A": 1.5, "B": 0.4},
            {"A": 0.1, "B": 1.4},
            "When start points hardly vary (a small A), an error needs the right accumulator to have drawn a poor "
            "rate, and those trials take longer.",
        ),
        Preset(
            Point.BIAS,
            {"B": 1},
            {"B.last": 0.6},
            "A lower threshold (B) for one response makes it faster and more frequent, whether it is right or wrong.",
        ),
        Preset(
            Point.SPEED_ACCURACY,
            {"A": 1.2, "B": 1.2, "mean_v.true": 3},
            {"B": 0.2},
            "A lower threshold (B) is reached sooner, and leaves less time to make up for a lucky start by the wrong "
            "accumulator.",
        ),
    )

    def runner(self, response: str, values: Values) -> Runner:
        shift = values["mean_v"] / values["sd_v"]
        own = (*(values[name] for name in _SCALED), log_normal_cdf(shift), log_normal_cdf(-shift))
        return Runner(response, _kernel, values["t0"], own, _draw)

    def sample_paths(self, race: Race, rng: np.random.Generator, horizon: float) -> Sketch:
        sketch = Sketch([], {})
        for runner in race.runners:
            A, B, mean_v, sd_v, *_ = runner.values
            start, rate = A * rng.random(), positive_rates(rng, 1, mean_v, sd_v)[0]
            sketch.paths.append(ramp(runner.response, runner.onset, (A + B - start) / rate, start, A + B))
            sketch.bounds[runner.response] = A + B
        return sketch

    def joint_limits(self, values: Values) -> list[Limit]:
        return [Limit(values["A"] + values["B"] > 0, "The threshold, A + B, must be above 0")]

    def default_fixed(self) -> dict[str, float]:
        candidates = {name: member for name, member in self.map.free.items() if member.family == "sd_v"}
        ranked = sorted(candidates, key=lambda name: candidates[name].levels.get("M") != "false")
        return dict.fromkeys(ranked[:1], 1.0)

    @property
    def notes(self) -> list[str]:
        # A fixed zero sets no scale. What a derivation does to the scale is the user's to know.
        anchored = any(value and self.map.members[name].family in _SCALED for name, value in self.fixed.items())
        if anchored or self.map.derive.keys() & set(_SCALED):
            return super().notes
        return [
            *super().notes,
            "The scale of evidence is not identified: doubling A, B, mean_v and sd_v together changes no prediction, "
            "so only the prior decides their size. Fix one of them above 0, as leaving out fixed= does with sd_v.",
        ]
