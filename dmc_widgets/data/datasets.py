"""Real data sets, downloaded from their public sources and pinned by commit and checksum."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
lazy import pooch

from dmc_widgets.data.labels import listing, suggestion
from dmc_widgets.data.tran_workbook import read_analysed_estimates, read_estimates

__all__ = ["DataUnavailable", "credit", "load", "names"]

MIRROR_VARIABLE = "DMC_WIDGETS_DATA"
_HOST = "https://raw.githubusercontent.com/"
_TIMEOUT_SECONDS = 15


class DataUnavailable(OSError):
    """A data set is not on this computer and cannot be downloaded."""


@dataclass(frozen=True)
class _Source:
    path: str  # OWNER/REPOSITORY/COMMIT/FILE
    sha256: str
    credit: str
    read: Callable[[Path], pd.DataFrame]


def _read_colour(path: Path) -> pd.DataFrame:
    raw = pd.read_csv(path)
    return pd.DataFrame({
        "subject": raw["id"].astype("str"),
        "instruction": raw["speed_condition"].map({0: "accuracy", 1: "speed"}),
        "difficulty": (raw["difficulty"] + 1).astype("str"),
        "S": raw["correct_response"],
        "R": raw["resp"],
        "RT": raw["rt"],
    })  # fmt: skip


_TRIAL_TABLES = {
    "colour": _Source(
        "bayesflow-org/Non-Stationary-DDM-Validation/66b09b7fbeef2bdf864f37d7b2598c7d61452d36/"
        "data_color_discrimination.csv",
        "6158335f938a88351d6731b8ee452362adfa45b5afb164655d79d42ad38a56a5",
        "Colour discrimination data of Schumacher, Schnuerch, Voss and Radev (2024), "
        "doi:10.1007/s42113-024-00218-4, under the MIT licence.",
        _read_colour,
    ),
}
_TRAN_FOLDER = "nhtran93/DDM_priors/91dc45794d7cbd5d888c31102ed0069683dceb1d/data/"
_TRAN_CREDIT = (
    "Published DDM estimates collected by Tran, van Maanen, Heathcote and Matzke (2021), "
    "doi:10.3389/fpsyg.2020.608287, under CC BY 4.0."
)
_SOURCES = _TRIAL_TABLES | {
    "tran2021": _Source(
        _TRAN_FOLDER + "DDM_cleaned.xlsx",
        "6488c0ef36d7eadfe912dce785cdc29eb7f613fd8e1740b69f62dfc3e52dd91f",
        _TRAN_CREDIT,
        read_analysed_estimates,
    ),
    "tran2021_non_clinical": _Source(
        _TRAN_FOLDER + "DDM_cleaned_non_clinical.xlsx",
        "8575be95df02e505cd53355ac1af995a2d8a8d6a163b5fd932686e137e3c8ad7",
        _TRAN_CREDIT,
        read_estimates,
    ),
}


def names(trials_only: bool = True) -> list[str]:
    """The names of the trial tables, or of everything that `load` takes."""
    return list(_TRIAL_TABLES if trials_only else _SOURCES)


def credit(name: str) -> str:
    """Whose data these are, and their licence. A loaded table also has this in `attrs["credit"]`."""
    return _source(name).credit


def load(name: str) -> pd.DataFrame:
    """A real data set. It is downloaded once, and kept in the user's cache folder.

    `"colour"` has 14 people's 768 decisions about which of two colours dominates a patch, under `instruction`
    accuracy or speed, at `difficulty` 1 (easiest) to 4.

    `"tran2021"` and `"tran2021_non_clinical"` are not trials but published estimates of the DDM's parameters, in
    seconds with noise 1: a row each, with its `parameter`, `estimate`, `task` and `reference`.

    If the environment variable `DMC_WIDGETS_DATA` names a folder, the file is read from there instead.
    """
    source = _source(name)
    data = source.read(_fetch(name, source))
    data.attrs["credit"] = source.credit
    return data


def _source(name: str) -> _Source:
    if name not in _SOURCES:
        raise ValueError(f"There is no data set {name!r}.{suggestion(name, _SOURCES)} Choose from {listing(_SOURCES)}.")
    return _SOURCES[name]


def _fetch(name: str, source: _Source) -> Path:
    mirror, url = os.environ.get(MIRROR_VARIABLE), _HOST + source.path
    path = Path(mirror or pooch.os_cache("dmc-widgets")) / source.path
    remedy = f"On a computer with a network, download {url} and save it here, unchanged, as {path}"
    if mirror:
        if not path.is_file() or pooch.file_hash(path) != source.sha256:
            fault = "has an altered copy of" if path.is_file() else "does not have"
            raise DataUnavailable(f"The folder that {MIRROR_VARIABLE} names {fault} the {name} data. {remedy}")
        return path
    store = pooch.create(path.parent, base_url="", registry={path.name: source.sha256}, urls={path.name: url})
    logger = pooch.get_logger()
    level = logger.level
    logger.setLevel("WARNING")  # Its notice of a download would show in a notebook as a red warning.
    try:
        return Path(store.fetch(path.name, downloader=pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)))
    except (OSError, ValueError) as error:  # A wrong checksum, as from a Wi-Fi login page, is a ValueError.
        raise DataUnavailable(f"The {name} data could not be downloaded. {remedy}") from error
    finally:
        logger.setLevel(level)
