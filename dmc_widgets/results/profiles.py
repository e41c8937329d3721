"""Likelihood profiles: how the log-likelihood changes as one parameter moves and the others are held."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from dmc_widgets.models.likelihood import Likelihood
from dmc_widgets.models.model import Model
from dmc_widgets.models.parameter_map import by_member
from dmc_widgets.results.draws import check_count

type Ranges = Mapping[str, tuple[float, float]]


def likelihood_profiles(
    model: Model, data: pd.DataFrame, theta: Mapping[str, float], ranges: Ranges | None = None, points: int = 41
) -> pd.DataFrame:
    """The exact `log_likelihood` at each `value` of each parameter, with the others held at `theta`.

    It is -inf where a value is impossible. The table is indexed by parameter, and `held` marks its value in `theta`.

    Args:
        ranges: The parameters or families to profile, each with its lowest and highest value. By default it is all
            of them, over their sliders' ranges.
    """
    check_count("points", points, 3, 10_000)
    held, likelihood = model.complete(theta), Likelihood(model, data)
    ranges = ranges or {name: description.slider for name, description in model.descriptions.items()}
    for name, ends in ranges.items():
        model.check_name(name, "ranges")
        if np.shape(ends) != (2,) or not -np.inf < ends[0] <= ends[1] < np.inf:
            raise ValueError(f"The range of {name!r} must be (lowest, highest), not {ends!r}.")
    tables = []
    for name, ends in by_member(ranges, model.members).items():
        grid = np.union1d(np.linspace(*ends, points), held[name])
        rows = np.tile(list(held.values()), (grid.size, 1))
        rows[:, model.parameters.index(name)] = grid
        totals = np.full(grid.size, -np.inf)
        within = np.asarray(model.descriptions[name].limit(name, grid).holds)
        totals[within] = likelihood.totals(rows[within])
        columns = {"value": grid, "log_likelihood": np.fmax(totals, -np.inf), "held": grid == held[name]}
        tables.append(pd.DataFrame(columns, pd.Index([name] * grid.size, name="parameter")))
    return pd.concat(tables)
