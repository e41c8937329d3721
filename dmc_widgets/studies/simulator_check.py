"""Checks a model's likelihood against its simulator."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dmc_widgets.models.design import Cell
from dmc_widgets.models.model import Model
from dmc_widgets.models.pathways import recorded
from dmc_widgets.numerics.arrays import Floats, Seed
from dmc_widgets.numerics.quadrature import GAUSS_NODES, GAUSS_WEIGHTS

_FALSE_ALARM_RATE = 1e-4
_APPROXIMATION_ALLOWANCE = 0.02  # For a likelihood that is itself made from simulations.
_QUANTILES = np.array([0, 0.001, 0.003, 0.01, *np.linspace(0.02, 0.98, 49), 0.99, 0.995, 0.998, 0.999])
_MOST_CELLS = 24
_NODES = 6


@dataclass(frozen=True, repr=False)
class SimulatorCheck:
    """True if the two agree.

    Attributes:
        table: For each cell and outcome, the share of simulated trials with it (less the slowest 0.1%), the
            likelihood's integral over the same RTs, and the largest gap between the two cumulative curves.
        allowed: The largest gap that chance explains.
    """

    table: pd.DataFrame
    allowed: float

    def __bool__(self) -> bool:
        return bool((self.table["gap"] <= self.allowed).all())

    def __repr__(self) -> str:
        worst = int(self.table["gap"].fillna(np.inf).argmax())
        gap = f"{self.table['gap'].iloc[worst]:.4f}, and chance allows {self.allowed:.4f}"
        verdict = f"The likelihood agrees with the simulator: the largest gap in probability is {gap}."
        if not self:
            cell, outcome = self.table.index[worst]
            verdict = (
                f"The likelihood does NOT agree with the simulator: for {outcome} in the cell {cell}, the gap in "
                f"probability is {gap}. Check that the density is the slope of the CDF, that it totals 1, and that "
                "the simulator reads each parameter in the same way."
            )
        return f"{verdict}\n\n{self.table.round(4).to_string(max_rows=40)}"


def check_model(
    model: Model, theta: Mapping[str, float] | None = None, n: int = 100_000, seed: Seed = 0, *, ssd: float = 0.25
) -> SimulatorCheck:
    """Simulate `n` trials in each cell (or in 24 spread over a larger design), and compare them with the likelihood.

    A correct model fails at most once in 10,000 checks. A stop-signal model is checked on go trials and at `ssd`.
    """
    theta, rng = model.defaults if theta is None else theta, np.random.default_rng(seed)
    cells = model.typical_cells
    if "SSD" in model.numeric_columns:
        cells = [*cells, *(Cell(cell | {"SSD": ssd}) for cell in cells)]
    rows = {}
    for index in np.unique(np.linspace(0, len(cells) - 1, _MOST_CELLS).astype(int)):
        condition = pd.DataFrame([cells[index]])
        data = model.simulate(theta, seed=rng, trials=condition.take(np.zeros(n, dtype=int)))
        n_kept = min(n, len(data))
        for response in recorded(model.design):
            if (times := np.sort(data["RT"][data["R"] == response].to_numpy())).size >= 2:
                edges = np.unique(np.quantile(times, _QUANTILES))
                simulated = (np.searchsorted(times, edges[1:], side="right") - 1) / n_kept
                predicted = _integrate(model, theta, condition.assign(R=response), edges)
                rows[str(cells[index]), response] = (
                    simulated[-1],
                    predicted[-1],
                    np.abs(simulated - predicted).max(),
                    n_kept,
                )
        silent = data["R"].isna().mean(), np.exp(model.log_likelihood(theta, condition.assign(R=None, RT=np.nan)))[0]
        if any(silent):
            rows[str(cells[index]), "no response"] = *silent, abs(silent[0] - silent[1]), n_kept
    table = pd.DataFrame(rows, ["simulated", "predicted", "gap", "trials"]).T.rename_axis(["cell", "outcome"])
    # The Dvoretzky-Kiefer-Wolfowitz bound, shared among the rows.
    allowed = np.sqrt(np.log(2 * len(table) / _FALSE_ALARM_RATE) / (2 * table.pop("trials").min()))
    return SimulatorCheck(table, float(allowed + _APPROXIMATION_ALLOWANCE * model.is_approximate))


def _integrate(model: Model, theta: Mapping[str, float], row: pd.DataFrame, edges: Floats) -> Floats:
    """The likelihood of one row's response, integrated from the first edge to each of the others."""
    widths = np.diff(edges)
    times = (edges[:-1, None] + widths[:, None] * GAUSS_NODES[_NODES, :_NODES]).ravel()
    density = np.exp(model.log_likelihood(theta, row.take(np.zeros(times.size, dtype=int)).assign(RT=times)))
    return np.cumsum(density.reshape(-1, _NODES) @ GAUSS_WEIGHTS[_NODES, :_NODES] * widths)
