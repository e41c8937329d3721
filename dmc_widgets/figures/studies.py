"""Figures of recovery studies, model recovery and calibration."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from dmc_widgets.data.labels import listing
from dmc_widgets.figures import palette
from dmc_widgets.figures.sheet import INK, SMALL, Names, Sheet, plain, width_of
from dmc_widgets.results.criteria import NAMES
from dmc_widgets.results.draws import evenly_spaced
from dmc_widgets.studies.calibration import Calibration
from dmc_widgets.studies.model_recovery import ModelRecovery
from dmc_widgets.studies.recovery import RecoveryStudy

_MOST_INTERVALS = 400  # In a panel. More would only merge.


def recovery(study: RecoveryStudy, parameters: Names = None) -> Sheet:
    """Each replication's median and 95% interval: against the true value where that varies, and otherwise in order."""
    _check(study, RecoveryStudy, "dmc.recover")
    names, summary = _chosen(study.names, parameters), study.summary()
    table = study.table().dropna(subset="median")
    coverage = summary["coverage"].map("coverage {:.0%}".format).mask(summary["coverage"].isna(), "no true value")
    key = {
        "holds the truth": Line2D([], [], color=palette.POSTERIOR),
        "misses it": Line2D([], [], color=palette.ERROR),
        "true": Line2D([], [], color=palette.TRUE),
    }
    if study.counts["not converged"]:
        key["not converged"] = Line2D([], [], color=INK, marker="x", linestyle="")
    varies = summary["correlation"].notna()[names]
    across = ["true value"] * bool(varies.any()) + ["replications, in order of their medians"] * (not varies.all())
    titles = [f"{name}\n{coverage[name]}" for name in names]
    sheet = Sheet(titles, ", or ".join(across), "median and 95% interval", key=key, caution=study.caution)
    for axes, name in zip(sheet.axes, names, strict=True):
        _intervals(axes, table[table["parameter"] == name].sort_values("median"), varies[name])
    return sheet


def _intervals(axes: Axes, rows: pd.DataFrame, against_truth: bool) -> None:
    rows = rows.assign(x=rows["true"] if against_truth else np.arange(len(rows)) + 1)
    rows = rows.iloc[evenly_spaced(len(rows), _MOST_INTERVALS)]
    colours = rows["covered"].map({True: palette.POSTERIOR, False: palette.ERROR}).fillna(palette.NEUTRAL)
    axes.vlines(rows["x"], rows["lower"], rows["upper"], colors=list(colours), linewidth=0.6, alpha=0.7)
    for status, marker, size in ("converged", ".", 2), ("not converged", "x", 4):
        own = rows[rows["status"] == status]
        axes.plot(own["x"], own["median"], marker, color=INK, markersize=size)
    in_order = rows.sort_values("x")
    axes.plot(in_order["x"], in_order["true"], color=palette.TRUE, linewidth=1.2)


def ranks(study: Calibration, parameters: Names = None, bins: int = 10) -> Sheet:
    """The ranks of the true values. Flat is right, a U means intervals too narrow, and a slope means bias."""
    _check(study, Calibration, "dmc.calibrate")
    counts, p = study.histogram(bins), study.p_values
    names, (low, high) = _chosen(list(counts.columns), parameters), study.expected_counts(bins)
    sheet = Sheet(
        [f"{name}\np = {p[name]:.2g}" for name in names],
        "share of posterior draws below the true value",
        "replications",
        share=(True, True),
        key={"99% range if calibrated": Patch(color=palette.NEUTRAL, alpha=0.3, linewidth=0)},
        caution=study.caution,
    )
    for axes, name in zip(sheet.axes, names, strict=True):
        colours = np.where(counts[name].between(low, high), palette.POSTERIOR, palette.ERROR).tolist()
        axes.bar(counts.index, counts[name], 0.9 / bins, color=colours)
        axes.axhspan(low, high, color=palette.NEUTRAL, alpha=0.3, linewidth=0)
        axes.set_xlim(0, 1)
    return sheet


def confusion(study: ModelRecovery) -> Sheet:
    """For each criterion, the share of each model's data sets in which each model was chosen."""
    _check(study, ModelRecovery, "dmc.recover_models")
    rows, columns = ([plain(name, 20) for name in names] for names in (study.generating, study.candidates))
    sheet = Sheet(
        NAMES,
        "chosen",
        "data from",
        panel=(max(0.7, width_of(columns)) * len(columns), 0.45 * len(rows)),
        share=(True, True),
        columns=2,
        left=width_of(rows),
        caution=study.caution,
    )
    shades = LinearSegmentedColormap.from_list("share", ["white", palette.POSTERIOR])
    for axes, criterion in zip(sheet.axes, NAMES, strict=True):
        shares = study.confusion(criterion).to_numpy()
        axes.imshow(shares, cmap=shades, vmin=0, vmax=1, aspect="auto")
        for (row, column), share in np.ndenumerate(shares):
            axes.text(column, row, f"{share:.0%}", size=SMALL, color=INK, ha="center", va="center")
    sheet.axes[0].set_xticks(range(len(columns)), columns)
    sheet.axes[0].set_yticks(range(len(rows)), rows)
    return sheet


def _check(study: RecoveryStudy | ModelRecovery, kind: type, source: str) -> None:
    if not isinstance(study, kind):
        raise TypeError(f"This figure is of what {source} returns, not of a {type(study).__name__}.")
    if not any(np.isfinite(one.values).any() for one in study.ended):
        raise ValueError(f"There are no results to draw. {study.verdict}")


def _chosen(known: list[str], parameters: Names) -> list[str]:
    """The quantities that some names, or the names of their families, stand for; by default, all."""
    names = []
    for wanted in [parameters] if isinstance(parameters, str) else parameters or known:
        if not (found := [name for name in known if wanted in (name, name.partition(".")[0])]):
            raise ValueError(f"This study has no {wanted!r}. Choose from {listing(known, 30)}.")
        names += found
    return list(dict.fromkeys(names))
