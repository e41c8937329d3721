"""Priors beside posteriors at both levels of a hierarchy."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from dmc_widgets.models.hierarchy import Hierarchy, Hyper
from dmc_widgets.models.parameter import Parameter
from dmc_widgets.priors import Normal
from dmc_widgets.priors.density import Scale
from dmc_widgets.priors.distribution import from_scale, to_scale
from dmc_widgets.results.group_evidence import prior_draws
from dmc_widgets.results.marginals import Marginal, PriorCurve

if TYPE_CHECKING:
    from dmc_widgets.results.group_fit import GroupFit

_PRIOR_DRAWS, _FEWEST_ALLOWED = 1500, 100
_BEYOND_CHANCE = 2.0  # Kolmogorov's statistic passes this once in 1,500 times.


def describe(hierarchy: Hierarchy, name: str) -> Parameter:
    """The description of one of the hierarchy's `prior` entries, which may be a `Ter`."""
    description = list(hierarchy.model.descriptions.values())[list(hierarchy.prior).index(name)]
    return description if name in hierarchy.model.members else replace(description, meaning="mean non-decision time")


def describe_hyper(hierarchy: Hierarchy, hyper: Hyper) -> Parameter:
    """The meaning, unit and range of a location, scale or shared parameter."""
    own = describe(hierarchy, hyper.parameter)
    if hyper.kind != "scale":
        role = "the population's centre" if hyper.kind == "location" else "shared by everyone"
        return replace(own, meaning=f"{own.meaning}: {role}")
    on = hierarchy.prior.scales[list(hierarchy.prior).index(hyper.parameter)]
    meaning, unit = f"{own.meaning}: the population's SD", own.unit
    if on is not Scale.NATURAL:
        meaning, unit = f"{meaning}, as a {on.name.lower()}", ""
    median, top = hyper.prior.quantile([0.5, 0.99]).tolist()
    return Parameter(meaning, unit=unit, prior=hyper.prior, default=median, slider=(0, top), lower=0)


def hyperprior_marginals(hierarchy: Hierarchy) -> list[Marginal]:
    """The prior in force for each of the population's parameters but its correlations."""
    coordinates, allowed = prior_draws(hierarchy, _PRIOR_DRAWS, np.random.default_rng(0))
    count, found = int(allowed.sum()), []
    for k, (name, hyper) in enumerate(list(hierarchy.hypers.items())[: hierarchy.table.first_correlation]):
        curve = PriorCurve(hyper.prior)
        if _FEWEST_ALLOWED <= count < allowed.size:
            draws = from_scale(coordinates[allowed, k], hyper.scale)
            gap = np.abs(np.sort(hyper.prior.cdf(draws)) - (np.arange(count) + 0.5) / count).max()
            curve = PriorCurve(hyper.prior, draws) if gap * math.sqrt(count) > _BEYOND_CHANCE else curve
        found.append(Marginal(name, describe_hyper(hierarchy, hyper), curve))
    return found


def population_marginals(group: GroupFit, priors: list[Marginal] | None = None) -> list[Marginal]:
    """Those priors, which can be given if they are at hand, with their posteriors and true values."""
    priors = priors or hyperprior_marginals(group.hierarchy)
    if group.values.shape[1] < 2:
        return priors
    truth, effective = group.true_values or {}, np.nan_to_num(group.diagnostics[0].ess)
    return [
        replace(one, draws=group.population_values[..., k].ravel(), effective=effective[k], true=truth.get(one.name))
        for k, one in enumerate(priors)
    ]


def person_marginals(group: GroupFit, subject: str) -> list[Marginal]:
    """A person's posteriors, each under their population at its posterior median; or a shared parameter's prior."""
    group.check_has_draws()
    hierarchy, fit, person = group.hierarchy, group.people[subject], group.hierarchy.subjects.index(subject)
    prior, table, hypers = hierarchy.prior, hierarchy.table, list(hierarchy.hypers.values())
    medians, draws = np.median(group.population_values, axis=(0, 1)), prior.stated(fit.flat_values)
    truth, effective, found = fit.true_values, np.nan_to_num(fit.diagnostics.ess), []
    truths = prior.stated(np.array([truth[name] for name in fit.model.parameters])) if truth else [None] * len(prior)
    for j, (name, scale) in enumerate(zip(prior, prior.scales, strict=True)):
        location, spread = table.locations[person, j], table.scales[person, j]
        curve = hypers[location].prior
        if spread >= 0:
            on: Any = scale.name.lower()
            normal = Normal(float(to_scale(medians[[location]], scale)[0]), float(medians[spread]), on=on)
            curve = normal.truncated(*prior[name].support) if hierarchy.population == "truncated" else normal
        found.append(Marginal(name, describe(hierarchy, name), PriorCurve(curve), draws[:, j], truths[j], effective[j]))
    return found
