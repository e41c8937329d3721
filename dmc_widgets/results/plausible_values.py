"""Correlations between people's parameters and a covariate, draw by draw (Ly et al., 2017)."""

import html
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
lazy import scipy.special

from dmc_widgets.data.labels import label, listing
from dmc_widgets.numerics.arrays import Floats, Seed
from dmc_widgets.results.contrasts import Contrast

type Scores = Mapping[Any, float] | pd.Series

_FEWEST_PEOPLE = 4
_GRID = np.linspace(-9, 9, 241)  # Fisher's z, in standard errors from the sample's.


@dataclass(frozen=True, eq=False, repr=False)
class Correlation:
    """The posterior of a correlation across people.

    Attributes:
        sample: Among these very people. Only their parameters are uncertain.
        population: In the population that they came from, under a uniform prior. Generalise from this one.
        people: How many had a score.
    """

    sample: Contrast
    population: Contrast
    people: int

    def summary(self) -> pd.DataFrame:
        """A row for the `sample` and one for the `population`, with the columns of a contrast's summary."""
        return pd.concat([self.sample.summary(), self.population.summary()]).set_axis(["sample", "population"])

    def __repr__(self) -> str:
        lines = [f"{one.draws.name}: {one.statement}." for one in (self.sample, self.population)]
        return "\n".join([*lines, self.sample.caution]).rstrip()

    def _repr_html_(self) -> str:
        return "".join(f"<p>{html.escape(line)}</p>" for line in repr(self).splitlines())


def correlate(values: pd.DataFrame, scores: Scores, name: str, caution: str = "", seed: Seed = 0) -> Correlation:
    """`values` has a row for each draw and a column for each subject. Anyone whose score is NaN is left out."""
    known = _by_subject(scores, list(values.columns))
    own = values[known.index].to_numpy()
    if not np.ptp(own, axis=1).all():
        raise ValueError(f"{name} is undefined: everyone has the same value, as for a shared or fixed parameter.")
    own, centred = own - own.mean(axis=1, keepdims=True), known.to_numpy() - known.mean()
    sample = (own @ centred / np.linalg.norm(own, axis=1) / np.linalg.norm(centred)).clip(-1, 1)
    population = population_correlations(sample, len(known), seed)
    return Correlation(
        Contrast(pd.Series(sample, values.index, name=f"{name} in these {len(known)} people"), caution),
        Contrast(pd.Series(population, values.index, name=f"{name} in the population"), caution),
        len(known),
    )


def population_correlations(sample: Floats, people: int, seed: Seed = 0) -> Floats:
    """For each sample correlation, a draw from the population's posterior: Hotelling's density, times a flat prior."""
    r = sample.clip(-1 + 1e-9, 1 - 1e-9)[:, None]
    z = np.arctanh(r) + _GRID / np.sqrt(people)
    product, knots = np.tanh(z) * r, np.linspace(-1, 1, 201)
    slow_part = np.log(scipy.special.hyp2f1(0.5, 0.5, people - 0.5, (1 + knots) / 2))
    logs = np.interp(product, knots, slow_part) - (people - 1.5) * np.log1p(-product)
    logs -= (people + 1) * np.logaddexp(z, -z)  # A power of 1 - tanh(z)², which includes the Jacobian.
    below = np.cumsum(np.exp(logs - logs.max(axis=1, keepdims=True)), axis=1)
    chances, jitter = np.random.default_rng(seed).random((2, len(r), 1))
    cells = (below < chances * below[:, -1:]).sum(axis=1, keepdims=True)
    return np.tanh(np.take_along_axis(z, cells, axis=1) + (jitter - 0.5) * (z[0, 1] - z[0, 0]))[:, 0]


def _by_subject(scores: Scores, subjects: list[str]) -> pd.Series:
    if not isinstance(scores, Mapping | pd.Series):
        raise TypeError("The covariate must be a column's name, or a mapping or Series from subject to number.")
    given = pd.Series(scores).rename(label)
    if given.index.has_duplicates:
        raise ValueError("The covariate has more than one score for a subject. Give one each.")
    if missing := [subject for subject in subjects if subject not in given.index]:
        raise ValueError(f"The covariate has no entry for subject {listing(missing)}. Give NaN to leave someone out.")
    known = pd.to_numeric(given[subjects].dropna(), errors="coerce").astype(float)
    if faulty := list(known.index[~np.isfinite(known)]):
        raise ValueError(f"The covariate must be a finite number, and for subject {listing(faulty)} it is not.")
    if len(known) < _FEWEST_PEOPLE or known.nunique() < 2:
        raise ValueError(f"A correlation needs at least {_FEWEST_PEOPLE} people with scores that are not all the same.")
    return known
