"""The diffusion decision model (Ratcliff, 1978), with across-trial variability."""

from dataclasses import replace
from functools import partial

import numpy as np

from dmc_widgets.models.design import Cell
from dmc_widgets.models.parameter import ST0, T0, Limit, Parameter
from dmc_widgets.models.pathways import Pathway, Race, Runner, SingleProcess
from dmc_widgets.models.presets import Point, Preset
from dmc_widgets.models.process_model import ProcessModel, Values
from dmc_widgets.models.sketch import Sketch, diffusion
from dmc_widgets.numerics.arrays import Floats, Ints
from dmc_widgets.numerics.first_passage import draw_passages, log_passage_density
from dmc_widgets.numerics.tape import is_constant
from dmc_widgets.priors import Beta, Normal


class DDM(ProcessModel):
    """Evidence diffuses with noise 1 between two bounds that are `a` apart. The second response is the upper bound.

    Positive `v` points to the correct response, or up where none is correct. `z` and `sz`, a full width, are relative
    to `a`. `d` is the upper response's advantage in non-decision time, split evenly. For the arguments, see
    `ProcessModel`.
    """

    name = "DDM"
    simulates_arrays = True
    has_accumulators = False
    families = frozendict(
        a=Parameter(
            "distance between the bounds",
            symbol="a",
            unit="evidence",
            prior=Normal(1.5, 1.5),
            default=1.4,
            slider=(0.3, 3.5),
            lower=0,
            open=True,
        ),
        v=Parameter("mean drift rate", symbol="v", unit="evidence/s", prior=Normal(1, 3), default=1.2, slider=(-4, 5)),
        z=Parameter(
            "start point",
            symbol="z",
            unit="share of a",
            prior=Beta(3, 3),
            default=0.5,
            slider=(0.1, 0.9),
            lower=0,
            upper=1,
            open=True,
        ),
        t0=replace(T0, default=0.3),
        sv=Parameter(
            "SD of the drift rate across trials",
            symbol="sᵥ",
            unit="evidence/s",
            prior=Normal(1, 1),
            default=0.8,
            slider=(0, 3),
            lower=0,
            off=0,
        ),
        sz=Parameter(
            "range of start points",
            symbol="sz",
            unit="share of a",
            prior=Normal(0.2, 0.3),
            default=0.2,
            slider=(0, 0.9),
            lower=0,
            upper=1,
            off=0,
        ),
        st0=ST0,
        d=Parameter(
            "upper response's lead in non-decision time",
            symbol="d",
            unit="s",
            prior=Normal(0, 0.05),
            default=0,
            slider=(-0.15, 0.15),
            off=0,
        ),
    )
    presets = (
        Preset(
            Point.FAST_ERRORS,
            {"a": 1.6, "v": 1.2},
            {"sz": 0.8},
            "When the start point varies (sz), most errors come from trials that began near the wrong bound, and those "
            "end quickly. Without it, errors and correct responses are equally fast.",
        ),
        Preset(
            Point.SLOW_ERRORS,
            {"a": 1.8, "v": 1.6},
            {"sv": 1.8},
            "When the drift rate varies (sv), most errors come from trials with weak drift, and those take longer. "
            "Without it, errors and correct responses are equally fast.",
        ),
        Preset(
            Point.BIAS,
            {},
            {"z": 0.7},
            "Starting nearer the upper bound (z) makes that response faster and more frequent, whether it is right or "
            "wrong.",
        ),
        Preset(
            Point.SPEED_ACCURACY,
            {"a": 1.8},
            {"a": 1},
            "Closer bounds (a) are reached sooner, and noise reaches the wrong one more often.",
        ),
    )

    def check_design(self) -> None:
        if any(len(self.design.available(cell)) != 2 for cell in self.design.cells):
            raise ValueError(
                f"The DDM has two bounds, so every cell needs exactly two responses; this design's are "
                f"{list(self.design.responses)}. A race model, such as the LBA, takes any number."
            )

    def decide(self, cell: Cell, trial: Values, accumulators: dict[str, Values]) -> list[Pathway]:
        lower, upper = accumulators
        a, v, z, t0, sv, sz, d = (trial[name] for name in ("a", "v", "z", "t0", "sv", "sz", "d"))
        up, down = (-v, v) if self.design.correct_response(cell) == lower else (v, -v)
        cost = 1 if is_constant(sz, 0) else 6
        # The upper bound is the lower bound of the mirrored process.
        runners = (
            Runner(lower, log_passage_density, t0 + d * 0.5, (a, up, z, sv, sz), cost=cost),
            Runner(upper, log_passage_density, t0 - d * 0.5, (a, down, 1 - z, sv, sz), cost=cost),
        )
        return [SingleProcess(1.0, runners, trial["st0"], partial(_finish, runners))]

    def sample_paths(self, race: Race, rng: np.random.Generator, horizon: float) -> Sketch:
        lower, upper = race.runners
        a, v, z, sv, sz = lower.values
        drift, start = rng.normal(v, sv), a * (z + sz * rng.uniform(-0.5, 0.5))
        bounds = {lower.response: 0.0, upper.response: a}
        path = diffusion(rng, 0.0, horizon, start, drift, bounds)
        onset = upper.onset if path.response == upper.response else lower.onset
        return Sketch([path._replace(start=onset, end=onset + path.end)], bounds)

    def joint_limits(self, values: Values) -> list[Limit]:
        half, lead = values["sz"] * 0.5 - 1e-12, abs(values["d"]) * 0.5
        limits = []
        if not is_constant(values["sz"], 0):
            within = (half <= values["z"]) & (half <= 1 - values["z"])
            limits.append(Limit(within, "Start points must lie between the bounds, so sz is at most 2 min(z, 1 - z)"))
        if not is_constant(values["d"], 0):
            limits.append(Limit(lead <= values["t0"], "Non-decision time cannot be negative, so |d| is at most 2 t0"))
        return limits


def _finish(runners: tuple[Runner, Runner], rng: np.random.Generator, n: int) -> tuple[Ints, Floats]:
    a, v, z, sv, sz = runners[0].values
    drifts, starts = rng.normal(v, sv, n), a * (z + sz * rng.uniform(-0.5, 0.5, n))
    bounds, times = np.empty(n, dtype=np.int64), np.empty(n)
    draw_passages(rng, np.full(n, a, dtype=float), drifts, starts, bounds, times)
    return bounds, times + np.where(bounds, runners[1].onset, runners[0].onset)
