"""Fitting people side by side."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import dmc_widgets as dmc
from tests.workloads import DESIGN

MODEL = dmc.DDM(DESIGN)
DATA = dmc.simulate_group(MODEL, MODEL.defaults, {"v": 0.3, "a": 0.2}, people=4, n=60, seed=1)


@pytest.fixture(scope="module")
def fits():
    return dmc.fit_each(MODEL, DATA, seed=1)


def test_each_person_gets_the_fit_that_fit_would_give(fits):
    assert list(fits) == ["1", "2", "3", "4"] and fits.converged
    alone = dmc.fit(MODEL, DATA[DATA["subject"] == "3"], seed=fits[3].seed)
    np.testing.assert_array_equal(fits["3"].values, alone.values)
    assert fits["3"].true_values == alone.true_values is not None
    assert fits.summary().loc["3"].drop(columns=["converged", "true"]).equals(alone.summary())
    np.testing.assert_allclose(fits.medians().loc["3", MODEL.parameters].astype(float), alone.summary()["median"])
    assert fits.criteria().values["DIC"] == pytest.approx(sum(fit.criteria().values["DIC"] for fit in fits.values()))


def test_a_person_s_fit_depends_on_neither_the_executor_nor_the_others(fits):
    with ThreadPoolExecutor(2) as threads:
        fewer = dmc.fit_each(MODEL, DATA[DATA["subject"] > "2"], seed=1, executor=threads)
    assert list(fewer) == ["3", "4"]
    np.testing.assert_array_equal(fewer["4"].values, fits["4"].values)
    assert len({fit.seed for fit in fits.values()}) == 4


def test_one_who_fails_is_reported_and_the_rest_are_kept():
    data = DATA.assign(RT=DATA["RT"].where(DATA["subject"] != "2", DATA["RT"] * 1000))
    data["subject"] = data["subject"].replace("2", "<b>")
    with pytest.warns(dmc.ConvergenceWarning, match="3 of 4 converged. Failed for '<b>'.*seconds"):
        fits = dmc.fit_each(MODEL, data, seed=1)
    assert list(fits) == ["1", "3", "4"] and not fits.converged and "<b>" not in fits
    assert fits.status["<b>"] == "failed" and "<b>" not in fits._repr_html_() and "failed" in repr(fits)
    with pytest.raises(KeyError, match="seconds"):
        fits["<b>"]
    with pytest.raises(ValueError, match="needs a fit of each"):
        fits.criteria()


def test_unconverged_fits_are_kept_and_named():
    with pytest.warns(dmc.ConvergenceWarning, match="0 of 4 converged. Not converged: '1'"):
        fits = dmc.fit_each(MODEL, DATA, seed=1, max_evaluations=3000)
    assert len(fits) == 4 and (fits.status == "not converged").all()


@pytest.mark.parametrize("by_interrupt", [False, True])
def test_stopping_keeps_what_is_done(fits, by_interrupt):
    stop = threading.Event()

    def after_two(so_far):
        if len(so_far) == 2:
            if by_interrupt:
                raise KeyboardInterrupt
            stop.set()

    with pytest.warns(dmc.ConvergenceWarning, match="Stopped before"):
        some = dmc.fit_each(MODEL, DATA, seed=1, progress=after_two, stop=stop)
    assert len(some) == 2
    for subject, fit in some.items():
        np.testing.assert_array_equal(fit.values, fits[subject].values)


def test_mistakes_common_to_everyone_are_errors():
    with pytest.raises(ValueError, match=r"Nobody could be fitted.*seconds"):
        dmc.fit_each(MODEL, DATA.assign(RT=DATA["RT"] * 1000))
    with pytest.raises(ValueError, match="not a free parameter"):
        dmc.fit_each(MODEL, DATA, {"B": dmc.priors.Normal(1, 1)})
    with pytest.raises(ValueError, match="subject"):
        dmc.fit_each(MODEL, DATA.drop(columns="subject"))
    with pytest.raises(TypeError, match="executor must be"):
        dmc.fit_each(MODEL, DATA, executor=4)
