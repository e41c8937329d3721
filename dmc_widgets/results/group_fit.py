"""The result of fitting a group hierarchically."""

import warnings
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from dmc_widgets.models.hierarchy import Hierarchy
from dmc_widgets.models.model import Model
from dmc_widgets.numerics.arrays import Floats
from dmc_widgets.numerics.convergence import Diagnostics
from dmc_widgets.results import draws as tables
from dmc_widgets.results.fit import ConvergenceWarning, Ending
from dmc_widgets.sampling.hierarchical import POPULATION_ESS, group_diagnostics


@dataclass(frozen=True, eq=False, repr=False)
class GroupFit:
    """Posterior draws of a population and its people, with all that produced them.

    Attributes:
        population_values: Shaped (chain, draw, parameter), in the order of `hierarchy.hypers`.
        values: The people's, shaped (chain, draw, person, parameter), in the order of `hierarchy.subjects` and
            `model.parameters`. A chain and draw go with the same chain and draw of the population.
        log_likelihood: Each person's summed log-likelihood at each draw, within 0.01 of the exact one.
        target_ess: The effective sample size that convergence calls for in the population's parameters.
        iterations: How many each chain ran, warm-up included.
    """

    hierarchy: Hierarchy
    data: pd.DataFrame
    population_values: Floats
    values: Floats
    log_likelihood: Floats
    seed: int | None = None
    ending: Ending = "finished"
    target_ess: float = POPULATION_ESS
    iterations: int = 0

    @property
    def model(self) -> Model:
        return self.hierarchy.model

    @cached_property
    def diagnostics(self) -> tuple[Diagnostics, Diagnostics]:
        """The population's, and the people's: person by person, and within each by parameter."""
        return group_diagnostics(self.population_values, self.values)

    @property
    def converged(self) -> bool:
        """Whether every R-hat is at most 1.01, and the population's parameters have enough effective draws."""
        population, people = self.diagnostics
        return self.ending != "interrupted" and not (population.failing(self.target_ess).size or people.failing(0).size)

    def warn_unless_converged(self) -> None:
        if not self.converged:
            warnings.warn("The group's fit has not converged.", ConvergenceWarning, stacklevel=3)

    def summary(self) -> pd.DataFrame:
        """The population's parameters, with the columns of `Fit.summary`."""
        self.warn_unless_converged()
        return tables.summarise(
            tables.as_table(self.population_values, list(self.hierarchy.hypers)), self.diagnostics[0]
        )
