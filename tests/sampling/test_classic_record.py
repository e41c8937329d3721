"""What the classic sampler tells a viewer about its own run."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dmc_widgets as dmc
from dmc_widgets.fitting.assessment import assess
from dmc_widgets.sampling.replay import replay_script


@pytest.fixture(scope="module")
def problem(design):
    model = dmc.LBA(design, vary={"sd_v": "M"})
    return model, model.simulate(model.defaults, 250, seed=1)


def test_a_crossover_is_the_chain_plus_a_share_of_its_donors_difference(problem):
    sampler = dmc.ClassicSampler(*problem, {"B": dmc.priors.Normal(0, 1, on="log")}, seed=1, migration=False)
    for iterations in 1, 50:
        sampler.step(iterations)
        now = sampler.prior.to_coordinates(sampler.current)
        for chain in range(sampler.chains):
            chains, position, (first, second), _, accepted = sampler.last_proposal(chain)
            expected = chains[chain] + 2.38 / math.sqrt(12) * (chains[first] - chains[second])
            np.testing.assert_allclose(position, expected, rtol=0, atol=0.001)
            np.testing.assert_allclose(now[chain], position if accepted else chains[chain])


def test_a_migration_proposes_where_another_chain_was(problem):
    sampler = dmc.ClassicSampler(*problem, seed=1)
    while not sampler.step().migrated[0]:
        pass
    proposals = [sampler.last_proposal(chain) for chain in range(sampler.chains)]
    migrants = [proposal for proposal in proposals if np.isfinite(proposal.position).all()]
    assert len(migrants) >= 2
    for migrant in migrants:
        np.testing.assert_allclose(migrant.position, migrant.chains[migrant.donors[0]], rtol=0, atol=0.001)


def test_the_acceptance_rate_is_how_often_chains_moved(problem):
    sampler = dmc.ClassicSampler(*problem, seed=1, migration=False)
    sampler.step(500)
    assert sampler.acceptance_rate == pytest.approx(np.diff(sampler.values[-201:], axis=0).any(axis=2).mean())


@pytest.mark.parametrize("seed", range(5))
def test_a_stranded_chain_stays_stuck_until_migration_rescues_it(problem, seed):
    sampler = dmc.ClassicSampler(*problem, seed=seed)
    sampler.step(10)
    assert assess(sampler).stage == "searching"
    sampler.step(500)
    assert assess(sampler).stage == "migrating"

    sampler.migration = False
    sampler.strand(3)
    sampler.step(400)
    stuck = assess(sampler)
    assert (stuck.stage, stuck.stuck.tolist()) == ("stuck", [3])
    assert stuck.diagnostics.rhat.max() > 1.1

    sampler.migration = True
    sampler.step(250)
    assert assess(sampler).stage == "migrating"


def test_the_assessment_agrees_with_the_fit(problem):
    sampler = dmc.ClassicSampler(*problem, seed=1)
    sampler.step(400)
    sampler.migration = False
    for iterations, stage in (3, "sampling"), (300, "sampling"), (12_000, "converged"):
        sampler.step(iterations)
        assessment, fit = assess(sampler), dmc.classic_fit(sampler)
        assert (assessment.stage, fit.converged) == (stage, stage == "converged")
        np.testing.assert_array_equal(assessment.diagnostics, fit.diagnostics)


@settings(max_examples=15)
@given(st.lists(st.sampled_from(["switch", "strand", 1, 7, 30]), max_size=8))
def test_the_script_repeats_any_run(problem, actions):
    sampler = dmc.ClassicSampler(*problem, seed=4)
    for action in [*actions, 1]:
        if action == "switch":
            sampler.migration = not sampler.migration
        elif action == "strand":
            sampler.strand(2)
        else:
            sampler.step(action)
    namespace = {"dmc": dmc, "model": problem[0], "data": problem[1]}
    exec(replay_script(sampler, 4, with_prior=False), namespace)
    np.testing.assert_array_equal(namespace["sampler"].values, sampler.values)
    assert namespace["sampler"].first_kept == sampler.first_kept


def test_misuse_is_named(problem):
    sampler = dmc.ClassicSampler(*problem, seed=1)
    with pytest.raises(ValueError, match="1 or more"):
        sampler.step(0)
    with pytest.raises(ValueError, match="from 0 to 17"):
        sampler.strand(18)
    with pytest.raises(ValueError, match=r"step\(\) first"):
        sampler.last_proposal()
