"""Random numbers for a simulated likelihood: the same on every call, and spread more evenly than chance would."""

import functools
import math
from typing import Any

import numpy as np
lazy from scipy import special
lazy from scipy.stats import qmc

from dmc_widgets.numerics.arrays import Floats

_DIMENSIONS = 16


@functools.lru_cache(maxsize=2)
def _tables(n: int) -> dict[str, Floats]:
    uniform = qmc.Sobol(_DIMENSIONS, bits=52, rng=0).random_base2(math.ceil(math.log2(n)))[:n].T.copy()
    return {"uniform": uniform, "normal": special.ndtri(uniform), "exponential": -np.log(uniform)}


class EvenNoise(np.random.Generator):
    """A generator for `n` simulations, whose first 16 sets of n numbers come from a Sobol sequence.

    Each simulation still sees independent numbers, but together they cover the possibilities so evenly that the
    error of a density estimate falls several times over. Any other request gets ordinary numbers from a fixed seed.
    """

    def __init__(self, n: int) -> None:
        super().__init__(np.random.PCG64(0))
        self._n, self._used = n, 0

    def _next(self, kind: str, size: Any, *arguments: Any) -> Any:
        shape = np.broadcast_shapes(*map(np.shape, arguments)) if size is None else tuple(np.atleast_1d(size))
        first, count = self._used, math.prod(shape) // self._n
        if self._n not in shape or first + count > _DIMENSIONS:
            plain = {"uniform": super().random, "normal": super().standard_normal}.get(
                kind, super().standard_exponential
            )
            return plain(shape or None)
        self._used, axis = first + count, shape.index(self._n)
        rows = _tables(self._n)[kind][first : self._used].reshape(*shape[:axis], *shape[axis + 1 :], self._n)
        return np.moveaxis(rows, -1, axis).copy()

    def random(self, size: Any = None, *_: Any, **__: Any) -> Any:
        return self._next("uniform", size)

    def standard_normal(self, size: Any = None, *_: Any, **__: Any) -> Any:
        return self._next("normal", size)

    def standard_exponential(self, size: Any = None, *_: Any, **__: Any) -> Any:
        return self._next("exponential", size)

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        return low + np.subtract(high, low) * self._next("uniform", size, low, high)

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        return loc + scale * self._next("normal", size, loc, scale)

    def lognormal(self, mean: Any = 0.0, sigma: Any = 1.0, size: Any = None) -> Any:
        return np.exp(self.normal(mean, sigma, size))

    def exponential(self, scale: Any = 1.0, size: Any = None) -> Any:
        return scale * self._next("exponential", size, scale)
