import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dmc_widgets as dmc
from dmc_widgets.fitting.assessment import assess
from dmc_widgets.sampling.replay import replay_script
from tests import normal_group
from tests.results import group_examples
from tests.results.examples import NORMAL


def sampler_of_six(seed=1, **options):
    return dmc.ClassicGroupSampler(group_examples.MODEL, group_examples.data(), seed=seed, **options)


def run(sampler, iterations):
    sampler.step(500)
    sampler.migration = False
    sampler.step(iterations)
    return dmc.classic_fit(sampler)


def assert_moments(values, mean, sd, tolerance):
    assert (abs(values.mean(axis=(0, 1)) - mean) < tolerance * sd).all()
    np.testing.assert_allclose(values.std(axis=(0, 1)), sd, rtol=tolerance)


def test_both_levels_are_the_closed_form():
    fit = run(dmc.ClassicGroupSampler(NORMAL, normal_group.data(), normal_group.PRIOR, 1, chains=8), 15_000)
    population, people = normal_group.exact()
    assert fit.converged
    assert_moments(fit.population_values, *population, 0.05)
    assert_moments(fit.values[..., 0], *people, 0.05)


def test_it_agrees_with_the_automatic_sampler_where_the_population_is_truncated():
    sampler, automatic = sampler_of_six(), group_examples.group()
    fit = run(sampler, 12_000)
    assert fit.converged
    assert assess(sampler).stage == "converged"
    for own, other in (fit.population_values, automatic.population_values), (fit.values, automatic.values):
        quartiles, expected = (np.quantile(draws, [0.25, 0.5, 0.75], axis=(0, 1)) for draws in (own, other))
        assert (abs(quartiles - expected) < 0.25 * other.std(axis=(0, 1))).all()
    person = fit.people["3"]
    exact = fit.model.log_likelihood(dict(zip(fit.model.parameters, person.values[2, -1], strict=True)), person.data)
    assert person.log_likelihood[2, -1] == pytest.approx(exact.sum(), abs=0.01)


def test_each_block_is_proposed_from_its_donors_difference_and_accepted_whole():
    sampler = sampler_of_six(migration=False)
    steps = sampler.step(30)
    for block, columns in enumerate(np.split(np.arange(32), [2, 4, 6, 8, 12, 16, 20, 24, 28])):
        moved = np.diff(steps.values[..., columns], axis=0) != 0
        np.testing.assert_array_equal(moved.all(axis=2), steps.accepted[1:, :, block])
        np.testing.assert_array_equal(moved.any(axis=2), steps.accepted[1:, :, block])
        for chain in range(sampler.chains):
            chains, position, (first, second), *_ = sampler.last_proposal(chain, columns[0])
            expected = chains[chain] + 2.38 / math.sqrt(2 * len(columns)) * (chains[first] - chains[second])
            np.testing.assert_allclose(position[columns], expected[columns], rtol=0, atol=0.001)


@pytest.mark.parametrize("seed", range(3))
def test_migration_rescues_a_stranded_chain_and_its_draws_never_count(seed):
    sampler = sampler_of_six(seed)
    sampler.step(600)
    assert assess(sampler).stage == "migrating"
    assert dmc.classic_fit(sampler).values.size == 0
    sampler.migration = False
    sampler.strand(3)
    sampler.step(30)
    assert assess(sampler).stuck.tolist() == [3]
    sampler.migration = True
    sampler.step(400)
    assert assess(sampler).stage == "migrating"


@settings(max_examples=5)
@given(st.lists(st.integers(1, 20), min_size=1, max_size=4))
def test_the_script_repeats_a_run_however_it_was_stepped(counts):
    sampler = sampler_of_six(4)
    sampler.strand(2)
    for count in counts:
        sampler.step(count)
    namespace = {"dmc": dmc, "model": sampler.model, "data": sampler.data}
    exec(replay_script(sampler, 4, with_prior=False), namespace)
    np.testing.assert_array_equal(namespace["sampler"].values, sampler.values)
    assert isinstance(namespace["fit"], dmc.GroupFit)


def test_misuse_is_named():
    data = group_examples.data()
    with pytest.raises(ValueError, match="names one person"):
        dmc.ClassicGroupSampler(group_examples.MODEL, data[data.subject == "1"])
    with pytest.raises(ValueError, match="at least 3 chains"):
        sampler_of_six(chains=2)
    with pytest.raises(ValueError, match="no subject '9'"):
        sampler_of_six().columns("9")
