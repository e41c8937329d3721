"""Which of a sampler's columns are on the screen, and how they are labelled."""

import math
from typing import NamedTuple

import numpy as np

from dmc_widgets.data.people import split_people
from dmc_widgets.models.model import Model
from dmc_widgets.models.prior import JointPrior
from dmc_widgets.priors.density import Scale
from dmc_widgets.priors.distribution import to_scale
from dmc_widgets.results.group_fit import GroupFit
from dmc_widgets.sampling.classic import ClassicSampler
from dmc_widgets.sampling.classic_group import ClassicGroupSampler

_PREFIXES = frozendict({Scale.NATURAL: "", Scale.LOG: "log ", Scale.PROBIT: "probit "})


class Trace(NamedTuple):
    """One panel. The chains move in `coordinate`. A truth that is not known is NaN."""

    name: str
    symbol: str
    meaning: str
    truth: float
    coordinate: str
    coordinate_unit: str
    true_coordinate: float


class Level(NamedTuple):
    columns: slice
    traces: list[Trace]
    chains_heading: str = "Chains"  # In a group, "population" means the people's and not the chains'.


def level_of(sampler: ClassicSampler | ClassicGroupSampler, subject: str | None) -> Level:
    """A group's population, or one of its people. A sampler of one person has only the one level."""
    model, data = sampler.model, sampler.data
    if isinstance(sampler, ClassicSampler):
        traces = _person(model, sampler.prior, model.true_values(data) or {})
        return Level(slice(0, len(traces)), traces, "Population")
    if subject is None:
        return Level(sampler.columns(), _population(sampler))
    true = model.true_values(split_people(data)[subject]) or {}
    return Level(sampler.columns(subject), _person(model, sampler.hierarchy.prior, true))


def _person(model: Model, prior: JointPrior, true: dict[str, float]) -> list[Trace]:
    values = np.array([true.get(name, math.nan) for name in model.parameters])
    traces = []
    for (name, about), moved, scale, value, coordinate in zip(
        model.descriptions.items(), prior, prior.scales, values, prior.to_coordinates(values), strict=True
    ):
        symbol, prefix, unit = "" if about.symbol == name else about.symbol, _PREFIXES[scale], _bracketed(about.unit)
        traces.append(
            Trace(name, symbol, about.meaning + unit, value, prefix + moved, "" if prefix else unit, coordinate)
        )
    return traces


def _population(sampler: ClassicGroupSampler) -> list[Trace]:
    hierarchy, traces = sampler.hierarchy, []
    true = GroupFit(hierarchy, sampler.data, *np.empty((3, 0))).true_values or {}  # That needs no draws.
    for (name, hyper), j in zip(hierarchy.hypers.items(), hierarchy.table.columns, strict=True):
        own, about = list(sampler.model.descriptions.items())[j]
        meaning, unit = about.meaning if own == hyper.parameter else "mean non-decision time", _bracketed(about.unit)
        if hyper.kind == "location":
            meaning = f"centre of people's {meaning}{unit}"
        else:
            on = _PREFIXES[hierarchy.prior.scales[j]]
            meaning = f"spread of people's {on}{meaning}{'' if on else unit}"
        value, prefix = true.get(name, math.nan), _PREFIXES[hyper.scale]
        coordinate = float(to_scale(np.array(value), hyper.scale))
        traces.append(Trace(name, "", meaning, value, prefix + name, "" if prefix else unit, coordinate))
    return traces


def _bracketed(unit: str) -> str:
    return f" ({unit})" if unit else ""
