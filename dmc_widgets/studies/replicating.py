"""One replication of a recovery study: simulate, fit, and set each posterior beside its true value."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from threading import Event
from typing import Any

import numpy as np
import pandas as pd

from dmc_widgets.data.people import describe_people, split_people
from dmc_widgets.fitting.groups import sample_group
from dmc_widgets.fitting.progress import Report
from dmc_widgets.fitting.single import sample
from dmc_widgets.models import truth
from dmc_widgets.models.hierarchy import Hierarchy
from dmc_widgets.models.likelihood import Likelihood
from dmc_widgets.models.model import Model
from dmc_widgets.models.parameter_map import as_list
from dmc_widgets.models.prior import JointPrior, Priors
from dmc_widgets.numerics.arrays import Floats
from dmc_widgets.priors import Distribution
from dmc_widgets.results.contrasts import Quantity, contrast
from dmc_widgets.results.draws import INTERVAL
from dmc_widgets.results.fit import Fit
from dmc_widgets.results.group_fit import GroupFit
from dmc_widgets.studies.study import generator
from dmc_widgets.studies.truths import Source, person_truth, population_truth

type Fitter = Callable[[Model, pd.DataFrame, Priors | None, int], Fit | GroupFit]
"""Fits a model to data, under a prior and with a seed."""

COLUMNS = ["true", "lower", "median", "upper", "sd", "rank", "positive"]
LOG_LIKELIHOOD = "log-likelihood"
_PERSON = "_person"


@dataclass(frozen=True)
class RecoveryPlan:
    """For the attributes, see `recover`.

    Attributes:
        hierarchy: What is fitted to a group; None for one person.
        with_log_likelihood: Whether the log-likelihood is treated as one more parameter, as calibration does.
    """

    source: Source
    fitted: Model
    prior: Priors | None
    seed: int
    hierarchy: Hierarchy | None
    derived: Mapping[str, Quantity]
    fitter: Fitter | None = None
    with_log_likelihood: bool = False

    @property
    def parameters(self) -> list[str]:
        """In a group one person stands for all, so that replications stay independent and their errors right."""
        if self.hierarchy is None:
            return self.fitted.parameters
        shared = {one.parameter for one in self.hierarchy.hypers.values() if one.kind == "shared"}
        pairs = zip(self.fitted.parameters, self.hierarchy.prior, strict=True)
        return [*self.hierarchy.hypers, *(name + _PERSON for name, entry in pairs if entry not in shared)]

    @property
    def names(self) -> list[str]:
        return [*self.parameters, *self.derived, *[LOG_LIKELIHOOD] * self.with_log_likelihood]

    @property
    def priors(self) -> Mapping[str, Distribution]:
        if self.hierarchy is None:
            return JointPrior(self.fitted, self.prior)
        return {name: one.prior for name, one in self.hierarchy.hypers.items() if one.kind != "correlation"}

    def data(self, number: int) -> pd.DataFrame:
        return self.source.simulate(generator(self.seed, number))

    def fit(self, number: int, stop: Event | None = None, progress: Report = False) -> Fit | GroupFit:
        rng = generator(self.seed, number)
        data, seed = self.source.simulate(rng), int(rng.integers(2**32))
        if self.fitter:
            return self.fitter(self.fitted, data, self.prior, seed)
        if self.hierarchy:
            return sample_group(self.hierarchy, data, seed, cores=1, progress=progress, stop=stop)
        return sample(self.fitted, data, self.prior, seed, progress=progress, stop=stop)

    def measure(self, number: int, stop: Event | None, progress: Report = False) -> tuple[Floats, str]:
        fit = self.fit(number, stop, progress)
        fault = "" if fit.converged else getattr(fit, "verdict", "Not converged.")
        if fit.log_likelihood.shape[1] < 2:
            return np.full((len(self.names), len(COLUMNS)), np.nan), fault
        true, draws = self.true_values(fit.data), self._draws(fit)
        values = np.array([draws[name] for name in self.names])
        truths = np.array([true[name] for name in self.names])
        lower, median, upper = np.quantile(values, [INTERVAL[0], 0.5, INTERVAL[1]], axis=1)
        rank = ((values < truths[:, None]).sum(axis=1) + 0.5) / (values.shape[1] + 1)
        rank[np.isnan(truths)] = np.nan
        columns = truths, lower, median, upper, values.std(axis=1, ddof=1), rank, (values > 0).mean(axis=1)
        return np.column_stack(columns), fault

    def true_values(self, data: pd.DataFrame) -> dict[str, float]:
        model = self.source.model
        if self.hierarchy is None:
            people = [(truth.of_person(data), data)]
            true = person_truth(model, self.fitted, people[0][0])
        else:
            rows = truth.of_group(data)[1]
            people = [
                (dict(zip(rows.columns, rows.loc[subject].to_numpy(), strict=True)), table)
                for subject, table in split_people(data).items()
            ]
            first = person_truth(model, self.fitted, people[0][0])
            true = {name + _PERSON: value for name, value in first.items()} | self.fitted.fixed
            true |= population_truth(self.source, self.hierarchy, data)
        for name, quantity in self.derived.items():
            try:
                true[name] = float(contrast(pd.DataFrame([true]), quantity).draws.iloc[0])
            except ValueError:  # It depends on a parameter with no true value. Any other fault shows in the draws.
                true[name] = np.nan
        if self.with_log_likelihood:
            true[LOG_LIKELIHOOD] = sum(model.log_likelihood(theta, table).sum() for theta, table in people)
        return true

    def _draws(self, fit: Fit | GroupFit) -> dict[str, Floats]:
        if isinstance(fit, GroupFit):
            names = [*fit.hierarchy.hypers, *(name + _PERSON for name in self.fitted.parameters)]
            values = np.concatenate([fit.population_values, fit.values[:, :, 0]], axis=-1)
            totals = fit.log_likelihood.sum(axis=-1)
        else:
            names, values, totals = self.fitted.parameters, fit.values, fit.log_likelihood
        draws = dict(zip(names, values.reshape(-1, len(names)).T, strict=True))
        return draws | self.derive(draws) | {LOG_LIKELIHOOD: totals.ravel()}

    def derive(self, draws: Mapping[str, Floats]) -> dict[str, Floats]:
        table = pd.DataFrame({**draws, **self.fitted.fixed}) if self.derived else pd.DataFrame()
        for name, quantity in self.derived.items():
            table[name] = contrast(table, quantity, name=name).draws
        return {name: table[name].to_numpy() for name in self.derived}

    def prior_draws(self, count: int) -> dict[str, Floats]:
        """Possible values of the fitted parameters, to try a user's functions on."""
        if self.hierarchy is None:
            return {
                str(name): one.to_numpy() for name, one in JointPrior(self.fitted, self.prior).sample(count, 0).items()
            }
        rng = np.random.default_rng(0)
        shares = rng.uniform(0.2, 0.8, (len(self.hierarchy.hypers), count))
        draws = {
            name: one.prior.quantile(at) for (name, one), at in zip(self.hierarchy.hypers.items(), shares, strict=True)
        }
        return draws | {
            f"{name}{_PERSON}": one.to_numpy() for name, one in self.hierarchy.prior.sample(count, 0).items()
        }

    def settings(self) -> dict[str, Any]:
        data = self.data(1)
        derived = self.derive(self.prior_draws(2))
        return {
            "data": data_settings(data),
            "fitted model": model_settings(self.fitted, data),
            "prior": prior_settings(self.priors),
            "population": self.hierarchy and [self.hierarchy.population, *map(int, self.hierarchy.prior.scales)],
            "derived": {name: rounded(values) for name, values in derived.items()},
            "fitter": self.fitter and getattr(self.fitter, "__name__", type(self.fitter).__name__),
        }


def hierarchy_over(
    source: Source, fitted: Model, prior: Priors | None, options: Mapping[str, Any] | None, data: pd.DataFrame
) -> Hierarchy | None:
    """What to fit to tables like this one. Unless the options say otherwise, it has the true population's structure."""
    if not source.is_group:
        if options:
            raise ValueError("hierarchy= is for groups. Add people= and scale=, or leave it out.")
        return None
    chosen = dict(source.structure)
    if fitted.parameters != source.model.parameters:
        known = {*fitted.parameters, *(one.family for one in fitted.members.values())}
        chosen["shared"] = [name for name in chosen["shared"] if name in known]
        if isinstance(chosen["between"], Mapping):
            chosen["between"] = {name: factor for name, factor in chosen["between"].items() if name in known}
    if unknown := (options or {}).keys() - chosen.keys():
        raise ValueError(f"hierarchy= takes 'population', 'between' and 'shared', not {unknown.pop()!r}.")
    chosen |= options or {}
    between = chosen["between"] or {}
    factors = [between] if isinstance(between, str) else [one for own in between.values() for one in as_list(own)]
    return Hierarchy(fitted, describe_people(split_people(data), list(dict.fromkeys(factors))), prior, **chosen)


def rounded(values: Any) -> list[str]:
    """Numbers to as many digits as every machine agrees on."""
    return [f"{value:.6g}" for value in np.ravel(values)]


def data_settings(data: pd.DataFrame) -> dict[str, Any]:
    """The first replication's table stands for the model, the true values and the design that made it."""
    times = data["RT"].dropna()
    return {"trials": len(data), "responses": len(times), "RT": rounded([times.sum(), (times**2).sum()])}


def model_settings(model: Model, data: pd.DataFrame) -> dict[str, Any]:
    """The likelihood's own values stand for a user's functions."""
    logs = Likelihood(model, data[:200]).pointwise(np.array(list(model.defaults.values())))
    return {"name": model.name, "fixed": dict(model.fixed), "probe": rounded(logs[np.isfinite(logs)].sum())}


def prior_settings(priors: Mapping[str, Distribution]) -> dict[str, list[str]]:
    return {name: rounded(one.quantile([0.025, 0.25, 0.5, 0.975])) for name, one in priors.items()}
