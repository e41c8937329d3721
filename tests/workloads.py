"""The five benchmark workloads: their models, priors, data, reference posteriors and the peers' speed."""

import json
from pathlib import Path
from typing import NamedTuple

import pandas as pd

import dmc_widgets as dmc
from dmc_widgets.priors import Normal

REFERENCE = Path(__file__).parent / "reference"
DESIGN = dmc.Design({"S": ["s1", "s2"]}, ["r1", "r2"], {"s1": "r1", "s2": "r2"})

LBA_PRIOR = {
    "A": Normal(1, 1, lower=0),
    "B": Normal(1, 1, lower=0),
    "t0": Normal(0.3, 0.25, lower=0.1),
    "mean_v.true": Normal(2, 3),
    "mean_v.false": Normal(1, 3),
    "sd_v.true": Normal(1, 1, lower=0),
}
DDM_PRIOR = {
    "a": Normal(1, 1, lower=0, upper=2),
    "v": Normal(0, 2, lower=-5, upper=5),
    "z": Normal(0.5, 1, lower=0, upper=1),
    "t0": Normal(0.3, 1, lower=0, upper=1),
    "sv": Normal(1, 1, lower=0, upper=2),
    "sz": Normal(0.3, 1, lower=0, upper=1),
    "st0": Normal(0.1, 1, lower=0, upper=1),
}


class Workload(NamedTuple):
    name: str
    model: dmc.Model
    truth: tuple

    @property
    def theta(self):
        return dict(zip(self.model.parameters, self.truth, strict=True))

    @property
    def prior(self):
        known = LBA_PRIOR if isinstance(self.model, dmc.LBA) else DDM_PRIOR
        return {name: known[name] for name in self.model.parameters}

    @property
    def data(self):
        return pd.read_csv(REFERENCE / f"{self.name}.csv")

    def fresh_data(self, seed):
        return self.model.simulate(self.theta, int(self.name.rpartition("_")[2]) // 2, seed)

    @property
    def posterior(self):
        return pd.DataFrame(json.loads((REFERENCE / "posteriors.json").read_text())[self.name]).T

    @property
    def best_peer(self):
        """Its name, and its effective draws per CPU second."""
        peers = json.loads((REFERENCE / "peers.json").read_text())["effective_draws_per_cpu_second"][self.name]
        return max(peers.items(), key=lambda peer: peer[1])


_LBA = dmc.LBA(DESIGN, vary={"sd_v": "M"})
WORKLOADS = {
    workload.name: workload
    for workload in [
        Workload("lba_200", _LBA, (0.5, 1, 0.2, 4, 3, 0.5)),
        Workload("wiener_1000", dmc.DDM(DESIGN), (1.5, 1.2, 0.45, 0.3)),
        Workload("lba_20000", _LBA, (0.5, 1, 0.2, 4, 3, 0.5)),
        Workload("ddm_20000", dmc.DDM(DESIGN, include=["sv", "sz"]), (1, 1, 0.5, 0.15, 1, 0.2)),
        Workload("ddm_full_500", dmc.DDM(DESIGN, include=["sv", "sz", "st0"]), (1.3, 1.6, 0.5, 0.3, 1, 0.25, 0.15)),
    ]
}


def colour_models(data):
    design = dmc.Design.from_data(data, factors=["instruction", "difficulty"])
    return {
        "LBA": dmc.LBA(design, vary={"B": "instruction", "mean_v": ["difficulty", "M"], "sd_v": "M"}),
        "DDM": dmc.DDM(design, vary={"a": "instruction", "v": "difficulty"}),
    }


def paper_stop_signal():
    """The 17-parameter EXG3 of Heathcote et al. (2019), with the means of their participants' estimates."""
    design = dmc.Design({"S": ["s1", "s2"], "D": ["easy", "hard"]}, ["r1", "r2"], {"s1": "r1", "s2": "r2"})
    model = dmc.StopSignal(design, dict.fromkeys(["mu", "sigma", "tau"], ("D", "M")), include=["tf", "gf"])
    means = [0.57, 0.94, 0.61, 0.83, 0.08, 0.24, 0.1, 0.21, 0.27, 1.04, 0.39, 0.83, 0.24, 0.07, 0.08, 0.02, 0.0025]
    return model, dict(zip(model.parameters, means, strict=True))
