"""Model recovery: simulate from each of some models, fit them all, and see which one each criterion chooses."""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from threading import Event
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from dmc_widgets.data.labels import listing
from dmc_widgets.fitting.progress import Report
from dmc_widgets.fitting.single import sample
from dmc_widgets.models.likelihood import Likelihood
from dmc_widgets.models.model import Model
from dmc_widgets.models.prior import JointPrior, Priors
from dmc_widgets.models.simulation import Counts
from dmc_widgets.numerics.arrays import Floats
from dmc_widgets.priors import Distribution
from dmc_widgets.results import criteria, pointwise
from dmc_widgets.results.fit import Fit
from dmc_widgets.studies.record import Header
from dmc_widgets.studies.recovery_statistics import share
from dmc_widgets.studies.replicating import data_settings, model_settings, prior_settings
from dmc_widgets.studies.study import Location, Study, checked_request, generator
from dmc_widgets.studies.truths import Source, Truth, source_of

_DRAWS = 1000  # For WAIC and LOOIC. More would take longer than the fits, and change few choices.


@dataclass(frozen=True)
class ModelRecoveryPlan:
    """A replication is one data set from each source, with every model fitted to each."""

    sources: dict[str, Source]
    models: dict[str, Model]
    priors: dict[str, Priors | None]
    seed: int

    def data(self, number: int, generating: str) -> tuple[pd.DataFrame, int]:
        """The table, and the seed of its fits. The first source's are those that `recover` has with the same seed."""
        place = list(self.sources).index(generating)
        rng = generator(self.seed, number)
        rng = rng.spawn(place)[-1] if place else rng
        return self.sources[generating].simulate(rng), int(rng.integers(2**32))

    def fits(self, number: int, generating: str, stop: Event | None = None) -> dict[str, Fit]:
        data, seed = self.data(number, generating)
        return {name: sample(model, data, self.priors[name], seed, stop=stop) for name, model in self.models.items()}

    def measure(self, number: int, stop: Event | None, progress: Report = False) -> tuple[Floats, str]:
        rows, faults = [], []
        for generating in self.sources:
            for name, fit in self.fits(number, generating, stop).items():
                fit.check_has_draws()
                rows.append([*pointwise.criteria_of(fit, _DRAWS).values.values(), fit.converged])
                faults += [] if fit.converged else [f"{name}, fitted to data from {generating}: {fit.verdict}"]
        return np.array(rows, dtype=float), " ".join(faults)

    def settings(self) -> dict[str, Any]:
        tables = [self.data(1, name)[0] for name in self.sources]
        return {
            "data": [data_settings(table) for table in tables],
            "fitted model": [[model.parameters, model_settings(model, tables[0])] for model in self.models.values()],
            "prior": [prior_settings(JointPrior(model, self.priors[name])) for name, model in self.models.items()],
        }


class ModelRecovery(Study[ModelRecoveryPlan]):
    """The outcome of `recover_models`."""

    kind: ClassVar[str] = "model recovery"

    @property
    def generating(self) -> list[str]:
        return self.header.settings["generating"]

    @property
    def candidates(self) -> list[str]:
        return self.header.settings["candidates"]

    def table(self) -> pd.DataFrame:
        """The criteria, for each replication, `generating` model and `fitted` one; and whether that fit `converged`."""
        table, names = self._long_table("generating"), self.candidates
        table["generating"] = pd.array([one for one in self.generating for _ in names] * len(self), dtype="str")
        table.insert(2, "fitted", pd.Series(names * (len(table) // len(names)), dtype="str"))
        return table.assign(converged=table["converged"] == 1)

    def summary(self) -> pd.DataFrame:
        """By criterion, generating and fitted model: the `share` of data sets in which it was chosen, and its `se`.

        Replications that are `not_converged` are among the `replications`; those that `failed` cannot be.
        """
        table, counts, rows = self.table(), self.counts, {}
        for criterion in criteria.NAMES:
            values = table[criterion].to_numpy().reshape(-1, len(self.generating), len(self.candidates))
            for generating, own in zip(self.generating, values.swapaxes(0, 1), strict=True):
                chosen = own[np.isfinite(own).all(axis=1)].argmin(axis=1)
                for place, fitted in enumerate(self.candidates):
                    rows[criterion, generating, fitted] = *share(chosen == place), chosen.size
        index = pd.MultiIndex.from_tuples(list(rows), names=["criterion", "generating", "fitted"])
        summary = pd.DataFrame(list(rows.values()), index, ["share", "se", "replications"])
        return summary.assign(not_converged=counts["not converged"], failed=counts["failed"])

    def confusion(self, criterion: str | None = None) -> pd.DataFrame:
        """For each generating model, the share of its data sets in which each model was chosen.

        It is by DIC, BPIC, WAIC or LOOIC; by default, by each in turn.
        """
        if criterion not in (None, *criteria.NAMES):
            raise ValueError(f"There is no criterion {criterion!r}. Choose from {listing(criteria.NAMES)}.")
        shares = self.summary()["share"].to_numpy().reshape(-1, len(self.candidates))
        index = pd.MultiIndex.from_product([criteria.NAMES, self.generating], names=["criterion", "generating"])
        table = pd.DataFrame(shares, index, pd.Index(self.candidates, name="chosen"))
        return table if criterion is None else table[index.get_level_values(0) == criterion].droplevel(0)

    def refit(self, replication: int, generating: str | None = None) -> dict[str, Fit]:
        """The very fits of one data set, for `compare`. By default it is the first generating model's."""
        self._check_number(replication)
        if generating not in (None, *self.generating):
            raise ValueError(f"No data came from {generating!r}. Choose from {listing(self.generating)}.")
        return self._plan.fits(replication, self.generating[0] if generating is None else generating)

    def _shown(self) -> tuple[str, pd.DataFrame, list[str]]:
        error = self.summary()["se"].max()
        notes = [f"Each share has a Monte Carlo error of at most {error:.3f}."] if error > 0 else []
        return "Model recovery: how often each model was chosen.", self.confusion(), notes


def recover_models(
    models: Mapping[str, Model],
    theta: Mapping[str, Truth],
    n: Counts = 100,
    replications: int = 200,
    prior: Priors | Mapping[str, Priors] | None = None,
    seed: int | None = None,
    *,
    simulation: Mapping[str, Any] | None = None,
    executor: Executor | None = None,
    path: Location = None,
    progress: bool | Callable[[ModelRecovery], None] = True,
    stop: Event | None = None,
    start: bool = True,
) -> ModelRecovery:
    """Simulate one person from each model in `theta`, `replications` times, and fit all of `models` to each data set.

    Args:
        models: The candidates, by name.
        theta: For each model that is to make data, its true values, in any form that `recover` takes for one person.
        prior: One for all the models, or one for each model's name.
        simulation, executor, path, progress, stop, start: As in `recover`.
    """
    seed, file = checked_request(replications, seed, path)
    if not isinstance(models, Mapping) or len(models) < 2 or not all(isinstance(m, Model) for m in models.values()):
        raise TypeError("Give at least two models, each with a name, as in {'simple': model1, 'full': model2}.")
    if not isinstance(theta, Mapping) or not theta or theta.keys() - models.keys():
        raise ValueError(f"theta must map the names of models ({listing(models)}) to their true values.")
    given: dict[str, Any] = dict(prior or {})
    if any(isinstance(one, Distribution) for one in given.values()):
        given = dict.fromkeys(models, prior)
    if unknown := given.keys() - models.keys():
        raise ValueError(f"prior names {listing(unknown)}, but the models are {listing(models)}.")
    sources = {name: source_of(models[name], one, n, options=simulation) for name, one in theta.items()}
    if any(source.is_group for source in sources.values()):
        raise ValueError("Model recovery is of one person at a time, so theta cannot be a group fit.")
    plan = ModelRecoveryPlan(sources, dict(models), {name: given.get(name) for name in models}, seed)
    for data in (plan.data(1, name)[0] for name in sources):  # So that a mistake gives one error.
        for name, model in models.items():
            Likelihood(model, data[:1000])
            JointPrior(model, plan.priors[name])

    rows = [f"{fitted} fitted to {generating}" for generating in sources for fitted in models]
    names = {"generating": list(sources), "candidates": list(models)}
    header = Header(ModelRecovery.kind, seed, rows, [*criteria.NAMES, "converged"], names)
    study = ModelRecovery(header, replications, plan, file)
    if start:
        study = study.run(executor=executor, progress=progress, stop=stop)
        study.warn_of_faults()
    return study
