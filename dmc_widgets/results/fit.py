"""The result of fitting one participant."""

import html
import warnings
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
lazy import arviz_base
lazy import xarray as xr

from dmc_widgets.data.labels import listing
from dmc_widgets.models.likelihood import Likelihood
from dmc_widgets.models.model import Model
from dmc_widgets.models.prior import JointPrior
from dmc_widgets.numerics.arrays import Floats
from dmc_widgets.numerics.convergence import MIN_ESS, Diagnostics, diagnose
from dmc_widgets.results import verdict

_PACKAGE = str(Path(__file__).parents[1])  # Warnings point at the first line outside it.

type Ending = Literal["finished", "interrupted", "by hand"]
"""How sampling ended: by itself, at convergence or its limit; by Interrupt; or wherever a user stepped it to."""


class ConvergenceWarning(UserWarning):
    """Estimates are being taken from a fit that has not converged."""


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """Posterior draws, with all that produced them.

    Attributes:
        values: The kept draws, shaped (chain, draw, parameter), in the order of `model.parameters`. None was made
            with migration on or while the sampler was adapting.
        log_likelihood: Each draw's summed log-likelihood, within 0.01 of the exact one.
        seed: What reproduces the fit; one is chosen if none was given.
        target_ess: The effective sample size that convergence calls for.
        evaluations: How many proposals it took, warm-up included.
    """

    model: Model
    data: pd.DataFrame
    prior: JointPrior
    values: Floats
    log_likelihood: Floats
    seed: int | None = None
    ending: Ending = "finished"
    target_ess: float = MIN_ESS
    evaluations: int = 0

    @cached_property
    def diagnostics(self) -> Diagnostics:
        return diagnose(self.values)

    @property
    def converged(self) -> bool:
        """Whether every parameter has R-hat at most 1.01 and enough effective draws."""
        return self.ending != "interrupted" and not self.diagnostics.failing(self.target_ess).size

    @property
    def verdict(self) -> str:
        """Whether it converged, in words; if not, which parameters are at fault and what to try."""
        facts = self.model.parameters, self.diagnostics, self.target_ess
        if self.converged:
            return f"Converged. {verdict.state(*facts)}"
        if self.ending == "by hand":
            return f"Not converged. {verdict.state(*facts)} Run the chains for longer, with migration off."
        if self.ending == "interrupted":
            kept = self.values.shape[1]
            done = (
                f"with {kept:,} draws per chain. {verdict.state(*facts)}" if kept else "during warm-up, with no draws."
            )
            return f"Not converged: interrupted {done} dmc.resume(fit) carries on."
        return " ".join([
            f"Not converged: stopped at the limit, after {self.evaluations:,} evaluations.",
            verdict.state(*facts),
            *verdict.diagnosis(*facts, self.values),
            "To sample for longer, try dmc.resume(fit).",
        ])  # fmt: skip

    @cached_property
    def notes(self) -> list[str]:
        """What else a reader of the estimates should know."""
        notes = list(self.model.notes)
        if self.values.shape[1] > 1:
            first, moved = self.values[0, 0], self.values.max(axis=(0, 1))
            tried = np.where(
                np.eye(first.size, dtype=bool), np.where(moved > first, moved, self.values.min(axis=(0, 1))), first
            )
            likelihood = Likelihood(self.model, self.data)
            base, *totals = likelihood.totals(np.vstack([first, tried]), likelihood.plan(0))
            if idle := [
                name for j, name in enumerate(self.model.parameters) if totals[j] == base and tried[j, j] != first[j]
            ]:
                notes.append(f"No trial bears on {listing(idle)}, so what is shown there is the prior.")
        return notes

    @property
    def true_values(self) -> dict[str, float] | None:
        """The parameters behind the data, if this model simulated them."""
        return self.model.true_values(self.data)

    @property
    def draws(self) -> pd.DataFrame:
        """The draws with a column per parameter, indexed by chain and draw."""
        self.warn_unless_converged()
        index = pd.MultiIndex.from_product([range(size) for size in self.values.shape[:2]], names=["chain", "draw"])
        return pd.DataFrame(self.flat_values, index, self.model.parameters, copy=True)

    @property
    def flat_values(self) -> Floats:
        """The draws of all chains, a row each."""
        return self.values.reshape(-1, self.values.shape[2])

    def summary(self) -> pd.DataFrame:
        """For each parameter: its median, 95% equal-tailed interval, mean, SD, R-hat and bulk effective sample size."""
        self.warn_unless_converged()
        return self._summary()

    def _summary(self) -> pd.DataFrame:
        flat = self.flat_values if self.values.size else np.full((2, self.values.shape[2]), np.nan)
        median, lower, upper = np.quantile(flat, [0.5, 0.025, 0.975], axis=0)
        columns = {
            "median": median,
            "lower": lower,
            "upper": upper,
            "mean": flat.mean(axis=0),
            "sd": flat.std(axis=0, ddof=1),
        }
        return pd.DataFrame(columns | self.diagnostics._asdict(), pd.Index(self.model.parameters, name="parameter"))

    def to_arviz(self) -> xr.DataTree:
        """The draws as ArviZ takes them: a `posterior` group with one variable per parameter."""
        self.warn_unless_converged()
        posterior = {name: self.values[..., j].copy() for j, name in enumerate(self.model.parameters)}
        tree = arviz_base.from_dict({"posterior": posterior})
        tree["posterior"].attrs |= {"inference_library": "dmc-widgets", "verdict": self.verdict}
        return tree

    def warn_unless_converged(self) -> None:
        if not self.converged:
            warnings.warn(self.verdict, ConvergenceWarning, skip_file_prefixes=(_PACKAGE,))

    def _display_parts(self) -> tuple[str, pd.DataFrame]:
        table = self._summary().drop(columns=["mean", "sd"]).round(3).round({"ess": 0}).astype({"ess": "Int64"})
        if self.true_values:
            table.insert(0, "true", list(self.true_values.values()))
        return f"{self.model.name} fitted to {len(self.data):,} trials. {self.verdict}", table.rename_axis(None)

    def __repr__(self) -> str:
        heading, table = self._display_parts()
        return "\n\n".join([heading, table.to_string(), *self.notes])

    def _repr_html_(self) -> str:
        heading, table = self._display_parts()
        colour = "#009e73" if self.converged else "#d55e00"
        banner = f'<p style="border-left: 4px solid {colour}; padding-left: 0.6em">{html.escape(heading)}</p>'
        return "".join([banner, table.to_html(border=0), *(f"<p>{html.escape(note)}</p>" for note in self.notes)])
