"""How a classic sampler is doing, and what to do next, in words for someone who is watching it."""

from typing import Literal, NamedTuple

import numpy as np

from dmc_widgets.numerics.arrays import Ints
from dmc_widgets.numerics.convergence import MAX_RHAT, Diagnostics, diagnose
from dmc_widgets.sampling.classic_run import ClassicRun

type Stage = Literal["searching", "stuck", "migrating", "sampling", "converged"]

_RECENT = 20  # Iterations over which a chain's height is judged.
_MOST_GUIDING = 2000  # Iterations behind the diagnostics while none count.


class Assessment(NamedTuple):
    """A sampler at one moment.

    Attributes:
        first_kept: As the sampler has it. If it equals `iteration`, no draw counts yet, and `diagnostics` are of the
            later part of the run, as a guide only.
        stuck: The chains that are far below the rest.
    """

    iteration: int
    first_kept: int
    diagnostics: Diagnostics
    acceptance_rate: float
    stuck: Ints
    stage: Stage
    verdict: str


def assess(sampler: ClassicRun) -> Assessment:
    """Judge the draws so far by the targets that `dmc.fit` has, or for a group `dmc.fit_hierarchical`."""
    end, first, size = sampler.iteration, sampler.first_kept, len(sampler.names)
    if not end:
        raise ValueError("There are no draws to judge yet. Call step() first.")
    counting = first < end and not sampler.migration
    judged = first if first < end else max(end // 2, end - _MOST_GUIDING)
    diagnostics = diagnose(sampler.values[judged:].swapaxes(0, 1))

    # Around the peak, the log posterior is lower by half a chi-squared on `size` degrees of freedom.
    logs, reach = sampler.log_posterior[-_RECENT:], 8 + 3 * np.sqrt(size)
    level = np.median(logs, axis=1)
    gathered = end > _RECENT and np.ptp(level) < reach / 3 and logs[-1].max() - level[-1] < reach
    stuck = np.flatnonzero(gathered & (logs[-1] < level[-1] - reach))

    stage: Stage
    if counting and not failing(sampler.target_ess, diagnostics).size:
        stage, stuck = "converged", stuck[:0]
        verdict = (
            f"Converged. Every R-hat is at most {MAX_RHAT}, and every parameter has at least "
            f"{int(diagnostics.ess.min()):,} effective draws."
        )
    elif not gathered:
        stage, verdict = "searching", "Not converged. The chains are still climbing towards values that fit the data."
    elif stuck.size:
        who = f"Chain {stuck[0]} is" if stuck.size == 1 else f"{stuck.size} chains are"
        remedy = "Wait for a migration to come to the rescue." if sampler.migration else "Try switching migration on."
        stage, verdict = "stuck", f"Not converged. {who} stuck far below the rest. {remedy}"
    elif sampler.migration:
        stage = "migrating"
        verdict = "Not converged. The chains have gathered, but no draw counts while migration is on. Switch it off."
    else:
        stage, verdict = "sampling", f"Not converged yet. {_shortfall(sampler, diagnostics, counting)}"
    return Assessment(end, first, diagnostics, sampler.acceptance_rate, stuck, stage, verdict)


def failing(target_ess: Ints, diagnostics: Diagnostics) -> Ints:
    """The columns that miss either target, each having a target of its own for ESS."""
    return diagnostics._replace(ess=diagnostics.ess - target_ess).failing(0)


def _shortfall(sampler: ClassicRun, diagnostics: Diagnostics, counting: bool) -> str:
    if not counting or np.isnan(diagnostics.rhat).any():
        return "Too few draws count so far. Keep going."
    worst, names, held = diagnostics.rhat.argmax(), sampler.names, sampler.target_ess > 0
    return (
        f"The highest R-hat is {diagnostics.rhat[worst]:.3f}, for {names[worst]} (target {MAX_RHAT}), and the lowest "
        f"ESS{'' if held.all() else ' of the population'} is {int(diagnostics.ess[held].min()):,} "
        f"(target {sampler.target_ess.max():,}). Keep going; a higher speed gets there sooner."
    )
