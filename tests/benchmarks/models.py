"""CPU time to simulate, evaluate and fit each kind of model, small and large: python -m tests.benchmarks.models"""

import time

import numpy as np
import pandas as pd

import dmc_widgets as dmc
from dmc_widgets.priors import Normal
from tests import user_models
from tests.benchmarks.speed import timed_fit
from tests.workloads import DESIGN, colour_models, paper_stop_signal


def milliseconds(function, *arguments):
    start = time.process_time()
    function(*arguments)
    return round(1000 * (time.process_time() - start))


def fits(model, tables):
    runs = [timed_fit(model, data, seed=seed) for seed, data in enumerate(tables)]
    seconds = [seconds for _, seconds in runs]
    return {
        "trials": len(tables[0]),
        "parameters": len(model.parameters),
        "fit s": round(np.median(seconds), 2),
        "slowest": round(max(seconds), 2),
        "converged": f"{sum(fit.converged for fit, _ in runs)}/{len(runs)}",
    }


def simulated(model, n, theta=None, runs=5):
    theta = theta or model.defaults
    tables = [model.simulate(theta, n, seed) for seed in range(runs)]
    model.log_likelihood(theta, tables[0][:5])  # Loads the compiled code.
    return fits(model, tables) | {
        "simulate ms": milliseconds(model.simulate, theta, n),
        "likelihood ms": milliseconds(model.log_likelihood, theta, tables[0]),
    }


def rows():
    options = {"vary": {"sd_v": "M"}, "fixed": {"sd_v.false": 1}}
    for name, model in {
        "LBA": dmc.LBA(DESIGN, **options),
        "LBA, rewritten by a user": user_models.rewritten_lba(DESIGN, **options),
        "DDM": dmc.DDM(DESIGN),
        "full DDM": dmc.DDM(DESIGN, include=["sv", "sz", "st0"]),
        "LNR": dmc.LNR(DESIGN),
        "Wald": dmc.Wald(DESIGN, include="A"),
    }.items():
        yield name, simulated(model, 250)
        yield name, simulated(model, 100_000, runs=1)
    model, theta = paper_stop_signal()
    yield "EXG3", simulated(model, 144, theta, runs=10)
    design = dmc.Design({"S": ["r1", "r2"]}, ["r1", "r2"], covariates={"x": (0, 1)})
    model = dmc.DDM(design, derive={"v": lambda v, slope, x: v + slope * x}, parameters={"slope": Normal(0, 2)})
    yield "DDM with a covariate", simulated(model, 250, runs=2)
    yield "piecewise LBA, by simulation", simulated(user_models.piecewise_lba(), 250, runs=1)
    try:
        colour = dmc.datasets.load("colour")
    except dmc.datasets.DataUnavailable as error:
        print(error)
    else:
        for name, model in colour_models(colour).items():
            yield f"colour data, {name}", fits(model, [own for _, own in colour.groupby("subject")])


if __name__ == "__main__":
    timed_fit(dmc.LNR(DESIGN), dmc.LNR(DESIGN).simulate(dmc.LNR(DESIGN).defaults))
    names, values = zip(*rows(), strict=True)
    print(pd.DataFrame(values, names).to_string(na_rep=""))
