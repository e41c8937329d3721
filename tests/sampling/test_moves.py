"""Each move against a posterior that is known in closed form, with migration as the control that must fail."""

import numpy as np
import pytest
from scipy import stats

import dmc_widgets as dmc
from dmc_widgets.fitting.single import sample
from dmc_widgets.models.prior import JointPrior
from dmc_widgets.priors import Gamma, Normal, Uniform
from dmc_widgets.sampling import straightening
from dmc_widgets.sampling.metropolis import Settings
from dmc_widgets.sampling.moves import Move
from dmc_widgets.sampling.population import Population

# With one response and no t0 the LNR is a normal model of log RT, and these priors are its reference ones.
MODEL = dmc.LNR(dmc.Design({"S": ["s"]}, ["r"]), vary={"meanlog": []}, fixed={"t0": 0})
PRIOR = {"meanlog": Uniform(-20, 20), "sdlog": Uniform(1e-3, 1e3, on="log")}
DATA = MODEL.simulate({"meanlog": -1, "sdlog": 0.5}, 8, seed=1)
LOGS = np.log(DATA.RT)
MEAN = stats.t(7, LOGS.mean(), LOGS.std() / np.sqrt(8))
VARIANCE = stats.invgamma(7 / 2, scale=7 * LOGS.var() / 2)


def worst_gap(values):
    values = values.reshape(-1, 2)
    return max(
        stats.ks_1samp(values[:, 0], MEAN.cdf).statistic, stats.ks_1samp(values[:, 1] ** 2, VARIANCE.cdf).statistic
    )


def run(chances, *, straightened):
    population = Population(JointPrior(MODEL, PRIOR), DATA, np.random.default_rng(1))
    start = population.prior.to_coordinates(np.column_stack([MEAN.rvs(300, 1), VARIANCE.rvs(300, 2) ** 0.5]))
    # A deliberately wrong map, with curvature, spread and skew all in play: the draws must be exact under any.
    warped = start + np.column_stack([0 * start[:, 0], 2 * (start[:, 0] + 1) ** 2])
    shape = straightening.learn(warped, 3000) if straightened else straightening.learn_linear(start)
    population.place(start[:6])
    weights = np.array([chances.get(move, 0.0) for move in Move])
    return population.prior.to_values(population.run(60_000, Settings(weights, 1.2, 1e-3), shape).positions)


@pytest.mark.parametrize("straightened", [False, True])
@pytest.mark.parametrize("move", [move for move in Move if move is not Move.MIGRATION], ids=lambda move: move.name)
def test_a_move_keeps_the_posterior(move, straightened):
    assert worst_gap(run({move: 1}, straightened=straightened)) < 0.012


def test_migration_does_not():
    assert worst_gap(run({Move.CROSSOVER: 1, Move.MIGRATION: 0.05}, straightened=False)) > 0.024


def test_fit_finds_that_posterior():
    assert worst_gap(dmc.fit(MODEL, DATA, PRIOR, seed=1, ess=20_000).values) < 0.012


def test_with_nothing_to_learn_the_draws_follow_the_prior_as_truncated_by_joint_limits(design):
    model = dmc.DDM(design, include=["sz", "st0", "lapse"])
    stated = {"Ter": Gamma(4, 20), "st0": Gamma(0.7, 3), "z": Normal(0.5, 0.3), "a": Normal(0, 1, on="log")}
    prior, rng = JointPrior(model, stated), np.random.default_rng(1)
    # Independently of JointPrior.sample: draw each quantity, and keep the possible combinations.
    a, v, z, ter, sz, st0, lapse = (one.sample(200_000, rng) for one in prior.values())
    t0 = ter - st0 / 2
    expected = np.column_stack([a, v, z, t0, sz, st0, lapse])[(t0 >= 0) & (sz <= 2 * np.minimum(z, 1 - z))]
    no_trials = model.simulate(model.defaults, 0)
    for draws in (sample(model, no_trials, stated, 1, ess=10_000).flat_values, prior.sample(20_000, 1)):
        assert stats.ks_2samp(draws, expected).statistic.max() < 0.02
