"""Precision and power for an effect, over trials, participants and designs."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import replace
from numbers import Real
from threading import Event
from typing import Any, overload

import numpy as np
import pandas as pd

from dmc_widgets.data.labels import listing, suggestion
from dmc_widgets.fitting.jobs import in_words
from dmc_widgets.fitting.single import chosen_seed
from dmc_widgets.models.model import Model
from dmc_widgets.models.prior import JointPrior, Priors
from dmc_widgets.results.draws import check_count
from dmc_widgets.results.fit import ConvergenceWarning
from dmc_widgets.studies.plan import Plan, Plans
from dmc_widgets.studies.recovery import RecoveryStudy, recover

USUAL_TRIALS = (25, 50, 100, 200)
USUAL_PARTICIPANTS = (1, 10, 20, 40)
USUAL_REPLICATIONS = 30
LONG_SECONDS = 15 * 60
"""A run that would take longer says so first."""

type Effect = str | tuple[str, str] | Mapping[str, float]
"""A parameter, the first of two less the second, or a weight for each of some."""

_FIRST_ROUND = 3  # Replications at every number of trials before any gets the rest, so that whole curves show early.
_PRIOR_DRAWS = 20_000
_EFFECT = "the effect"


class Planning:
    """A checked request for one design's plan. For the arguments, see `plan_design`."""

    def __init__(
        self,
        model: Model,
        theta: Mapping[str, float],
        effect: Effect,
        n: int | Iterable[int] = USUAL_TRIALS,
        participants: int | Iterable[int] = USUAL_PARTICIPANTS,
        spread: float | None = None,
        replications: int = USUAL_REPLICATIONS,
        prior: Priors | None = None,
        seed: int | None = None,
        simulation: Mapping[str, Any] | None = None,
    ) -> None:
        if not isinstance(model, Model):
            raise TypeError(f"The first argument must be a model, such as dmc.LBA(design), not {model!r:.60}.")
        check_count("replications", replications, 2)
        theta, weights, seed = model.complete(theta), _weights(model, effect), chosen_seed(seed)
        variance = float(
            (JointPrior(model, prior).sample(_PRIOR_DRAWS, seed)[list(weights)] @ pd.Series(weights)).var()
        )
        plan = Plan(model, theta, weights, 0, _counts("participants", participants), variance, pd.DataFrame(), seed)
        self._empty = replace(plan, spread=abs(plan.effect) if spread is None else spread)
        options: dict[str, Any] = {
            "prior": prior,
            "derived": {_EFFECT: weights},
            "simulation": simulation,
            "start": False,
        }
        self._studies = {
            # A seed that depends on the number of trials alone keeps each point the same whatever others are asked for.
            count: recover(model, theta, count, replications, seed=_seed_for(seed, count), **options)
            for count in _counts("n", n)
        }
        self.total = replications * len(self._studies)

    def seconds_left(self) -> float:
        """Roughly how long `run` will take on this machine, from a short pilot at each number of trials."""
        return sum(study.seconds_left() for study in self._studies.values())

    def run(
        self,
        executor: Executor | None = None,
        progress: bool | Callable[[Callable[[], Plan]], None] = False,
        stop: Event | None = None,
    ) -> Plan:
        """After each replication, a `progress` function gets a function that makes the plan so far."""
        studies = dict(self._studies)

        def hear(count: int) -> Callable[[RecoveryStudy], None]:
            return lambda study: progress(lambda: self._plan(studies | {count: study})) if callable(progress) else None

        for most in (_FIRST_ROUND, self.total) if callable(progress) else (self.total,):
            for count, whole in self._studies.items():
                part = replace(studies[count], requested=min(most, whole.requested))
                report = hear(count) if callable(progress) else progress
                studies[count] = part.run(executor=executor, progress=report, stop=stop)
                if len(studies[count]) < part.requested:  # It was stopped or interrupted.
                    return self._plan(studies)
        return self._plan(studies)

    def _plan(self, studies: Mapping[int, RecoveryStudy]) -> Plan:
        table = pd.concat({count: study.table() for count, study in studies.items()}, names=["n"]).reset_index("n")
        columns = ["n", "replication", "status", "median", "lower", "upper", "sd"]
        return replace(self._empty, estimates=table.loc[table["parameter"] == _EFFECT, columns].reset_index(drop=True))


@overload
def plan_design(model: Model, theta: Mapping[str, float], effect: Effect, *args: Any, **options: Any) -> Plan: ...
@overload
def plan_design(model: Mapping[str, Model], theta: Any, effect: Any, *args: Any, **options: Any) -> Plans: ...
def plan_design(
    model: Model | Mapping[str, Model],
    theta: Any,
    effect: Any,
    n: int | Iterable[int] = USUAL_TRIALS,
    participants: int | Iterable[int] = USUAL_PARTICIPANTS,
    *,
    spread: float | None = None,
    replications: int = USUAL_REPLICATIONS,
    prior: Priors | None = None,
    seed: int | None = None,
    simulation: Mapping[str, Any] | None = None,
    executor: Executor | None = None,
    progress: bool = True,
    stop: Event | None = None,
) -> Plan | Plans:
    """How precisely a design measures a within-participant effect, and how likely it is to detect it.

    One typical participant is simulated and fitted `replications` times at each number of trials. Groups are then
    worked out exactly, for a t test on people's estimates, so any number of participants costs nothing more.

    Args:
        model: Or several, by name, to compare designs with different conditions. `theta` and `effect` can then be
            mappings with the same names.
        theta: The values that you expect of a typical participant. They set the effect's size.
        effect: Two parameters whose difference it is; a weight for each of some parameters; or one parameter.
        n: The numbers of trials per cell to try.
        participants: The numbers of participants to tabulate.
        spread: The SD of the true effect between people. By default it is as large as the effect.
        simulation: Options for `model.simulate`, such as a stop-signal task's `ssd`.
        executor, progress, stop: As in `recover`.
    """
    models = {"": model} if not isinstance(model, Mapping) else dict(model)
    if not models:
        raise ValueError("There is no model to plan for.")

    def own(given: Any, name: str) -> Any:
        return given[name] if isinstance(given, Mapping) and given.keys() == models.keys() else given

    shared = _counts("n", n), _counts("participants", participants), spread, replications, prior, chosen_seed(seed)
    requests = {
        name: Planning(one, own(theta, name), own(effect, name), *shared, simulation) for name, one in models.items()
    }
    if (
        progress
        and executor is None
        and (seconds := sum(one.seconds_left() for one in requests.values())) > LONG_SECONDS
    ):
        warnings.warn(f"This will take {in_words(seconds)}. Interrupting it keeps what is done.", stacklevel=2)
    plans = Plans()
    for name, request in requests.items():
        plans[name] = plan = request.run(executor, progress, stop)
        if plan.trouble:
            warnings.warn(plan.trouble, ConvergenceWarning, stacklevel=2)
        if len(plan.estimates) < request.total:
            break
    return plans if isinstance(model, Mapping) else plans[""]


def _weights(model: Model, effect: Effect) -> dict[str, float]:
    match effect:
        case str():
            weights = {effect: 1.0}
        case (str(first), str(second)):
            if first == second:
                raise ValueError(f"The effect is {first} minus itself. Choose two different parameters.")
            weights = {first: 1.0, second: -1.0}
        case Mapping() if all(isinstance(x, Real) and np.isfinite(x) for x in effect.values()) and any(effect.values()):
            weights = {name: float(weight) for name, weight in effect.items()}
        case _:
            raise ValueError(
                "effect must be a parameter, two whose difference it is, or a weight for each of some (not all 0), "
                f"not {effect!r:.60}."
            )
    for name in weights:
        if name not in model.members:
            raise ValueError(
                f"The effect names {name!r}, which is not one free parameter.{suggestion(name, model.members)} "
                f"Choose from {listing(model.members, 30)}."
            )
    return weights


def _counts(name: str, given: int | Iterable[int]) -> tuple[int, ...]:
    counts = list(given) if isinstance(given, Iterable) else [given]
    if not counts:
        raise ValueError(f"{name} needs at least one whole number.")
    for count in counts:
        check_count(f"Each of {name}", count, 1)
    return tuple(sorted(set(map(int, counts))))


def _seed_for(seed: int, trials: int) -> int:
    return int(np.random.SeedSequence([seed, trials]).generate_state(1)[0])
