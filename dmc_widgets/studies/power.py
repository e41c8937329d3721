"""What a two-sided t test at the 5% level, and its 95% interval, make of one estimate from each participant."""

import numpy as np
from numpy.typing import ArrayLike
lazy import scipy.special

from dmc_widgets.numerics.arrays import Floats
from dmc_widgets.results.draws import INTERVAL


def t_test_power(effect: float, sd: ArrayLike, participants: ArrayLike) -> Floats:
    """The chance that the interval of the mean leaves out 0. `sd` is that of one participant's estimate."""
    freedom, shift = np.subtract(participants, 1), abs(effect) * np.sqrt(participants) / np.asarray(sd)
    edge = scipy.special.stdtrit(freedom, INTERVAL[0])
    # SciPy gives NaN for some tails that are too small to matter.
    below, within_or_below = (np.nan_to_num(scipy.special.nctdtr(freedom, shift, end)) for end in (edge, -edge))
    return np.minimum(1 - within_or_below + below, 1)


def t_interval_width(sd: ArrayLike, participants: ArrayLike) -> Floats:
    """The expected width of that interval, allowing for a sample's SD being a little small on average."""
    freedom = np.subtract(participants, 1)
    sample_sd = np.multiply(sd, np.sqrt(2 / freedom) * scipy.special.poch(freedom / 2, 0.5))
    return 2 * scipy.special.stdtrit(freedom, INTERVAL[1]) * sample_sd / np.sqrt(participants)
