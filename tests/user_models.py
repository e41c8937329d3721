"""Models written as a user would write them, for the tests and benchmarks."""

import math

import numpy as np
from scipy import stats

import dmc_widgets as dmc

LBA_PARAMETERS = {name: dmc.LBA.families[name] for name in ("A", "B", "mean_v", "sd_v")}


def _phi(x):
    return math.exp(-x * x / 2) / math.sqrt(2 * math.pi)


def _Phi(x):
    return 0.5 * math.erfc(-x / math.sqrt(2))


def lba_density(t, A, B, mean_v, sd_v):
    low, high = (B / t - mean_v) / sd_v, ((A + B) / t - mean_v) / sd_v
    return (mean_v * (_Phi(high) - _Phi(low)) + sd_v * (_phi(low) - _phi(high))) / A / _Phi(mean_v / sd_v)


def lba_cdf(t, A, B, mean_v, sd_v):
    low, high = (B / t - mean_v) / sd_v, ((A + B) / t - mean_v) / sd_v
    return (1 + t * sd_v / A * (low * _Phi(low) - high * _Phi(high) + _phi(low) - _phi(high))) / _Phi(mean_v / sd_v)


def _rates(rng, n, mean, sd):
    return mean - sd * stats.norm.ppf(rng.random(n) * _Phi(mean / sd))


def lba_simulate(rng, n, A, B, mean_v, sd_v):
    return (B + A * rng.random(n)) / _rates(rng, n, mean_v, sd_v)


def rewritten_lba(design, density=lba_density, cdf=lba_cdf, **options):
    accumulator = dmc.Accumulator(LBA_PARAMETERS, lba_simulate, density, cdf, vary={"mean_v": "M"})
    return dmc.Race(design, accumulator, **options)


def lognormal_trials(rng, n, meanlog, sdlog):
    """The lognormal race as a simulator of whole trials."""
    times = np.exp(meanlog[:, None] + sdlog * rng.standard_normal((meanlog.size, n)))
    return times.argmin(axis=0), times.min(axis=0)


def piecewise_finish(rng, n, A, B, before, after):
    """An LBA accumulator whose rate is drawn afresh after 0.3 s."""
    distance = B + rng.uniform(0, A, n)
    first, second = np.abs(rng.normal(before, 1, n)), np.abs(rng.normal(after, 1, n))
    return np.where(0.3 * first >= distance, distance / first, 0.3 + (distance - 0.3 * first) / second)


def piecewise_lba():
    rate = dmc.LBA.families["mean_v"]
    parameters = {"A": dmc.LBA.families["A"], "B": dmc.LBA.families["B"], "before": rate, "after": rate}
    accumulator = dmc.Accumulator(parameters, piecewise_finish, vary={"before": "M", "after": "M"})
    return dmc.Race(dmc.Design({"S": ["left", "right"]}, ["left", "right"]), accumulator)
