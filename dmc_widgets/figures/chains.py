"""Figures of how the sampler moved."""

from collections.abc import Iterable

import numpy as np
from matplotlib.collections import LineCollection

from dmc_widgets.figures import palette
from dmc_widgets.figures.sheet import SMALL, Names, Sheet, chosen, with_unit
from dmc_widgets.results.draws import THINNING_STEPS, evenly_spaced
from dmc_widgets.results.posterior import Posterior

_SHOWN_DRAWS = 250


def traces(fit: Posterior, parameters: Names = None) -> Sheet:
    """Each chain's kept draws in order, with R-hat and ESS. Converged chains overlap in a flat, hairy band."""
    names, shown = chosen(fit, parameters), evenly_spaced(fit.values.shape[1], _SHOWN_DRAWS)
    places, (rhat, ess) = [fit.sampled.names.index(name) for name in names], fit.sampled.diagnostics
    titles = [
        f"{with_unit(fit, name)}\n"
        + (f"R-hat {rhat[j]:.3f}, ESS {ess[j]:,.0f}" if np.isfinite(ess[j]) else "too little movement")
        for name, j in zip(names, places, strict=True)
    ]
    sheet = Sheet(titles, "draw", share=(True, False), caution=fit.caution)
    for axes, j in zip(sheet.axes, places, strict=True):
        lines = [np.column_stack([shown, chain]) for chain in fit.sampled.values[:, shown, j]]
        axes.add_collection(LineCollection(lines, colors=palette.SERIES, linewidths=0.4, alpha=0.7))
        axes.autoscale_view()
        axes.set_xlim(0, shown[-1])
        if j in fit.sampled.diagnostics.failing(fit.target_ess):
            axes.title.set_color(palette.ERROR)
    return sheet


def autocorrelation(fit: Posterior, parameters: Names = None, lags: int = 50) -> Sheet:
    """How alike the draws of one chain are, against how far apart."""
    names = chosen(fit, parameters)
    table = fit.autocorrelation(lags)
    sheet = Sheet(names, "lag (draws)", "autocorrelation", share=(True, True), caution=fit.caution)
    for axes, name in zip(sheet.axes, names, strict=True):
        axes.stairs(table[name], np.arange(len(table) + 1) - 0.5, fill=True, color=palette.POSTERIOR)
        axes.axhline(0, color=palette.NEUTRAL, linewidth=0.6)
    sheet.axes[0].set(xlim=(-0.5, len(table) - 0.5), ylim=(np.fmin(table[names].to_numpy().min(), 0) - 0.05, 1.02))
    sheet.axes[0].set_yticks([0, 0.5, 1])
    return sheet


def thinning(fit: Posterior, steps: Iterable[int] = THINNING_STEPS) -> Sheet:
    """What thinning costs in effective draws, and what it removes of the autocorrelation, for the worst parameter."""
    chosen(fit, None)
    table = fit.thinning(steps).sort_index()
    sheet = Sheet(["Draws", "Autocorrelation between neighbours"], "keeping one draw in", caution=fit.caution)
    size, likeness = sheet.axes
    size.plot(table["draws"], "s--", color=palette.NEUTRAL, markersize=3, linewidth=1, label="kept")
    size.plot(table["ess"], "o-", color=palette.POSTERIOR, markersize=3, linewidth=1.2, label="effective")
    size.set_yscale("log")
    size.tick_params(which="minor", labelsize=SMALL - 1, length=1.5)
    size.legend(fontsize=SMALL, frameon=False)
    likeness.plot(table["autocorrelation"], "o-", color=palette.POSTERIOR, markersize=3, linewidth=1.2)
    likeness.set_ylim(np.fmin(table["autocorrelation"].min() - 0.03, 0), 1)
    for axes in sheet.axes:
        axes.set_xscale("log")
        axes.set_xticks(table.index, [str(step) for step in table.index])
        axes.set_xticks([], minor=True)
    return sheet
