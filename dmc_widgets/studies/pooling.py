"""One group's data analysed three ways: everyone apart, in a hierarchy, and as if they were one person."""

import math
import warnings
from dataclasses import dataclass
from functools import cached_property
from threading import Event

import numpy as np
import pandas as pd
lazy import scipy.special

from dmc_widgets.data.labels import listing
from dmc_widgets.data.people import describe_people, split_people
from dmc_widgets.fitting.each import SeparateFits, sample_each
from dmc_widgets.fitting.groups import sample_group
from dmc_widgets.fitting.progress import Report
from dmc_widgets.fitting.single import sample
from dmc_widgets.models import truth
from dmc_widgets.models.group_simulation import simulate_group
from dmc_widgets.models.hierarchy import Hierarchy
from dmc_widgets.models.model import Model
from dmc_widgets.models.predictions import Observed, Predictor, binned
from dmc_widgets.numerics.arrays import Floats
from dmc_widgets.priors.distribution import Distribution, to_scale
from dmc_widgets.results.draws import INTERVAL, check_count, evenly_spaced
from dmc_widgets.results.fit import ConvergenceWarning, Fit
from dmc_widgets.results.group_fit import GroupFit
from dmc_widgets.sampling.automatic import Progress

KINDS = ("none", "partial", "complete")
_TYPICAL_SD = 0.06  # As a share of the range of a parameter's slider.
_CURVE_DRAWS, _PREDICTING_DRAWS, _PREDICTED_TIMES = 200, 30, 80


@dataclass(frozen=True, eq=False)
class Pooling:
    """The three analyses. Estimates are of the quantities that the population is over: `Ter`, if its prior is on that.

    Attributes:
        group: Partial pooling: the hierarchical fit.
        separate: No pooling: each subject's own fit.
        together: Complete pooling: one fit of all the trials.
    """

    group: GroupFit
    separate: SeparateFits
    together: Fit

    @property
    def parameters(self) -> list[str]:
        """Those in which people differ."""
        return varying_parameters(self.group.hierarchy)

    @property
    def caution(self) -> str:
        """Which fits have not converged; empty if all have."""
        apart = [subject for subject, fit in self.separate.items() if not fit.converged]
        failed = [
            *([f"no pooling for {listing(apart)}"] if apart else []),
            *([] if self.group.converged else ["partial pooling"]),
            *([] if self.together.converged else ["complete pooling"]),
        ]
        return f"Not converged: {'; '.join(failed)}. Do not rely on those estimates." if failed else ""

    @cached_property
    def estimates(self) -> pd.DataFrame:
        """By parameter and subject, each kind's median, with `_lower`, `_upper` (95%) and `_converged`; any `true`."""
        group, prior = self.group, self.group.hierarchy.prior
        subjects, separate = group.hierarchy.subjects, [self.separate[one] for one in group.hierarchy.subjects]

        def quantiles(draws: Floats) -> Floats:
            return np.quantile(prior.stated(draws), [0.5, *INTERVAL], axis=(0, 1))

        found = {
            "none": np.stack([quantiles(fit.values) for fit in separate], axis=1),
            "partial": quantiles(group.values),
            "complete": np.repeat(quantiles(self.together.values)[:, None], len(subjects), axis=1),
        }
        converged = [fit.converged for fit in separate], [group.converged], [self.together.converged]
        table = pd.DataFrame(index=pd.MultiIndex.from_product([list(prior), subjects], names=["parameter", "subject"]))
        true = truth.of_group(group.data)[1]
        if set(true.columns) == set(group.model.parameters) and set(subjects) <= set(true.index):
            table["true"] = prior.stated(true.loc[subjects, group.model.parameters].to_numpy()).T.ravel()
        for kind, flags in zip(KINDS, converged, strict=True):
            for ending, values in zip(("", "_lower", "_upper"), found[kind], strict=True):
                table[kind + ending] = values.T.ravel()
            table[f"{kind}_converged"] = np.resize(flags, len(table))
        return table.loc[self.parameters]

    def errors(self) -> pd.DataFrame:
        """For each parameter and kind of pooling, the root mean squared error of people's medians."""
        if "true" not in self.estimates:
            raise ValueError("These data were not simulated from this model, so there is no truth to compare with.")
        misses = self.estimates[list(KINDS)].sub(self.estimates["true"], axis=0)
        return (misses**2).groupby("parameter", sort=False).mean() ** 0.5

    def spreads(self) -> pd.DataFrame:
        """For each parameter and kind of pooling, the SD of people's medians."""
        return self.estimates[list(KINDS)].groupby("parameter", sort=False).std().assign(complete=0.0)

    def most_shrunk(self, parameter: str) -> str:
        """The subject whose estimate the hierarchy moves furthest."""
        moves = self.estimates["partial"] - self.estimates["none"]
        return str(moves[parameter].abs().idxmax())

    def population_curve(self, parameter: str, low: float, high: float, points: int = 200) -> pd.DataFrame:
        """The density of a new person's value, averaged over the posterior (`estimated`), and the `true` one if known.

        Between-participant groups are mixed in proportion to their sizes.
        """
        hierarchy, edges = self.group.hierarchy, np.linspace(low, high, points + 1)
        draws = self.group.population_values.reshape(-1, len(hierarchy.hypers))
        populations = {"estimated": draws[evenly_spaced(len(draws), _CURVE_DRAWS)]}
        true = self.group.true_values or {}
        if all(name in true for name, one in hierarchy.hypers.items() if one.parameter == parameter):
            populations["true"] = np.array([[true.get(name, math.nan) for name in hierarchy.hypers]])
        curves = {name: _mean_density(hierarchy, parameter, values, edges) for name, values in populations.items()}
        return pd.DataFrame(curves, pd.Index((edges[1:] + edges[:-1]) / 2, name=parameter))

    def person(self, subject: str) -> pd.DataFrame:
        """By outcome and time, a person's `observed` defective CDF, and its posterior mean under each kind of pooling.

        Conditions are pooled. Of a stop-signal task it has the go trials.
        """
        model, subjects = self.group.model, self.group.hierarchy.subjects
        if subject not in subjects:
            raise ValueError(f"There is no subject {subject!r}. The subjects are {listing(subjects)}.")
        data = self.separate[subject].data
        data = data[data["SSD"].isna()] if "SSD" in model.numeric_columns else data
        rts = data["RT"].dropna().to_numpy(dtype=float)
        end = 1.15 * np.quantile(rts, 0.99, method="higher") if rts.size else 1.0
        # A time just before each RT, as well as at it, makes the observed steps upright.
        times = np.unique([*np.linspace(0, end, _PREDICTED_TIMES), *(np.r_[rts - 1e-6, rts] if rts.size < 200 else [])])
        observed, predictor = Observed(model.design, data, ()), Predictor(model, (), trials=binned(model.design, data))
        columns = {"observed": observed.cdf(times).ravel()}
        own = self.group.values[:, :, subjects.index(subject)].reshape(-1, len(model.parameters))
        draws = self.separate[subject].flat_values, own, self.together.flat_values
        for kind, values in zip(KINDS, draws, strict=True):
            chosen = values[evenly_spaced(len(values), _PREDICTING_DRAWS)]
            columns[kind] = np.mean([predictor(theta).cdf(times).ravel() for theta in chosen], axis=0)
        index = pd.MultiIndex.from_product([observed.grouping.outcomes, times], names=["outcome", "time"])
        return pd.DataFrame(columns, index)


def varying_parameters(hierarchy: Hierarchy) -> list[str]:
    return list(dict.fromkeys(one.parameter for one in hierarchy.hypers.values() if one.kind == "scale"))


def typical_sds(model: Model) -> dict[str, float]:
    """How much simulated people differ in each parameter, at a spread of 1."""
    return {name: float(f"{_TYPICAL_SD * np.ptp(one.slider):.2g}") for name, one in model.descriptions.items()}


def simulate_study(
    model: Model, people: int, trials: int, spread: float = 1.0, seed: int | None = None
) -> pd.DataFrame:
    """People around the model's defaults, with SDs of `spread` times `typical_sds`, and `trials` each over all cells.

    One seed gives the same people whatever the number of trials.
    """
    check_count("trials", trials, 1)
    if not 0 < spread < math.inf:
        raise ValueError(f"spread must be above 0, so that people differ, not {spread!r}.")
    cells = [model.design.key(cell) for cell in model.design.cells]
    counts = {cell: (trials + place) // len(cells) for place, cell in enumerate(cells)}
    scale = {name: spread * sd for name, sd in typical_sds(model).items()}
    return simulate_group(model, model.defaults, scale, people, counts, seed)  # type: ignore[arg-type]


def compare_pooling(group: GroupFit) -> Pooling:
    """Fit a hierarchical fit's data with no pooling and with complete pooling too, under its locations' priors."""
    result = pool(group)
    if result is None:
        raise KeyboardInterrupt  # The fits caught it, but a part of them makes no comparison.
    if result.caution:
        warnings.warn(result.caution, ConvergenceWarning, stacklevel=2)
    return result


def pool(group: GroupFit, progress: Report = False, stop: Event | None = None) -> Pooling | None:
    """`compare_pooling` for callers that report on convergence themselves. It gives None if it is stopped."""
    group.check_has_draws()
    model, prior, seed, stop = group.model, _prior_of_one(group.hierarchy), group.seed or 0, stop or Event()

    def report(so_far: SeparateFits) -> None:
        if callable(progress):
            progress(Progress("fitting people apart, and as one", len(so_far) / (len(so_far.subjects) + 1)))

    separate = sample_each(model, group.data, prior, seed, progress=report, stop=stop)
    if separate.failures and not stop.is_set():
        raise ValueError(f"Not everyone could be fitted on their own. {separate.verdict}")
    if len(separate) < len(separate.subjects):
        return None
    together = sample(model, group.data.drop(columns="subject"), prior, seed, stop=stop)
    return None if together.ending == "interrupted" else Pooling(group, separate, together)


def fit_simulated(model: Model, data: pd.DataFrame, seed: int, progress: Report, stop: Event) -> GroupFit:
    """`fit_hierarchical`, without judging whether the data are plausible."""
    hierarchy = Hierarchy(model, describe_people(split_people(data), []))
    return sample_group(hierarchy, data, seed, progress=progress, stop=stop)


def _prior_of_one(hierarchy: Hierarchy) -> dict[str, Distribution]:
    """Someone on their own has the prior that the hierarchy has for the population's location."""
    return {one.parameter: one.prior for one in hierarchy.hypers.values() if one.kind in ("location", "shared")}


def _mean_density(hierarchy: Hierarchy, parameter: str, populations: Floats, edges: Floats) -> Floats:
    """Between each pair of edges, averaged over rows of the population's values and over people."""
    if parameter not in (varying := varying_parameters(hierarchy)):
        raise ValueError(f"People differ in {listing(varying, 30)}, and not in {parameter!r}.")
    table, j = hierarchy.table, list(hierarchy.prior).index(parameter)
    scale, bounds = hierarchy.prior.scales[j], np.array([table.lower[j], table.upper[j]])
    places, sizes = np.unique([table.locations[:, j], table.scales[:, j]], axis=1, return_counts=True)
    means, sds = to_scale(populations[:, places[0], None], scale), populations[:, places[1], None]
    shares, mass = (
        np.diff(scipy.special.ndtr((ends - means) / sds)) for ends in (to_scale(edges, scale).clip(*bounds), bounds)
    )
    return np.average((shares / mass).mean(axis=0), axis=0, weights=sizes) / np.diff(edges)
