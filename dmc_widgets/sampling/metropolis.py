"""The compiled loop that every sampler runs: propose, evaluate, accept or not, one chain after another."""

import math
from typing import NamedTuple

import numpy as np

from dmc_widgets.models.evaluation import Plan, Workspace, log_likelihood
from dmc_widgets.models.prior import PriorTable, log_prior
from dmc_widgets.numerics.arrays import Floats, Ints
from dmc_widgets.numerics.jit import compiled, helper
from dmc_widgets.numerics.special import INF
from dmc_widgets.sampling.moves import Move, choose, choose_migrants, crossover, migration, redraw
from dmc_widgets.sampling.straightening import Shape, convert

# The columns of `Chains.scores`, `Output.tally` and `Output.events`.
LOG_PRIOR, LOG_LIKELIHOOD, LOG_JACOBIAN = range(3)
TRIED, ACCEPTED, SQUARED_JUMP = range(3)
MOVE, FIRST_DONOR, SECOND_DONOR, WAS_ACCEPTED = range(4)


class Target(NamedTuple):
    prior: PriorTable
    plan: Plan
    work: Workspace


class Settings(NamedTuple):
    """How to move.

    Attributes:
        chances: By `Move`. Migration's is per iteration; the rest, per chain, total 1.
        step: Crossover's multiple of the donors' difference.
        power: What the likelihood is raised to; 1 gives the posterior.
    """

    chances: Floats
    step: float
    jitter: float
    power: float = 1.0


class Chains(NamedTuple):
    """The state, a row per chain. A NaN log-likelihood asks for that chain to be evaluated."""

    positions: Floats
    scores: Floats


class Buffers(NamedTuple):
    straight: Floats
    sources: Floats
    order: Ints
    proposal: Floats
    position: Floats
    whitened: Floats


class Output(NamedTuple):
    """What happened, by iteration and chain. `events` and `proposals` are filled only if they have any rows."""

    positions: Floats
    log_likelihood: Floats
    tally: Floats
    events: Ints
    proposals: Floats


@helper
def _score(target: Target, position: Floats) -> tuple[float, float]:
    prior = log_prior(target.prior, position, target.work.registers)
    likelihood = log_likelihood(target.plan, target.work) if prior > -INF else -INF
    return prior, likelihood if likelihood > -INF else -INF


@compiled
def iterate(
    rng: np.random.Generator,
    target: Target,
    shape: Shape,
    settings: Settings,
    chains: Chains,
    buffers: Buffers,
    out: Output,
) -> None:
    """Run as many iterations as `out` has room for."""
    positions, scores = chains
    straight, sources, order, proposal, position, whitened = buffers
    count, size = positions.shape  # np.bool_ below keeps numba from compiling `convert` once for each literal.
    for k in range(count):
        if math.isnan(scores[k, LOG_LIKELIHOOD]):
            scores[k, LOG_PRIOR], scores[k, LOG_LIKELIHOOD] = _score(target, positions[k])
        scores[k, LOG_JACOBIAN] = convert(shape, positions[k], straight[k], whitened, np.bool_(True))

    for iteration in range(out.positions.shape[0]):
        migrating, turns = rng.random() < settings.chances[Move.MIGRATION.value], count
        if migrating:
            for k in range(count):
                order[k] = k
                for j in range(size):
                    sources[k, j] = straight[k, j]
            turns = choose_migrants(rng, order)
        # One at a time: moving all of the chains at once, against the old population, would not be exact.
        for turn in range(turns):
            k, move, first, second, hastings = order[turn] if migrating else turn, Move.MIGRATION.value, -1, -1, 0.0
            if migrating:
                first = order[(turn + turns - 1) % turns]
                migration(rng, sources, first, settings.jitter, proposal)
            else:
                move = Move.CROSSOVER.value + choose(rng, settings.chances[Move.CROSSOVER.value :])
                if move == Move.CROSSOVER.value:
                    first, second = crossover(rng, straight, k, settings.step, settings.jitter, proposal)
                else:
                    hastings = redraw(rng, straight, k, move, proposal)

            jacobian = convert(shape, position, proposal, whitened, np.bool_(False))
            prior, likelihood = _score(target, position)
            log_ratio = prior - scores[k, LOG_PRIOR] + settings.power * (likelihood - scores[k, LOG_LIKELIHOOD])
            accepted = -rng.standard_exponential() < log_ratio + jacobian - scores[k, LOG_JACOBIAN] + hastings
            out.tally[move, TRIED] += 1
            if accepted:
                out.tally[move, ACCEPTED] += 1
                scores[k, LOG_PRIOR], scores[k, LOG_LIKELIHOOD], scores[k, LOG_JACOBIAN] = prior, likelihood, jacobian
                for j in range(size):
                    out.tally[move, SQUARED_JUMP] += min((proposal[j] - straight[k, j]) ** 2, 16.0)
                    positions[k, j], straight[k, j] = position[j], proposal[j]
            if out.events.shape[0]:
                event = out.events[iteration, k]
                event[MOVE], event[FIRST_DONOR], event[SECOND_DONOR], event[WAS_ACCEPTED] = (
                    move,
                    first,
                    second,
                    accepted,
                )
                for j in range(size):
                    out.proposals[iteration, k, j] = position[j]
        for k in range(count):
            out.log_likelihood[iteration, k] = scores[k, LOG_LIKELIHOOD]
            for j in range(size):
                out.positions[iteration, k, j] = positions[k, j]
