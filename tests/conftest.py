import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers

import dmc_widgets as dmc

# A run that a shell started in the background ignores Ctrl+C, which some tests send to themselves.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")
# Hypothesis also draws on the constants of whichever modules happen to be loaded, which would undo the seeding.
providers._get_local_constants = providers.Constants

# Other people's data are not part of the project. Tests that need them run where a copy lies beside the checkout.
_MIRROR = Path(__file__).parents[2] / "shared" / "data" / "sources"
if _MIRROR.is_dir():
    os.environ.setdefault("DMC_WIDGETS_DATA", str(_MIRROR))


@pytest.fixture(scope="session")
def design():
    return dmc.Design({"S": ["s1", "s2"]}, ["r1", "r2"], {"s1": "r1", "s2": "r2"})


@pytest.fixture(scope="session")
def real_data():
    """Loads a real data set, or skips the test where there is no local copy. Tests never download."""

    def load(name):
        if "DMC_WIDGETS_DATA" not in os.environ:
            pytest.skip("set DMC_WIDGETS_DATA to a copy of the real data sets")
        return dmc.datasets.load(name)

    return load
