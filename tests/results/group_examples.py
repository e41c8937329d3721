"""Small group fits that several tests share."""

from functools import cache

import dmc_widgets as dmc
from dmc_widgets.fitting.groups import hierarchy_for, sample_group

DESIGN = dmc.Design({"S": ["s1", "s2"], "F": ["easy", "hard"]}, ["r1", "r2"], {"s1": "r1", "s2": "r2"})
MODEL = dmc.DDM(DESIGN, vary={"v": "F"}, fixed={"z": 0.5})
LOCATION = {"a": 1.4, "v.easy": 2.0, "v.hard": 1.0, "t0": 0.3}
SCALE = {"a": 0.25, "v": 0.4, "t0": 0.04}


@cache
def data():
    return dmc.simulate_group(MODEL, LOCATION, SCALE, people=6, n=30, seed=1)


@cache
def group():
    return dmc.fit_hierarchical(MODEL, data(), seed=1, progress=False)


@cache
def unconverged():
    return sample_group(hierarchy_for(MODEL, data()), data(), 1, max_iterations=1).thin(6)
