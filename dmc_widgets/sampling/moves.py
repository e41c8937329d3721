"""The proposals. Each fills in `proposal` from the rows of `chains`; `population` decides whether to accept it."""

import math
from enum import IntEnum

import numpy as np

from dmc_widgets.numerics.arrays import Floats, Ints
from dmc_widgets.numerics.jit import inlined


class Move(IntEnum):
    """The three redraws replace all of a chain's position, about half of it, or a little."""

    MIGRATION = 0
    CROSSOVER = 1
    REDRAW = 2
    HALF_REDRAW = 3
    SLIGHT_REDRAW = 4


_REDRAWN_SHARE = np.array([math.nan, math.nan, 1.0, 0.4, 0.1])  # Of the variance, for each move.


@inlined
def _below(rng: np.random.Generator, count: int) -> int:
    return int(rng.random() * count)


@inlined
def choose(rng: np.random.Generator, chances: Floats) -> int:
    """An index, by these chances."""
    index, rest = 0, rng.random()
    while index + 1 < chances.size and rest >= chances[index]:
        index, rest = index + 1, rest - chances[index]
    return index


@inlined
def crossover(
    rng: np.random.Generator, chains: Floats, k: int, step: float, jitter: float, proposal: Floats
) -> tuple[int, int]:
    """Chain k plus `step` times the difference between two other chains (ter Braak, 2006). Returns those donors."""
    count = chains.shape[0]
    first_offset, second_offset = 1 + _below(rng, count - 1), 1 + _below(rng, count - 2)
    first, second = (k + first_offset) % count, (k + second_offset + (second_offset >= first_offset)) % count
    for j in range(proposal.size):
        proposal[j] = chains[k, j] + step * (chains[first, j] - chains[second, j]) + jitter * (2 * rng.random() - 1)
    return first, second


@inlined
def choose_migrants(rng: np.random.Generator, order: Ints) -> int:
    """Shuffle the chains, and say how many at the front take part in a migration."""
    for i in range(order.size - 1):
        other = i + _below(rng, order.size - i)
        order[i], order[other] = order[other], order[i]
    return 2 + _below(rng, order.size - 1)


@inlined
def migration(rng: np.random.Generator, chains: Floats, source: int, jitter: float, proposal: Floats) -> None:
    """Another chain's position, slightly jittered (Turner et al., 2013). This does not preserve the posterior."""
    for j in range(proposal.size):
        proposal[j] = chains[source, j] + jitter * (2 * rng.random() - 1)


@inlined
def redraw(rng: np.random.Generator, chains: Floats, k: int, move: int, proposal: Floats) -> float:
    """Replace a share of chain k's position by a draw from a standard multivariate t. Returns the Hastings term.

    Once the posterior is straightened it is near that t, so most of these are accepted. The t is a normal with a
    random variance; a partial redraw takes that variance from its distribution given the current position, which makes
    the move reversible with respect to the t.
    """
    size, share = proposal.size, _REDRAWN_SHARE[move]
    freedom = 3.0 + 0.75 * size  # Heavy tails free stuck chains, but cost more acceptance in more dimensions.
    before = after = freedom
    for j in range(size):
        before += chains[k, j] * chains[k, j]
    shape, spread = (freedom, freedom) if share == 1.0 else (freedom + size, before)
    kept, noise = math.sqrt(1.0 - share), math.sqrt(share * spread / (2.0 * rng.standard_gamma(0.5 * shape)))
    for j in range(size):
        proposal[j] = kept * chains[k, j] + noise * rng.standard_normal()
        after += proposal[j] * proposal[j]
    return 0.5 * (freedom + size) * math.log(after / before)
