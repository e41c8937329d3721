"""The same experiment with fewer trials, or with more."""

import numpy as np
import pandas as pd

from dmc_widgets.models.model import Model


def with_trials(model: Model, data: pd.DataFrame, n: int, seed: int = 0) -> pd.DataFrame:
    """A table of `n` trials, with its cells in the same proportions.

    Fewer are a random part of the data, and each smaller part lies within every larger one. More are the data with
    further trials simulated in the same conditions, which needs data that this model simulated.
    """
    truth, rng = model.true_values(data), np.random.default_rng(seed)
    if n < 1 or (n > len(data) and truth is None):
        raise ValueError(f"n must be from 1 to {len(data):,}, not {n!r}: only simulated data can be extended.")
    shuffled = data.reset_index(drop=True).sample(frac=1, random_state=rng)
    cells = shuffled.groupby(list(model.design.factors))
    # Dealing each cell's trials evenly along the order makes any first part of it balanced.
    order = shuffled.index[np.argsort((cells.cumcount() + 0.5) / cells["S"].transform("size"), kind="stable")]
    resized = data.iloc[np.sort(order[:n])]
    if truth is not None and n > len(data):
        further = model.simulate(truth, seed=rng, trials=data.iloc[np.resize(order, n - len(data))])
        resized = pd.concat([data, further], ignore_index=True)
    resized.attrs = dict(data.attrs)
    return resized
