"""Simulates a group of people from a population."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from dmc_widgets.models import truth
from dmc_widgets.models.hierarchy import Form, Hierarchy
from dmc_widgets.models.model import Model
from dmc_widgets.models.parameter_map import by_member
from dmc_widgets.models.simulation import Counts
from dmc_widgets.numerics.arrays import Floats, Seed

MOST_PEOPLE = 10_000
_REDRAWS = 1000


def simulate_group(
    model: Model,
    location: Mapping[str, Any],
    scale: Mapping[str, float],
    people: int = 20,
    n: Counts = 100,
    seed: Seed = None,
    *,
    population: Form = "truncated",
    correlations: Mapping[tuple[str, str], float] | None = None,
    **options: Any,
) -> pd.DataFrame:
    """A trial table with a `subject` column. Anyone who would break the model's joint limits is drawn again.

    Args:
        location: A value for each parameter. Or, for between-participant groups, one such mapping for each group's
            name: the table then has a `group` column, and `people` in each.
        scale: The population's SD for each parameter or family in which people differ.
        population: As in `fit_hierarchical`, which says what scale each SD is on.
        correlations: For a correlated population, those between pairs of parameters that are not 0.
        options: For `model.simulate`.
    """
    if not isinstance(people, int | np.integer) or not 1 <= people <= MOST_PEOPLE:
        raise ValueError(f"people must be a whole number from 1 to {MOST_PEOPLE:,}, not {people!r}.")
    grouped = bool(location) and all(isinstance(one, Mapping) for one in location.values())
    groups = (
        {str(name): model.complete(one) for name, one in location.items()}
        if grouped
        else {"": model.complete(location)}
    )
    for name, sd in scale.items():
        model.check_name(name, "scale")
        if not 0 <= sd < np.inf:
            raise ValueError(f"The scale of {name!r} is an SD, so it must be 0 or more, not {sd!r}.")
    sds = {name: sd for name, sd in by_member(scale, model.members).items() if sd > 0}
    if not sds:
        raise ValueError("scale needs an SD above 0 for at least one parameter, or the people would not differ.")
    subjects = pd.Index([str(number + 1) for number in range(people * len(groups))], name="subject")
    who = pd.DataFrame({"group": np.repeat(list(groups), people)} if grouped else {}, subjects)
    between = {name: "group" for name in model.parameters if len({one[name] for one in groups.values()}) > 1}
    hierarchy = Hierarchy(model, who, None, population, between, [name for name in model.parameters if name not in sds])

    values = dict.fromkeys(hierarchy.hypers, 0.0)
    for name, hyper in hierarchy.hypers.items():
        if hyper.parameter:
            own = groups[hyper.levels[0]] if hyper.levels else next(iter(groups.values()))
            values[name] = (sds if hyper.kind == "scale" else own)[hyper.parameter]
    for pair, correlation in (correlations or {}).items():
        names = [name for a, b in (pair, pair[::-1]) if (name := f"{a}~{b}_correlation") in values]
        if not names:
            raise ValueError(f"To correlate {pair}, give each a scale above 0, and set population='correlated'.")
        values[names[0]] = correlation
    try:
        hypers = hierarchy.to_coordinates(np.array(list(values.values())))
    except np.linalg.LinAlgError:
        raise ValueError("Those correlations cannot all hold at once. Make them weaker.") from None
    rng = np.random.default_rng(seed)
    return simulate_people(hierarchy, values, possible_people(hierarchy, hypers, rng), n, rng, **options)


def possible_people(hierarchy: Hierarchy, hypers: Floats, rng: np.random.Generator) -> Floats:
    """A row of values for each person, from the population's coordinates and within the model's joint limits."""
    values = hierarchy.draw_people(hypers, rng)
    for _ in range(_REDRAWS):
        if (allowed := hierarchy.prior.allows(values)).all():
            return values
        values[~allowed] = hierarchy.draw_people(hypers, rng)[~allowed]
    raise ValueError("Almost everyone in this population would break the model's joint limits.")


def simulate_people(
    hierarchy: Hierarchy, population: Mapping[str, float], values: Floats, n: Counts, seed: Seed, **options: Any
) -> pd.DataFrame:
    """The trials of people with these rows of values, in a table that remembers them and their population."""
    model, rng = hierarchy.model, np.random.default_rng(seed)
    people = pd.DataFrame(values, hierarchy.people.index, model.parameters)
    tables = [model.simulate(dict(zip(model.parameters, row, strict=True)), n, rng, **options) for row in values]
    who = hierarchy.people.reset_index(names="subject").take(np.repeat(np.arange(len(tables)), list(map(len, tables))))
    data = pd.concat([who.reset_index(drop=True), pd.concat(tables, ignore_index=True)], axis=1)
    truth.record_group(data, population, people)
    return data
