"""Simulation-based calibration of a hierarchy at both levels, with a control that must fail."""

import pytest

import dmc_widgets as dmc
from dmc_widgets.fitting.groups import hierarchy_for, sample_group
from dmc_widgets.priors import Gamma, Normal
from tests.workloads import DESIGN

ALPHA = 0.005
SLOW = pytest.mark.slow

# With 12 trials a person, both parameters are weakly measured, and meanlog's population is pressed against its bound.
SMALL = dmc.LNR(dmc.Design({"S": ["s"]}, ["r"]), vary={"meanlog": []}, fixed={"t0": 0})
SMALL_PRIOR = {"meanlog": Normal(-1, 0.3, lower=-1), "meanlog_scale": Gamma(3, 8), "sdlog": Normal(0.5, 0.1)}

# sv is hardly measured by 40 trials, and its population lies near 0.
DDM = dmc.DDM(DESIGN, include="sv", fixed={"z": 0.5})
DDM_PRIOR = {"a": Normal(1.4, 0.3), "v": Normal(1.2, 0.6), "sv": Normal(0.3, 0.4), "t0": Normal(0.3, 0.08)}


@pytest.mark.parametrize(
    ("model", "prior", "n", "options", "replications"),
    [
        pytest.param(SMALL, SMALL_PRIOR, 12, {}, 50, id="normal"),
        pytest.param(DDM, DDM_PRIOR, 20, {}, 200, id="DDM", marks=SLOW),
        pytest.param(
            DDM, DDM_PRIOR, 20, {"population": "correlated", "shared": "t0"}, 200, id="correlated", marks=SLOW
        ),
    ],
)
def test_both_levels_are_calibrated(model, prior, n, options, replications):
    calibration = dmc.calibrate(model, prior, n, replications, seed=1, people=6, hierarchy=options, progress=False)
    assert calibration.converged.mean() >= 0.98
    assert any(name.endswith("_person") for name in calibration.ranks)
    assert calibration.p_value > ALPHA, calibration.p_values


def test_without_the_truncation_constant_they_are_not():
    def fitter(model, data, prior, seed):
        hierarchy = hierarchy_for(model, data, prior)
        hierarchy.table = hierarchy.table._replace(truncation=0.0)
        return sample_group(hierarchy, data, seed, cores=1)

    assert dmc.calibrate(SMALL, SMALL_PRIOR, 12, 50, seed=1, people=6, fitter=fitter, progress=False).p_value < ALPHA
