"""A puzzle: data from hidden parameters, and a score for a guess at them."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from dmc_widgets.models.model import Model
from dmc_widgets.models.predictions import Predictor, binned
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
        per_cell = max(_TRIALS // len(model.design.cells), _FEWEST_PER_CELL)
        for attempt, truth in _candidates(model, rng):
            self.truth, self.data = truth, model.simulate(truth, per_cell, rng)
            if model.design.covariates:  # With a few values of each, every later step is quick.
                self.data = model.simulate(self.truth, seed=rng, trials=binned(model.design, self.data))
            self.data.attrs = {}
            self._log_likelihood = model.log_likelihood(self.truth, self.data)
            self._starting_mismatch = self.mismatch(model.defaults)
            # The demand eases with each attempt, since some models can offer no more.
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


def _candidates(model: Model, rng: np.random.Generator) -> Iterator[tuple[int, dict[str, float]]]:
    """Possible values near the defaults, each with the number of its attempt."""
    predictor, defaults = Predictor(model, ()), np.array(list(model.defaults.values()))
    low, high = np.reshape([description.slider for description in model.descriptions.values()], (-1, 2)).T
    reach = _REACH * (high - low)
    for attempt in range(_ATTEMPTS):
        drawn = rng.uniform(np.clip(defaults - reach, low, high), np.clip(defaults + reach, low, high))
        values = {name: float(f"{value:.3g}") for name, value in zip(model.parameters, drawn, strict=True)}
        try:
            accuracy = predictor(values).accuracy[0]
        except ValueError:  # A joint limit is broken.
            continue
        # Near chance, or with no errors to look at, it makes a poor puzzle, and is only a last resort.
        is_poor = len(model.design.responses) > 1 and (accuracy < 0.55 or accuracy > 0.97)
        if not is_poor or attempt >= _ATTEMPTS // 2:
            yield attempt, values
