"""Which trials have a stop signal, and how its delay is chosen."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dmc_widgets.models.design import Design
from dmc_widgets.models.trials import conditions, rows_by_code
from dmc_widgets.numerics.arrays import Floats, Ints

type Delays = Staircase | float | Sequence[float]

_POOL = 200  # The most outcomes to simulate at a time for one condition and delay.


@dataclass(frozen=True)
class Staircase:
    """The delay rises by `step` after a successful stop and falls after a failed one, so about half succeed.

    Times are in seconds.
    """

    start: float = 0.25
    step: float = 0.05
    lowest: float = 0.0
    highest: float = 5.0

    def __post_init__(self) -> None:
        if not (0 < self.step < 5 and self.lowest <= self.start <= self.highest < 50):
            raise ValueError(f"{self} needs a step above 0 and a start from lowest to highest, all in seconds.")

    def after(self, delay: float, stopped: bool) -> float:
        # Rounding makes a delay that is reached twice the same number, so that its trials share their work.
        return min(max(round(delay + (self.step if stopped else -self.step), 9), self.lowest), self.highest)

    def run(
        self, trials: pd.DataFrame, simulate: Callable[[pd.DataFrame], tuple[Ints, Floats]]
    ) -> tuple[pd.DataFrame, tuple[Ints, Floats]]:
        """The trials with their delays set in row order, and the outcomes that set them."""
        delays, (responses, times) = trials["SSD"].to_numpy(copy=True), simulate(trials)
        kinds = trials.groupby([name for name in trials if name != "SSD"]).ngroup().to_numpy()
        sizes = np.minimum(np.bincount(kinds), _POOL)
        pools: dict[tuple[int, float], Iterator[tuple[int, float]]] = {}
        delay = self.start
        for row in np.flatnonzero(~np.isnan(delays)):
            key = kinds[row], delay
            if key not in pools or (outcome := next(pools[key], None)) is None:
                pools[key] = zip(*simulate(trials.take([row] * sizes[key[0]]).assign(SSD=delay)), strict=True)
                outcome = next(pools[key])
            delays[row], (responses[row], times[row]) = delay, outcome
            delay = self.after(delay, stopped=responses[row] < 0)
        return trials.assign(SSD=delays), (responses, times)


DEFAULT_STAIRCASE = Staircase()


def with_stop_signals(
    trials: pd.DataFrame, design: Design, ssd: Delays, share: float, rng: np.random.Generator
) -> pd.DataFrame:
    """The trials in random order, with an `SSD` for a share of each cell. A staircase's all begin at its start."""
    options = np.atleast_1d(np.asarray(ssd.start if isinstance(ssd, Staircase) else ssd, dtype=float))
    if options.size == 0 or not (np.abs(options) < 50).all():
        raise ValueError(f"ssd must be a Staircase, or one or more delays in seconds, not {ssd!r}.")
    if not 0 <= share <= 1:
        raise ValueError(f"stop_share must be from 0 to 1, not {share!r}.")
    delays = np.full(len(trials), np.nan)
    for rows in rows_by_code(conditions(trials, design, ()).of_row):
        count = round(share * rows.size)
        delays[rows[:count]] = np.resize(options, count)
    return trials.assign(SSD=delays).take(rng.permutation(len(trials))).reset_index(drop=True)
