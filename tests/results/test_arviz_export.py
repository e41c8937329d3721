import arviz as az
import matplotlib.pyplot as plt
import numpy as np
import pytest
import xarray as xr

from tests.results.examples import full_fit, stop_fit


def test_the_plain_export_has_every_draw():
    tree = full_fit().to_arviz()
    assert list(tree.children) == ["posterior"]
    assert np.array_equal(tree["posterior"]["a"], full_fit().values[..., 0])


@pytest.mark.parametrize("example", [full_fit, stop_fit])
def test_each_log_likelihood_belongs_to_its_draw_and_survives_netcdf(example, tmp_path):
    fit = example()
    tree = fit.to_arviz(log_likelihood=True, predictions=True, draws=80)
    theta = {name: tree["posterior"][name][3, 7].item() for name in fit.model.parameters}
    assert tree["log_likelihood"]["RT"][3, 7].to_numpy() == pytest.approx(fit.model.log_likelihood(theta, fit.data))
    simulated = tree["posterior_predictive"]
    assert simulated["RT"].sizes == {"chain": 8, "draw": 10, "trial": len(fit.data)}
    assert np.array_equal(simulated["R"] == -1, np.isnan(simulated["RT"]))
    assert tree["constant_data"]["S"].to_numpy().tolist() == fit.data.S.tolist()
    tree.to_netcdf(tmp_path / "fit.nc")
    assert xr.load_datatree(tmp_path / "fit.nc").equals(tree)


@pytest.mark.parametrize(
    "plot",
    [
        az.plot_trace_dist,
        az.plot_forest,
        lambda tree: az.plot_ppc_dist(tree, var_names=["RT"], num_samples=5),
        lambda tree: az.plot_loo_pit(tree, var_names=["RT"]),
    ],
)
def test_arviz_draws_it(plot):
    plt.switch_backend("agg")
    figure = plot(full_fit().to_arviz(log_likelihood=True, predictions=True, draws=200)).viz["figure"].item()
    assert any(axes.lines or axes.collections for axes in figure.axes)
    plt.close(figure)
