"""A group whose hierarchical posterior is known: log RTs are normal with a known SD, and so are people's means."""

from functools import cache
from typing import NamedTuple

import numpy as np
import scipy.stats

import dmc_widgets as dmc
from tests.results.examples import NORMAL, PRIOR_MEAN, PRIOR_SD, SD

PRIOR = {"meanlog": dmc.priors.Normal(PRIOR_MEAN, PRIOR_SD), "meanlog_scale": dmc.priors.Gamma(3, 10)}


class Moments(NamedTuple):
    mean: np.ndarray
    sd: np.ndarray


@cache
def data():
    """Six people with unequal numbers of trials, so that they shrink by different shares."""
    table = dmc.simulate_group(NORMAL, {"meanlog": -0.7}, {"meanlog": 0.25}, people=6, n=12, seed=1)
    return table[table.groupby("subject").cumcount() < 2 * table.subject.astype(int)]


@cache
def grid():
    """The posterior weight of each (location, scale). People's own means integrate out in closed form."""
    location, scale = np.meshgrid(np.linspace(-2.5, 1.5, 401), np.linspace(0.002, 2, 500), indexing="ij")
    logs = np.log(data().RT).groupby(data().subject, sort=False)
    means, noise = logs.mean().to_numpy(), SD**2 / logs.size().to_numpy()
    weight = scipy.stats.norm.pdf(location, PRIOR_MEAN, PRIOR_SD) * scipy.stats.gamma.pdf(scale, 3, scale=0.1)
    location, scale = location.reshape(-1, 1), scale.reshape(-1, 1)
    weight = weight.ravel() * scipy.stats.norm.pdf(means, location, np.sqrt(scale**2 + noise)).prod(axis=1)
    return weight / weight.sum(), location, scale, means, noise


def exact():
    """The posterior moments of the location and scale, and of each person."""
    weight, location, scale, means, noise = grid()
    shrinkage = noise / (noise + scale**2)

    def moments(centres, variances):
        mean = weight @ centres
        return Moments(mean, np.sqrt(weight @ (centres**2 + variances) - mean**2))

    people = moments(shrinkage * location + (1 - shrinkage) * means, noise * (1 - shrinkage))
    return moments(np.hstack([location, scale]), 0), people
