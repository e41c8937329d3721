"""Fits that several tests share, each made once, and a model whose posterior is known exactly."""

from dataclasses import replace
from functools import cache

import numpy as np

import dmc_widgets as dmc

DESIGN = dmc.Design({"S": ["s1", "s2"], "F": ["easy", "hard"]}, ["r1", "r2"], {"s1": "r1", "s2": "r2"})
TWO_CHOICE = dmc.Design({"S": ["s1", "s2"]}, ["r1", "r2"], {"s1": "r1", "s2": "r2"})

# With one response, and t0 and sdlog fixed, log RT is normal with a known SD: the textbook conjugate case.
SD, PRIOR_MEAN, PRIOR_SD = 0.4, -0.3, 0.5
NORMAL = dmc.LNR(dmc.Design({"S": ["go"]}, ["press"]), vary={"meanlog": []}, fixed={"t0": 0, "sdlog": SD})


def normal_posterior(logs):
    """The mean and SD of meanlog, given log RTs."""
    precision = 1 / PRIOR_SD**2 + len(logs) / SD**2
    return (PRIOR_MEAN / PRIOR_SD**2 + np.sum(logs) / SD**2) / precision, precision**-0.5


@cache
def normal_fit():
    data = NORMAL.simulate({"meanlog": -0.7}, 40, seed=1)
    return dmc.fit(NORMAL, data, {"meanlog": dmc.priors.Normal(PRIOR_MEAN, PRIOR_SD)}, 1, ess=8000, progress=False)


@cache
def full_fit():
    """The model that made the data, in which drift depends on F."""
    model = dmc.DDM(DESIGN, vary={"v": "F"})
    data = model.simulate({"a": 1.4, "v.easy": 2.2, "v.hard": 0.6, "z": 0.5, "t0": 0.3}, 100, seed=1)
    return dmc.fit(model, data, seed=1, progress=False)


@cache
def simple_fit():
    """The same trials under a design that knows nothing of F."""
    return dmc.fit(dmc.DDM(TWO_CHOICE), full_fit().data, seed=1, progress=False)


@cache
def stop_fit():
    model = dmc.StopSignal(TWO_CHOICE, include=["tf"])
    return dmc.fit(model, model.simulate(model.defaults, 200, seed=1), seed=1, progress=False)


def unconverged_fit():
    fit = full_fit()
    return replace(fit, values=fit.values[:, :40], log_likelihood=fit.log_likelihood[:, :40])


@cache
def awkward_fit():
    """Three responses, an empty cell, and labels that look like mathematics, HTML or a hidden legend entry."""
    labels = ["$a$", "<b>", "_c"]
    model = dmc.LNR(
        dmc.Design({"S": labels, "pay": ["$1 or $2", "a rather long name for a level"]}, labels), {"t0": "pay"}
    )
    counts = {model.design.key(cell): 60 for cell in model.design.cells[1:]}
    return dmc.fit(model, model.simulate(model.defaults, counts, seed=1), seed=1, progress=False)
