"""Probability density approximation (Turner and Sederberg, 2014): a density and survivor function from simulations."""

import numpy as np

from dmc_widgets.numerics.arrays import Floats

_BINS_PER_BANDWIDTH = 4
_REACH = 5 * _BINS_PER_BANDWIDTH
_MOST_BINS = 4096
_OFFSETS = np.arange(-_REACH, _REACH + 1) / _BINS_PER_BANDWIDTH
_KERNEL = np.exp(-0.5 * _OFFSETS**2) / np.exp(-0.5 * _OFFSETS**2).sum()


class Smoothed:
    """A kernel estimate from the positive times among `total` simulations; the others never finish.

    It works on log time, where RTs are nearly symmetric and the sharp rise at their start is not blurred. One extra
    simulation is spread thinly over all times, so that a trial beyond the rest is unlikely and not impossible.
    """

    def __init__(self, times: Floats, total: int) -> None:
        logs = np.log(times[(times > 0) & (times < np.inf)])
        self._total, self._count = total + 1, logs.size
        self._grid, self._density, self._survivor = np.array([0.0, 1.0]), np.zeros(2), np.zeros(2)
        if logs.size < 2:
            self._count = 0
            return
        centre, sd = logs.mean(), max(logs.std(), 1e-3)
        # Silverman's rule, on a spread that a long tail does not inflate.
        bandwidth = 0.9 * max(1.25 * np.abs(logs - centre).mean(), 1e-3) * logs.size**-0.2
        logs = centre + (logs - centre) * np.sqrt(max(1 - (bandwidth / sd) ** 2, 0))  # So smoothing adds no variance.
        low, high = logs.min(), logs.max()
        step = max(bandwidth / _BINS_PER_BANDWIDTH, (high - low) / _MOST_BINS)
        # Sharing each time between two bins keeps the estimate continuous in the model's parameters.
        places = (logs - low) / step
        bins = places.astype(np.intp)
        moved = np.bincount(bins, places - bins)
        counts = np.convolve(np.append(np.bincount(bins) - moved, 0) + np.append(0, moved), _KERNEL)
        self._grid = low + step * (np.arange(counts.size) - _REACH)
        self._density, self._survivor = counts / step, np.cumsum(counts[::-1])[::-1] - counts / 2

    def log_density(self, times: Floats) -> Floats:
        t = np.maximum(times, 1e-300)
        density = np.interp(np.log(t), self._grid, self._density, 0, 0) / t + (1 + t) ** -2
        return np.where(times > 0, np.log(density / self._total), -np.inf)

    def log_survivor(self, times: Floats) -> Floats:
        t = np.maximum(times, 1e-300)
        running = np.interp(np.log(t), self._grid, self._survivor, self._count, 0) + 1 / (1 + t)
        return np.log((running + (self._total - 1 - self._count)) / self._total)
