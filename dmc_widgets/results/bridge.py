"""The integral of an unnormalised density, from draws of it, by bridge sampling (Meng and Wong, 1996)."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dmc_widgets.numerics.arrays import Floats, Seed
from dmc_widgets.numerics.convergence import diagnose
from dmc_widgets.numerics.special import LOG_ROOT_2PI
from dmc_widgets.results.draws import check_count, evenly_spaced
from dmc_widgets.sampling.straightening import learn_linear

_FEWEST_PER_CHAIN = 32
_MOST_ITERATIONS = 1000
_TRUSTED_ERROR = 0.25


@dataclass(frozen=True, repr=False)
class MarginalLikelihood:
    """A log marginal likelihood. `float()` of it is the estimate, and those of separate data add with `+` or `sum`.

    Attributes:
        error: The estimate's Monte Carlo standard error.
        converged: Whether the draws behind it had converged.
    """

    estimate: float
    error: float
    converged: bool = True

    def __float__(self) -> float:
        return self.estimate

    def __add__(self, other: MarginalLikelihood | float) -> MarginalLikelihood:
        if not isinstance(other, MarginalLikelihood):
            other = MarginalLikelihood(float(other), 0.0)
        error = math.hypot(self.error, other.error)
        return MarginalLikelihood(self.estimate + other.estimate, error, self.converged and other.converged)

    __radd__ = __add__

    def __neg__(self) -> MarginalLikelihood:
        return MarginalLikelihood(-self.estimate, self.error, self.converged)

    def __sub__(self, other: MarginalLikelihood | float) -> MarginalLikelihood:
        return self + -other

    @property
    def warning(self) -> str:
        """Why not to trust it; empty if there is no reason."""
        if not self.converged:
            return "Not converged, so this may be far off."
        return "" if self.error < _TRUSTED_ERROR else "This is imprecise: sample more, or allow more evaluations."

    def __repr__(self) -> str:
        return f"Log marginal likelihood {self.estimate:.3f} ± {self.error:.3f}. {self.warning}".rstrip()


def bridge_sampling(
    draws: Floats, log_density: Callable[[Floats], Floats], evaluations: int = 20_000, seed: Seed = 0
) -> MarginalLikelihood:
    """The log of the integral of `exp(log_density)`.

    The first half of each chain shapes a proposal, and the second half is bridged to it: using the same draws for
    both would bias the estimate down.

    Args:
        draws: Shaped (chain, draw, coordinate).
        log_density: Takes points in rows, and gives -inf or NaN for impossible ones.
        evaluations: At most how many points to give it. Half are draws, and the rest come from the proposal.
    """
    chains, _, size = draws.shape
    check_count("evaluations", evaluations, _FEWEST_PER_CHAIN * chains, 2_000_000)
    early, late = halves(draws)
    late = late[:, evenly_spaced(late.shape[1], evaluations // 2 // chains)].reshape(-1, size)
    proposal = Proposal(early)

    def log_ratio(points: Floats) -> Floats:
        return np.fmax(log_density(points), -np.inf) - proposal.log_density(points)

    return bridge(log_ratio(late).reshape(chains, -1), log_ratio(proposal.sample(evaluations - len(late), seed)))


def halves(draws: Floats) -> list[Floats]:
    """The first half of each chain, and the second."""
    if (length := draws.shape[1]) < _FEWEST_PER_CHAIN:
        raise ValueError(f"Bridge sampling needs {_FEWEST_PER_CHAIN} draws per chain, not {length}. Sample more.")
    return np.array_split(draws, 2, axis=1)


class Proposal:
    """A normal with the mean and covariance of some draws, which are shaped (chain, draw, coordinate)."""

    def __init__(self, draws: Floats) -> None:
        shape = learn_linear(draws.reshape(-1, draws.shape[2]))
        self._centre, self._root = shape.centre, shape.root

    def sample(self, count: int, seed: Seed) -> Floats:
        return self._centre + np.random.default_rng(seed).standard_normal((count, self._centre.size)) @ self._root.T

    def log_density(self, points: Floats) -> Floats:
        scores = np.linalg.solve(self._root, (points - self._centre).T)
        return -0.5 * (scores**2).sum(axis=0) - len(scores) * LOG_ROOT_2PI - np.log(self._root.diagonal()).sum()


def bridge(at_draws: Floats, at_proposals: Floats) -> MarginalLikelihood:
    """Solve for the optimal bridge, given the log of density over proposal at each side's points."""
    if not np.isfinite(at_proposals).any():
        raise ValueError("No point near the draws is possible, so they do not describe this posterior. Sample more.")
    effective = _effective_size(at_draws)
    log_share, log_rest = np.log(np.array([effective, at_proposals.size]) / (effective + at_proposals.size))
    estimate = float(np.median(at_draws))
    for _ in range(_MOST_ITERATIONS):
        above = np.exp(-np.logaddexp(log_share, log_rest + estimate - at_proposals))
        below = np.exp(-np.logaddexp(log_share + at_draws - estimate, log_rest))
        step = math.log(max(above.mean(), 1e-300) / below.mean())
        estimate += step
        if abs(step) < 1e-9:
            break
    else:
        return MarginalLikelihood(estimate, math.inf)
    # The two means are independent, so their relative variances add (Frühwirth-Schnatter, 2004).
    variance = (above / above.mean()).var() / above.size + (below / below.mean()).var() / _effective_size(below)
    return MarginalLikelihood(estimate, math.sqrt(variance))


def _effective_size(chains: Floats) -> float:
    return float(np.fmin(diagnose(chains[..., None]).ess[0], chains.size))
