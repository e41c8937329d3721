"""Rank-normalised split R-hat and bulk effective sample size (Vehtari et al., 2021), as ArviZ defines them."""

from typing import NamedTuple

import numpy as np
lazy import scipy.fft
lazy import scipy.special

from dmc_widgets.numerics.arrays import Floats, Ints

MAX_RHAT = 1.01
MIN_ESS = 1000
_FEWEST_DRAWS = 8


class Diagnostics(NamedTuple):
    """One value per parameter; NaN where there are too few draws, or the draws never move."""

    rhat: Floats
    ess: Floats

    def failing(self, ess: float = MIN_ESS) -> Ints:
        """The parameters that miss either target."""
        return np.flatnonzero(~((self.rhat <= MAX_RHAT) & (self.ess >= ess)))

    def shortfall(self, ess: float = MIN_ESS) -> float:
        """How many times as many draws both targets are likely to need: ESS and 1 / (R-hat² - 1) grow with them."""
        needed = np.maximum(ess / self.ess, (self.rhat**2 - 1) / (MAX_RHAT**2 - 1))
        return float(np.nan_to_num(needed, nan=100, posinf=100).max())


def diagnose(draws: Floats) -> Diagnostics:
    """Diagnose draws shaped (chain, draw, parameter)."""
    chains, length, parameters = draws.shape
    rhat, ess = np.full((2, parameters), np.nan)
    if length < _FEWEST_DRAWS:
        return Diagnostics(rhat, ess)
    half = length // 2
    size = 2 * chains * half
    # Tied draws share a rank that may end in a half, so there is a normal score for every half step.
    scores = scipy.special.ndtri((np.arange(2, 2 * size + 1) / 2 - 3 / 8) / (size + 1 / 4))
    for j in range(parameters):
        halves = np.concatenate([draws[:, :half, j], draws[:, -half:, j]])
        if np.ptp(halves, axis=1).any():
            bulk = _rank_normalise(halves, scores)
            folded = _rank_normalise(np.abs(halves - np.median(halves)), scores)
            rhat[j], ess[j] = max(_rhat(bulk), _rhat(folded)), _ess(bulk)
    return Diagnostics(rhat, ess)


def autocovariance(chains: Floats) -> Floats:
    """The autocovariance at every lag, averaged over the rows."""
    length = chains.shape[1]
    padded = scipy.fft.next_fast_len(2 * length, real=True)
    spectrum = scipy.fft.rfft(chains - chains.mean(axis=1, keepdims=True), padded)
    return scipy.fft.irfft((spectrum.real**2 + spectrum.imag**2).mean(axis=0), padded)[:length] / length


def _rank_normalise(values: Floats, scores: Floats) -> Floats:
    flat = values.ravel()
    order = np.argsort(flat)
    edges = np.flatnonzero(np.diff(flat[order], prepend=-np.inf, append=np.inf))
    normalised = np.empty_like(flat)
    normalised[order] = np.repeat(scores[edges[:-1] + edges[1:] - 1], np.diff(edges))
    return normalised.reshape(values.shape)


def _rhat(chains: Floats) -> float:
    length, within = chains.shape[1], chains.var(axis=1, ddof=1).mean()
    return np.sqrt((length - 1) / length + chains.mean(axis=1).var(ddof=1) / within) if within else np.inf


def _ess(chains: Floats) -> float:
    length = chains.shape[1]
    covariance = autocovariance(chains)
    total_variance = covariance[0] + chains.mean(axis=1).var(ddof=1)
    correlation = 1 - (covariance[0] * length / (length - 1) - covariance) / total_variance
    correlation[0] = 1
    # Geyer's rule: sum neighbouring pairs of lags until a pair is negative, and let no pair exceed the one before.
    pairs = correlation[: 2 * ((length - 1) // 2)].reshape(-1, 2).sum(axis=1)
    negative = np.flatnonzero(pairs <= 0)
    end = negative[0] if negative.size else pairs.size - 1
    time = -1 + 2 * np.minimum.accumulate(pairs[:end]).sum() + max(correlation[2 * end], 0)
    return chains.size / max(time, 1 / np.log10(chains.size))
