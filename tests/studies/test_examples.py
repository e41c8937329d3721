"""Examples 1.5 and 1.9 of Heathcote et al. (2019), against an independent exact sampler and the published tables.

Each row is the mean over replications of a posterior's 2.5%, 50% and 97.5% points. The published intervals are
narrower than the exact ones, and are what DE-MCMC gives if migration is left on.
"""

import numpy as np
import pytest

import dmc_widgets as dmc
from dmc_widgets.studies.examples import EXAMPLES
from tests.studies.fitters import classic
from tests.workloads import LBA_PRIOR

PARAMETERS = ["A", "B", "t0", "mean_v.true", "mean_v.false", "sd_v.true"]
POINTS = ["lower", "median", "upper"]
ROWS = {
    ("1.5", "exact"):
        ".154 .519 .898  .461 1.081 1.880  .114 .199 .292  2.780 4.258 5.997  1.697 3.206 4.868  .344 .526 .751",
    ("1.5", "published"):
        ".197 .500 .814  .506 .989 1.616  .133 .212 .287  2.905 4.078 5.487  1.838 3.030 4.378  .362 .525 .723",
    ("1.9", "exact"):
        ".195 .631 1.154  .472 1.128 2.124  .117 .220 .317  2.745 5.075 7.888  -.287 2.068 4.225  .340 .671 1.188",
    ("1.9", "published"):
        ".245 .589 .992  .545 1.086 1.839  .129 .214 .296  2.866 4.721 6.996  -.043 1.803 3.634  .357 .624 1.012",
}  # fmt: skip
THEIR_REPLICATIONS = {"exact": 400, "published": 200}
COVERAGE = {"exact": [0.96, 1, 0.98, 0.985, 0.985, 0.965], "published": [0.93, 0.95, 0.93, 0.945, 0.945, 0.9]}
MOST_ERRORS = 3.5  # Over 24 figures, chance exceeds that about once in a hundred seeds.


def standard_errors_from(study, name, row):
    """For each point and each width. The row's own Monte Carlo error counts too."""
    summary, expected = study.summary().loc[PARAMETERS], np.array(ROWS[name, row].split(), float).reshape(6, 3)
    expected, columns = np.column_stack([expected, expected[:, 2] - expected[:, 0]]), [*POINTS, "width"]
    errors = summary[[f"{one}_se" for one in columns]].to_numpy() * np.sqrt(1 + len(study) / THEIR_REPLICATIONS[row])
    return ((summary[columns] - expected) / errors).abs()


@pytest.mark.filterwarnings("ignore::dmc_widgets.ConvergenceWarning")
@pytest.mark.parametrize("replications", [30, pytest.param(400, marks=pytest.mark.slow)])
@pytest.mark.parametrize(("name", "row"), ROWS)
def test_the_tables(name, row, replications):
    fitter = classic(migration_left_on=True) if row == "published" else None
    study = dmc.paper_example(name, replications, seed=1, fitter=fitter)
    assert study.counts["failed"] == 0
    assert row == "published" or study.counts["converged"] >= 0.99 * replications
    distances = standard_errors_from(study, name, row)
    assert distances.max(axis=None) < MOST_ERRORS, distances
    other = "exact" if row == "published" else "published"
    assert standard_errors_from(study, name, other)["width"].max() > MOST_ERRORS, "it cannot tell the rows apart"
    if name == "1.5":
        coverage = study.summary().loc[PARAMETERS]
        errors = np.hypot(coverage["coverage_se"], np.sqrt(0.95 * 0.05 / THEIR_REPLICATIONS[row]))
        assert (abs(coverage["coverage"] - COVERAGE[row]) < MOST_ERRORS * errors).all()


def test_the_priors_are_the_paper_s():
    assert repr(dict(sorted(EXAMPLES["1.5"].prior.items()))) == repr(dict(sorted(LBA_PRIOR.items())))


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_example_is_ready_to_run_with_the_paper_s_trials(name):
    study = dmc.paper_example(name, seed=1, start=False)
    data = study.plan.data(1, "full")[0] if name == "1.11" else study.data(1)
    assert (len(data), study.requested) in [(200, 200), (20_000, 1)]


def test_examples_that_share_data_do():
    def study(name):
        return dmc.paper_example(name, seed=1, start=False)

    assert study("1.0").data(1).equals(study("1.3d").data(1))
    assert study("1.10").data(5).equals(study("1.11").plan.data(5, "full")[0])
    with pytest.raises(TypeError, match="as text"):
        dmc.paper_example(1.10)
    with pytest.raises(ValueError, match="no example"):
        dmc.paper_example("2.1")
