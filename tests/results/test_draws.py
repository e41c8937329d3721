import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal, stats

import dmc_widgets as dmc
from dmc_widgets.results import draws
from dmc_widgets.results.contrasts import contrast
from dmc_widgets.results.profiles import likelihood_profiles
from tests.results.examples import SD, full_fit, normal_fit, normal_posterior, unconverged_fit


def autoregressive(rho):
    noise = np.random.default_rng(1).standard_normal((4, 20_000, 1))
    return draws.as_table(signal.lfilter([1], [1, -rho], noise, axis=1), ["x"])


def test_autocorrelation_of_an_autoregression_is_geometric():
    assert draws.autocorrelation(autoregressive(0.8), 10)["x"].to_numpy() == pytest.approx(
        0.8 ** np.arange(11), abs=0.02
    )


def test_thinning_an_autoregression_leaves_the_known_effective_size():
    table = draws.thinning(autoregressive(0.8), [1, 5])
    rho = 0.8 ** table.index.to_numpy()
    assert table["draws"].tolist() == [80_000, 16_000]
    assert table["ess"].to_numpy() == pytest.approx(table["draws"] * (1 - rho) / (1 + rho), rel=0.1)
    assert table["autocorrelation"].to_numpy() == pytest.approx(rho, abs=0.02)


@given(st.integers(1, 5000), st.integers(1, 6000))
def test_evenly_spaced_positions_are_distinct_and_even(length, count):
    positions = draws.evenly_spaced(length, count)
    gaps = np.diff(positions, append=length)
    assert positions.size == min(length, count) and gaps.min() >= 1 and np.ptp(gaps) <= 1


def test_a_fit_thinned_too_far_says_so():
    fit = full_fit()
    assert np.array_equal(fit.thin(2).values, fit.values[:, ::2])
    assert fit.thin(50).verdict.startswith("Not converged once thinned")
    with pytest.raises(ValueError, match="every must be a whole number"):
        fit.thin(0)


def test_correlations_are_those_of_the_draws():
    assert full_fit().correlations().to_numpy() == pytest.approx(np.corrcoef(full_fit().flat_values.T))


def test_a_contrast_matches_the_conjugate_posterior():
    fit = normal_fit()
    exact = stats.norm(*normal_posterior(np.log(fit.data.RT)))
    assert fit.contrast("meanlog", exact.ppf(0.3)).p == pytest.approx(0.7, abs=0.02)
    mean_rt = fit.contrast(lambda draws: np.exp(draws["meanlog"] + draws["sdlog"] ** 2 / 2), name="mean RT")
    expected = np.exp(exact.ppf([0.025, 0.5, 0.975]) + SD**2 / 2)
    assert [mean_rt.lower, mean_rt.median, mean_rt.upper] == pytest.approx(expected, rel=0.006)
    assert mean_rt.summary().loc["mean RT", ["median", "p"]].tolist() == pytest.approx([mean_rt.median, 1])


def test_the_ways_of_stating_a_contrast_agree():
    fit = full_fit()
    by_name, by_weight = fit.contrast("v.easy", "v.hard"), fit.contrast({"v.easy": 1, "v.hard": -1})
    by_function = fit.contrast(lambda draws: draws["v.easy"], {"v.hard": 1})
    assert by_name.draws.equals(by_weight.draws) and by_name.draws.equals(by_function.draws)
    assert by_name.draws.name == by_weight.draws.name == "v.easy − v.hard"
    assert by_name.lower < 1.6 < by_name.upper and "> 0.999" in repr(by_name)


@pytest.mark.parametrize(
    ("quantity", "message"),
    [
        ("v.eazy", "Did you mean 'v.easy'"),
        (lambda draws: draws["b"], "KeyError.*columns 'a'"),
        (lambda draws: draws["a"].mean(), "a number for each row"),
        (lambda draws: draws["a"] / 0, "not a finite number"),
    ],
)
def test_a_bad_contrast_is_explained(quantity, message):
    with pytest.raises(ValueError, match=message):
        contrast(full_fit().draws, quantity)


def test_a_contrast_from_an_unconverged_fit_says_so():
    with pytest.warns(dmc.ConvergenceWarning):
        result = unconverged_fit().contrast("a")
    assert "not converged" in repr(result) and not result.summary()["converged"].item()


def test_the_profile_of_a_normal_mean_is_its_parabola():
    fit = normal_fit()
    table, logs = fit.profiles(), np.log(fit.data.RT.to_numpy())
    expected = (stats.norm.logpdf(logs, table[["value"]].to_numpy(), SD) - logs).sum(axis=1)
    assert table["log_likelihood"].to_numpy() == pytest.approx(expected)
    assert table.loc[table["held"], "value"].item() == pytest.approx(logs.mean(), abs=0.002)


def test_impossible_values_have_no_likelihood():
    fit = full_fit()
    table = likelihood_profiles(fit.model, fit.data, fit.true_values, {"t0": (-0.1, 0.6), "v": (0, 3)})
    assert table.index.unique().tolist() == ["v.easy", "v.hard", "t0"]
    t0 = table.loc["t0"]
    assert np.array_equal(t0["log_likelihood"] > -np.inf, t0["value"].between(0, fit.data.RT.min()))


def test_a_fit_offers_its_priors_and_its_report_as_methods():
    fit = normal_fit()
    mean, sd = normal_posterior(np.log(fit.data.RT))
    assert fit.to_prior(widen=2)["meanlog"].quantile(0.975) == pytest.approx(mean + 1.96 * 2 * sd, abs=0.02)
    assert fit.check_prior().index.tolist() == ["meanlog"]
    assert "lexical decision" in repr(full_fit().literature_report(task="lexical decision"))
