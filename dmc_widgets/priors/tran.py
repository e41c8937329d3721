"""The DDM priors of Tran, van Maanen, Heathcote and Matzke (2021), doi:10.3389/fpsyg.2020.608287 (CC BY 4.0).

Each single distribution, and the first part of each mixture, is as published. The weights and second parts are our
refits of the same candidate to the same estimates.
"""

from collections.abc import Iterable
from functools import partial

import pandas as pd

from dmc_widgets.data import datasets
from dmc_widgets.data.labels import listing, suggestion
from dmc_widgets.priors.distribution import Distribution
from dmc_widgets.priors.families import Gamma, LogNormal, Normal, StudentT, Weibull
from dmc_widgets.priors.literature import DiffusionModel, Finding, Review
from dmc_widgets.priors.mixture import Mixture

SAMPLES = frozendict(
    all="all studies",
    lexical_decision="lexical decision",
    random_dot_motion="random dot motion",
    non_clinical="non-clinical",
)
_TASKS = {"lexical_decision": "Lexical Decision Task", "random_dot_motion": "Random Dot Motion"}
_normal, _t = partial(Normal, lower=0), partial(StudentT, lower=0)


def _mix(weight: float, dominant: Distribution, other: Distribution) -> Mixture:
    return Mixture([dominant, other], [weight, 1 - weight])


def _findings() -> dict[str, dict[str, Finding]]:
    # The smallest and largest estimates are rounded outwards.
    rows = {
        "all": {
            "v": ("normal + lognormal", _mix(0.85, _normal(1.76, 1.51), LogNormal(1.53, 0.544)), 1893, 0.01, 18.51),
            "a": ("gamma + gamma", _mix(0.76, Gamma(11.69, 8.48), Gamma(2.21, 1.22)), 890, 0.11, 7.47),
            "z": ("t", _t(0.5, 0.05, 1.85, upper=1), 203, 0.042, 0.958),
            "Ter": ("t", _t(0.44, 0.08, 1.32), 857, 0, 3.685),
            "sv": ("normal + gamma", _mix(0.75, _normal(1.36, 0.69), Gamma(1.44, 2.75)), 317, 0, 3.45),
            "sz": ("normal", _normal(0.33, 0.22, upper=1), 278, 0.007, 0.853),
            "st0": ("t", _t(0.17, 0.04, 0.88), 352, 0, 4.752),
        },
        "lexical_decision": {
            "v": ("normal + normal", _mix(0.55, _normal(2.33, 0.58), _normal(2.78, 1.78)), 382, 0.06, 8.73),
            "a": ("normal + lognormal", _mix(0.76, LogNormal(0.32, 0.32), _normal(1.39, 0.119)), 130, 0.74, 3.93),
            "z": ("t", _t(0.5, 0.02, 0.85, upper=1), 39, 0.229, 0.771),
            "Ter": ("normal + lognormal", _mix(0.53, _normal(0.44, 0.03), LogNormal(-0.675, 0.174)), 152, 0.345, 0.902),
            "sv": ("normal + gamma", _mix(0.89, _normal(1.16, 0.58), Gamma(47.2, 110)), 83, 0.008, 2.68),
            "sz": ("normal", _normal(0.34, 0.19, upper=1), 69, 0.007, 0.7),
            # Fitted by the authors to the first 83 estimates of any task. The count and range are this task's.
            "st0": ("normal + gamma", _mix(0.94, Gamma(17.37, 93.33), _normal(0.018, 0.45)), 92, 0.001, 0.32),
        },
        "random_dot_motion": {
            "v": ("normal", _normal(-207.1, 25.88), 144, 0.01, 17.65),
            "a": ("gamma + gamma", _mix(0.89, Gamma(12.19, 10), Gamma(3.52, 1.37)), 95, 0.5, 5.7),
            "Ter": ("Weibull", Weibull(5.12, 0.44), 86, 0, 0.564),
        },
        "non_clinical": {
            "v": ("gamma + gamma", _mix(0.65, Gamma(1.39, 0.58), Gamma(7.74, 2.87)), 1579, 0.01, 13.79),
            "a": ("normal + lognormal", _mix(0.70, _normal(1.24, 0.40), LogNormal(0.577, 0.441)), 731, 0.11, 6.8),
            "z": ("t", _t(0.5, 0.04, 2.65, upper=1), 164, 0.042, 0.958),
            "Ter": ("gamma + gamma", _mix(0.86, Gamma(22.17, 50.03), Gamma(1.70, 2.10)), 718, 0, 3.685),
            "sv": ("normal + gamma", _mix(0.79, _normal(1.32, 0.72), Gamma(1.53, 3.96)), 282, 0, 3.45),
            "sz": ("normal", _normal(0.33, 0.22, upper=1), 248, 0.007, 0.853),
            "st0": ("normal + lognormal", _mix(0.80, _normal(0.17, 0.05), LogNormal(-1.25, 1.25)), 318, 0, 4.752),
        },
    }
    return {sample: {name: Finding(*row) for name, row in own.items()} for sample, own in rows.items()}


def tran2021(
    model: DiffusionModel, sample: str = "all", *, mixture: bool = False, bounds: bool = False
) -> dict[str, Distribution]:
    """The published priors for a DDM's free parameters, to give to `fit`. They need no download.

    Non-decision time's prior is on `Ter`, which is `t0 + st0 / 2`. A drift rate's is positive, or mirrored around 0 if
    it acts where no response is correct. What the sample lacks is left out, and so keeps the model's default.

    Args:
        sample: `"all"` (the paper's Table 1), `"lexical_decision"`, `"non_clinical"` or `"random_dot_motion"`, which
            has only `v`, `a` and `Ter`.
        mixture: Whether to use a whole mixture, where the paper proposes its dominant part.
        bounds: Whether to truncate at the sample's smallest and largest estimates.
    """
    return tran2021_review(sample).priors(model, mixture=mixture, bounds=bounds)


def tran2021_review(sample: str = "all") -> Review:
    """What the paper found for one sample. Its `table()` is Table 1."""
    return Review(_findings()[_checked(sample)])


def tran2021_estimates(sample: str = "all", tasks: str | Iterable[str] = ()) -> pd.DataFrame:
    """The published estimates behind a sample's priors, or those of them from some tasks. Downloaded once."""
    table = datasets.load("tran2021_non_clinical" if _checked(sample) == "non_clinical" else "tran2021")
    if sample in _TASKS:
        table = table[table["task"] == _TASKS[sample]]
    # Some tasks are spelled in two ways. Each takes its commoner spelling.
    task = table["task"].fillna("Task not stated").str.strip()
    table = table.assign(task=task.groupby(task.str.casefold()).transform(lambda same: same.mode().iloc[0]))
    return of_tasks(table, tasks)


def of_tasks(estimates: pd.DataFrame, tasks: str | Iterable[str]) -> pd.DataFrame:
    """The rows from these tasks, or all rows if none is named."""
    wanted, known = [tasks] if isinstance(tasks, str) else list(tasks), estimates["task"].value_counts().index
    for task in wanted:
        if task not in known:
            raise ValueError(f"This sample has no task {task!r}.{suggestion(task, known)} It has {listing(known, 6)}.")
    return estimates[estimates["task"].isin(wanted or known)].reset_index(drop=True)


def _checked(sample: str) -> str:
    if sample not in SAMPLES:
        raise ValueError(f"There is no sample {sample!r}.{suggestion(sample, SAMPLES)} Choose from {listing(SAMPLES)}.")
    return sample
