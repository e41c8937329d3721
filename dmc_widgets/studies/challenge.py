"""A puzzle: data from hidden parameters, and a score for a guess at them."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from dmc_widgets.models.model import Model
from dmc_widgets.models.predictions import Predictor
from dmc_widgets.numerics.arrays import Seed

_TRIALS = 4000  # Enough that noise in the data misleads little.
_FEWEST_PER_CELL = 100
_REACH = 0.2  # How far a hidden value can be from its default, as a share of its slider.
_LEAST_MISMATCH = 0.15
_ATTEMPTS = 200


class Challenge:
    """Hidden values are within the sliders' ranges, and predict data that clearly differ from the defaults'.

    Attributes:
        truth: The hidden values.
        data: Trials simulated from them, which do not carry them along.
    """

    def __init__(self, model: Model, seed: Seed = None) -> None:
        self.model, rng = model, np.random.default_rng(seed)
        predictor = Predictor(model, ())
        defaults = np.array(list(model.defaults.values()))
        low, high = np.array([description.slider for description in model.descriptions.values()]).T
        lowest, highest = (
            np.maximum(low, defaults - _REACH * (high - low)),
            np.minimum(high, defaults + _REACH * (high - low)),
        )
        per_cell = max(_TRIALS // len(model.design.cells), _FEWEST_PER_CELL)
        for attempt in range(_ATTEMPTS):
            values = {
                name: float(f"{x:.3g}") for name, x in zip(model.parameters, rng.uniform(lowest, highest), strict=True)
            }
            try:
                accuracy = predictor(values).accuracy[0]
            except ValueError:  # A joint limit is broken.
                continue
            # Below chance, or with no errors to look at, it makes a poor puzzle. Some models can offer no better.
            is_fussy = attempt < _ATTEMPTS // 2
            if is_fussy and len(model.design.responses) > 1 and (accuracy < 0.55 or accuracy > 0.97):
                continue
            self.truth, self.data = values, model.simulate(values, per_cell, rng)
            self.data.attrs = {}
            self._log_likelihood = model.log_likelihood(values, self.data)
            self._starting_mismatch = self.mismatch(model.defaults)
            if self._starting_mismatch > _LEAST_MISMATCH * (1 - attempt / _ATTEMPTS) ** 8:
                return
        raise ValueError(
            "No values near this model's defaults are possible and make a difference, so there is no puzzle."
        )

    def mismatch(self, guess: Mapping[str, float]) -> float:
        """The share of trials that the guess puts in the wrong place: its total variation distance from the truth."""
        log_ratios = self.model.log_likelihood(guess, self.data) - self._log_likelihood
        return float(np.mean(-np.expm1(np.minimum(log_ratios, 0))))

    def score(self, guess: Mapping[str, float]) -> int:
        """From 0, for doing no better than the defaults, to 100 for the truth.

        It judges predictions rather than values, since quite different values can predict nearly the same data.
        """
        return round(100 * max(1 - self.mismatch(guess) / self._starting_mismatch, 0))

    def table(self, guess: Mapping[str, float]) -> pd.DataFrame:
        """For each parameter: the `guess`, the `true` value and the `error`."""
        table = pd.DataFrame({"guess": self.model.complete(guess), "true": self.truth}).rename_axis("parameter")
        return table.assign(error=table["guess"] - table["true"])
