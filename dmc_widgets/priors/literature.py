"""A parameter review, after Tran et al. (2021): from many estimates of the DDM's parameters to priors for a model."""

import math
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd

from dmc_widgets.data.labels import listing, suggestion
from dmc_widgets.numerics.arrays import Floats
from dmc_widgets.priors.candidates import FEWEST_ESTIMATES, fit_candidates
from dmc_widgets.priors.distribution import Distribution
from dmc_widgets.priors.mixture import Mirrored, Mixture
from dmc_widgets.priors.rescaling import PARAMETERS, check_scale, numeric_estimates


class DiffusionModel(Protocol):
    """What a review needs to know of a model."""

    @property
    def name(self) -> str: ...

    @property
    def parameters(self) -> list[str]: ...

    def table(self) -> pd.DataFrame: ...

    def mean_non_decision_time(self) -> Mapping[str, object]: ...


class Finding(NamedTuple):
    """What a review says of one parameter: the chosen candidate, and the number and range of the estimates."""

    candidate: str
    distribution: Distribution
    n: int
    smallest: float
    largest: float

    def prior(self, mixture: bool = False, bounds: bool = False, signed: bool = False) -> Distribution:
        whole = self.distribution
        chosen = whole.dominant if isinstance(whole, Mixture) and not mixture else whole
        if bounds:  # Mirroring a lower bound would cut a hole around 0.
            chosen = chosen.truncated(0 if signed else self.smallest, self.largest)
        return Mirrored(chosen) if signed else chosen


@dataclass(frozen=True, eq=False, repr=False)
class Review:
    """A finding for each parameter, and for a review that you ran, each one's table of `candidates`."""

    findings: Mapping[str, Finding]
    candidates: Mapping[str, pd.DataFrame] = field(default_factory=dict)

    @property
    def choices(self) -> dict[str, str]:
        """The name of each parameter's chosen candidate."""
        return {name: finding.candidate for name, finding in self.findings.items()}

    def table(self) -> pd.DataFrame:
        """As the paper's Table 1: the prior, which is a mixture's dominant part, and its `share` of that mixture."""
        rows = {
            name: {
                "candidate": one.candidate,
                "prior": one.prior(),
                "share": max(one.distribution.weights) if isinstance(one.distribution, Mixture) else 1.0,
                "n": one.n,
                "smallest": one.smallest,
                "largest": one.largest,
            }
            | (dict(self.candidates[name].loc[one.candidate][["aic", "weight"]]) if self.candidates else {})
            for name, one in self.findings.items()
        }
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("parameter")

    def priors(self, model: DiffusionModel, *, mixture: bool = False, bounds: bool = False) -> dict[str, Distribution]:
        """Priors for those of a DDM's free parameters that the review covers. For the options, see `tran2021`."""
        require_ddm(model, "These priors are")
        cells = model.table()
        priors: dict[str, Distribution] = {}
        for name, finding in self.findings.items():
            family = "t0" if name == "Ter" else name
            members = [one for one in model.parameters if one.partition(".")[0] == family]
            # A parameter that only feeds a derived one, as an intercept does, is not the quantity that was reviewed.
            acting = [one for one in members if (cells[family] == one).any()]
            if name == "Ter" and (unpaired := [one for one in acting if one not in model.mean_non_decision_time()]):
                warnings.warn(
                    f"No single st0 goes with {listing(unpaired)}, so it has no one Ter and keeps its default prior.",
                    skip_file_prefixes=(str(Path(__file__).parent),),
                )
                acting = [one for one in acting if one not in unpaired]
            own = {}
            for one in acting:
                signed = name == "v" and bool((cells["correct"][cells["v"] == one] == "").any())
                own[name + one.removeprefix(family)] = finding.prior(mixture, bounds, signed)
            # Under the family's name where possible, so that `prior | {"v": ...}` replaces it.
            alike = len(own) == len(members) and len(set(own.values())) == 1
            priors |= {name: next(iter(own.values()))} if alike else own
        return priors

    def __repr__(self) -> str:
        return self.table().to_string()

    def _repr_html_(self) -> str:
        return self.table().to_html(border=0)


def require_ddm(model: object, subject: str) -> None:
    if (name := getattr(model, "name", None)) != "DDM":
        raise ValueError(
            f"{subject} for the diffusion model, dmc.DDM(design), not for {name or repr(model)[:60]}: "
            "a parameter of the same name means something else in another model."
        )


def review(estimates: pd.DataFrame, choose: Mapping[str, str] | None = None, *, study: str | None = None) -> Review:
    """Fit the candidates to each parameter's estimates, and choose the one with the highest AIC weight.

    A parameter with fewer than 10 different estimates is left out.

    Args:
        estimates: In seconds, with noise 1, as from `rescale`: a column per parameter, or else the two columns
            `parameter` and `estimate`.
        choose: For any parameter, the candidate to take whatever its weight.
        study: A column that names the experiment. A value that repeats within one was constrained, and counts once.
    """
    choose, findings, candidates = dict(choose or {}), {}, {}
    if unknown := choose.keys() - PARAMETERS:
        raise ValueError(f"choose names {listing(unknown)}, but a review covers {listing(PARAMETERS)}.")
    for name, values in _by_parameter(estimates, study).items():
        if not is_enough(values):
            continue
        pooled = comparable(name, values)
        table = candidates[name] = fit_candidates(pooled, 1 if name in ("z", "sz") else math.inf)
        if (chosen := choose.get(name, table.index[0])) not in table.index:
            raise ValueError(f"{chosen!r} is not a candidate for {name}. Choose from {listing(table.index)}.")
        ends = float(pooled.min()), float(pooled.max())
        findings[name] = Finding(chosen, table["distribution"][chosen], len(values), *ends)
    if not findings:
        raise ValueError(f"A review needs at least {FEWEST_ESTIMATES} different estimates of some parameter.")
    return Review(findings, candidates)


def is_enough(values: Floats) -> bool:
    """Whether there are enough estimates to fit a distribution to."""
    return np.unique(np.abs(values[values != 0])).size >= FEWEST_ESTIMATES


def comparable(parameter: str, values: Floats) -> Floats:
    """Estimates without what depends on which response was called upper: the size of `v`, and `z` both ways round."""
    return np.abs(values) if parameter == "v" else np.concatenate([values, 1 - values]) if parameter == "z" else values


def standing(estimates: pd.DataFrame, values: Mapping[str, float]) -> pd.DataFrame:
    """Where your own values, named as `v`, `v.easy` or `Ter`, fall among a table of estimates.

    `below` is the share of the `n` estimates that are smaller, with ties counting half. `lower`, `median` and `upper`
    are their 2.5%, 50% and 97.5% points. `v` is compared by size, and `z` with the mirrored estimates.
    """
    published, rows = _by_parameter(estimates), {}
    for name, given in dict(values).items():
        if (parameter := name.partition(".")[0]) not in published:
            hint = " Ter is t0 + st0 / 2." if parameter == "t0" else suggestion(parameter, published)
            raise ValueError(f"There are no estimates of {name!r}, only of {listing(published)}.{hint}")
        if not math.isfinite(given):
            raise ValueError(f"{name} must be a finite number, not {given}.")
        check_scale(parameter, pd.Series([given]))
        pooled, value = comparable(parameter, published[parameter]), abs(given)
        below = (np.mean(pooled < value) + np.mean(pooled <= value)) / 2
        points = dict(zip(("lower", "median", "upper"), np.quantile(pooled, [0.025, 0.5, 0.975]), strict=True))
        rows[name] = {"value": value, "below": below, "n": len(published[parameter])} | points
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("parameter")


def nearest(estimates: pd.DataFrame, parameter: str, value: float, n: int = 3) -> pd.DataFrame:
    """The rows, of a table with `parameter` and `estimate`, that are closest to a value once both are comparable."""
    rows = estimates[estimates["parameter"] == parameter]
    distances = np.abs(comparable(parameter, rows["estimate"].to_numpy()) - abs(value)).reshape(-1, len(rows))
    return rows.iloc[np.argsort(distances.min(axis=0), kind="stable")[:n]]


def histogram(parameter: str, values: Floats, end: float) -> tuple[Floats, Floats]:
    """The bin edges from 0 to `end`, and the comparable estimates' density. Any beyond the end count in the total."""
    pooled = comparable(parameter, values)
    counts, edges = np.histogram(pooled, 60 if len(pooled) > 200 else 40, (0, end))
    return edges, counts / (max(len(pooled), 1) * edges[1])


def _by_parameter(table: pd.DataFrame, study: str | None = None) -> dict[str, Floats]:
    if isinstance(table, pd.DataFrame) and {"parameter", "estimate"} <= set(table):
        if unknown := set(table["parameter"]) - set(PARAMETERS):
            raise ValueError(f"A review covers {listing(PARAMETERS)}, but the table has {listing(unknown)}.")
        table = table.assign(**{name: table["estimate"].where(table["parameter"] == name) for name in PARAMETERS})
    numbers, found = numeric_estimates(table), {}
    if study is not None and study not in table:
        raise ValueError(f"The table has no column {study!r}.{suggestion(study, table)}")
    for name in numbers.columns:
        check_scale(name, numbers[name])
        repeated = table.duplicated([study, name]) if study else np.zeros(len(table), dtype=bool)
        if len(kept := numbers[name][~repeated].dropna()):
            found[name] = kept.to_numpy()
    return found
