"""Parameter recovery: simulate and fit many times, to see how well a design measures each parameter."""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from functools import cached_property
from pathlib import Path
from threading import Event
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from dmc_widgets.data.labels import listing
from dmc_widgets.models.likelihood import Likelihood
from dmc_widgets.models.model import Model
from dmc_widgets.models.prior import Priors
from dmc_widgets.models.simulation import Counts
from dmc_widgets.results.contrasts import Quantity
from dmc_widgets.results.fit import Fit
from dmc_widgets.results.group_fit import GroupFit
from dmc_widgets.studies import recovery_statistics
from dmc_widgets.studies.record import Header
from dmc_widgets.studies.replicating import COLUMNS, Fitter, RecoveryPlan, hierarchy_over
from dmc_widgets.studies.study import Location, Study, checked_request, generator
from dmc_widgets.studies.truths import Source, Truth, source_of


class RecoveryStudy(Study[RecoveryPlan]):
    """The outcome of `recover`."""

    kind: ClassVar[str] = "recovery"

    @classmethod
    def planned(cls, plan: RecoveryPlan, replications: int, path: Path | None) -> Self:
        """The study with nothing done yet."""
        described = {"title": _title(plan)}
        return cls(Header(cls.kind, plan.seed, plan.names, COLUMNS, described), replications, plan, path)

    @property
    def names(self) -> list[str]:
        """What is estimated: the fitted model's parameters, and then anything derived."""
        return self.header.rows

    @property
    def model(self) -> Model:
        return self._plan.source.model

    @property
    def fitted(self) -> Model:
        return self._plan.fitted

    def table(self) -> pd.DataFrame:
        """A row for each replication and parameter.

        It has the `true` value; the posterior's `lower`, `median`, `upper` and `sd`; the share of draws below the true
        value (`rank`) and above 0 (`positive`); whether the interval `covered` the truth; and the fit's `status`.
        """
        table = self._long_table("parameter")
        covered = table["true"].between(table["lower"], table["upper"]).astype("boolean")
        table.insert(table.shape[1] - 1, "covered", covered.mask(table["rank"].isna()))
        return table

    def summary(self) -> pd.DataFrame:
        """A row for each parameter, over all the `replications` that gave estimates.

        `true`, `lower`, `median`, `upper` and `width` are means. `bias` and `rmse` are the posterior median's, and
        `correlation` is its correlation with a true value that varies. `coverage` is the share of 95% intervals that
        hold the truth, and `detected` the share that exclude 0. Each `_se` is a Monte Carlo standard error. Those
        that are `not_converged` are included; those that `failed` cannot be.
        """
        return self._summary.copy()

    @cached_property
    def _summary(self) -> pd.DataFrame:
        return recovery_statistics.summarise(self._long_table("parameter"), self.names)

    def running_coverage(self) -> pd.DataFrame:
        """For each replication and parameter, the coverage up to there."""
        table = self.table().astype({"covered": float})
        covered = table.pivot(index="replication", columns="parameter", values="covered").reindex(columns=self.names)
        return covered.expanding().mean()

    def sentences(self) -> dict[str, str]:
        """For each parameter, how well this design measures it, in plain words."""
        priors = self.plan.priors if self.plan else {}
        rows: dict[Any, Any] = self._summary.to_dict("index")
        return {name: recovery_statistics.sentence(name, row, priors.get(name)) for name, row in rows.items()}

    def data(self, replication: int) -> pd.DataFrame:
        """The trials of one replication, simulated again from its seed."""
        self._check_number(replication)
        return self._plan.data(replication)

    def refit(self, replication: int) -> Fit | GroupFit:
        """The very fit behind one replication, made again from its seed. If it failed, this raises its error."""
        self._check_number(replication)
        return self._plan.fit(replication)

    def _shown(self) -> tuple[str, pd.DataFrame, list[str]]:
        columns = ["true", "lower", "median", "upper", "bias", "bias_se", "rmse", "coverage", "coverage_se"]
        table = self._summary[[*columns, *["correlation"] * bool(self._summary["correlation"].notna().any())]]
        return f"Recovery of {self.header.settings['title']}.", table.rename_axis(None), list(self.sentences().values())


def recover(
    model: Model,
    theta: Truth,
    n: Counts = 100,
    replications: int = 200,
    prior: Priors | None = None,
    seed: int | None = None,
    *,
    scale: Mapping[str, float] | None = None,
    people: int | None = None,
    fitted: Model | None = None,
    derived: Mapping[str, Quantity] | None = None,
    simulation: Mapping[str, Any] | None = None,
    hierarchy: Mapping[str, Any] | None = None,
    fitter: Fitter | None = None,
    executor: Executor | None = None,
    path: Location = None,
    progress: bool | Callable[[RecoveryStudy], None] = True,
    stop: Event | None = None,
    start: bool = True,
) -> RecoveryStudy:
    """Simulate `n` trials per cell and fit them, `replications` times. Interrupt keeps what is done.

    A replication that fails or does not converge is counted, shown, and named in a warning.

    Args:
        theta: The true values: a number for each parameter. To draw them afresh for each replication, give
            distributions for some or all (any that are left out then have their default priors), a table of rows to
            draw from, or a fit, for its posterior. A group fit gives new groups from its population's posterior.
        prior: What the fits assume.
        scale: Makes `theta` the location of a population with these SDs, as in `simulate_group`.
        people: Makes each replication a group of this size, fitted hierarchically.
        fitted: The model to fit, if it is not the one that makes the data.
        derived: More quantities to recover, by name. Each is what `Fit.contrast` takes.
        simulation: Options for `model.simulate` or `simulate_group`.
        hierarchy: `population`, `between` or `shared`, for `fit_hierarchical`. By default they match the truth.
        fitter: A function of a model, data, prior and seed, to use in place of the automatic sampler.
        executor: Any `concurrent.futures` executor; by default, this machine's cores. The result is the same on all.
        path: A file to record each replication in as it ends. The same call then does only those that are missing.
        progress: Whether to show a progress line, or a function to call with the study so far as each one ends.
        stop: Setting this event, from another thread, does what Interrupt does.
        start: If False, the arguments are checked and nothing is fitted until `study.run()`.
    """
    seed, file = checked_request(replications, seed, path)
    source = source_of(model, theta, n, scale, people, simulation)
    plan = checked_plan(source, fitted or model, prior, seed, hierarchy, derived, fitter)
    study = RecoveryStudy.planned(plan, replications, file)
    if start:
        study = study.run(executor=executor, progress=progress, stop=stop)
        study.warn_of_faults()
    return study


def checked_plan(
    source: Source,
    fitted: Model,
    prior: Priors | None,
    seed: int,
    hierarchy: Mapping[str, Any] | None = None,
    derived: Mapping[str, Quantity] | None = None,
    fitter: Fitter | None = None,
) -> RecoveryPlan:
    """Try all but the fitting once, so that a mistake gives one error and not one for each replication."""
    if not isinstance(fitted, Model):
        raise TypeError(f"fitted must be a model, such as dmc.LBA(design), not {fitted!r:.60}.")
    if not isinstance(derived, Mapping | None):
        raise TypeError("derived must give each quantity a name, as in {'effect': {'v.easy': 1, 'v.hard': -1}}.")
    data = source.simulate(generator(seed, 1))
    if data.empty:
        raise ValueError("There would be no trials to fit. n must be at least 1.")
    Likelihood(fitted, data[:1000])
    structure = hierarchy_over(source, fitted, prior, hierarchy, data)
    plan = RecoveryPlan(source, fitted, prior, seed, structure, dict(derived or {}), fitter)
    if taken := plan.derived.keys() & {*plan.parameters, *fitted.fixed}:
        raise ValueError(f"derived names {listing(taken)}, which is a parameter already. Choose another name.")
    true = {name: np.full(2, value) for name, value in plan.true_values(data).items() if name not in plan.derived}
    guesses = plan.prior_draws(2)
    plan.derive({name: true[name] if np.isfinite(true[name]).all() else one for name, one in guesses.items()})
    return plan


def _title(plan: RecoveryPlan) -> str:
    source, data = plan.source, plan.data(1)
    who = f" by {len(plan.hierarchy.subjects):,} people" if plan.hierarchy else ""
    origin = "" if plan.fitted is source.model else f" of another model ({source.model.name})"
    return f"{plan.fitted.name} from {len(data):,} trials{who}{origin}"
