"""Figures of the parameters: their posteriors, how they trade off, their likelihood, and contrasts between them."""

import itertools
import math
from collections.abc import Callable

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from dmc_widgets.figures import palette
from dmc_widgets.figures.sheet import (
    INK,
    LINE,
    PAGE_WIDTH,
    SMALL,
    Names,
    Sheet,
    Style,
    chosen,
    plain,
    width_of,
    with_unit,
)
from dmc_widgets.numerics.arrays import Floats
from dmc_widgets.numerics.density_curve import smooth
from dmc_widgets.numerics.threads import serial_blas
from dmc_widgets.priors import Distribution
from dmc_widgets.results.contrasts import Contrast
from dmc_widgets.results.draws import INTERVAL, evenly_spaced
from dmc_widgets.results.fit import Fit
from dmc_widgets.results.group_fit import GroupFit
from dmc_widgets.results.people import PersonFit
from dmc_widgets.results.posterior import Posterior
from dmc_widgets.results.profiles import Ranges

MOST_PAIRED = 20

_SHOWN = (0.001, 0.999)  # The quantiles between which draws are drawn.
_PAIRED_DRAWS = 800
_STRONG_CORRELATION = 0.8
_POSTERIOR: Style = frozendict(color=palette.POSTERIOR, alpha=0.45, linewidth=0)
_SLANTED: Style = frozendict(rotation=-45, ha="right", rotation_mode="anchor")
_TRUE: Style = frozendict(color=palette.TRUE, linestyle=":", linewidth=1.4)
_PRIOR: Style = frozendict(color=palette.PRIOR, linestyle="--", linewidth=1.2)


def _posterior_key() -> dict[str, Artist]:
    interval = Line2D([], [], color=INK, marker="o", markersize=3, linewidth=1.5)
    return {"posterior": Patch(**_POSTERIOR), "median and 95% interval": interval}


def _draw_posterior(axes: Axes, draws: Floats, ess: float) -> None:
    lower, median, upper = np.quantile(draws, [INTERVAL[0], 0.5, INTERVAL[1]])
    # Ending the curve at the extreme draws keeps it within any bound, a joint one included.
    with serial_blas():
        grid, heights = smooth(draws, draws.min(), draws.max(), ess) if ess > 0 else (np.full(2, median), np.ones(2))
    axes.fill_between(grid, heights, **_POSTERIOR)
    below = -0.07 * heights.max()
    axes.plot([lower, median, upper], [below] * 3, color=INK, linewidth=1.5, marker="o", markersize=3, markevery=[1])
    axes.set(ylim=(2 * below, 1.08 * heights.max()), yticks=[])
    axes.spines["left"].set_visible(False)


def _stated(fit: Posterior) -> tuple[list[tuple[str, Distribution | None]], Callable[[Floats], Floats]]:
    """The name and prior of each quantity that a prior is on, and how to get those from the parameters."""
    if isinstance(fit, GroupFit):
        return [(name, one.prior if one.parameter else None) for name, one in fit.hierarchy.hypers.items()], np.asarray
    if isinstance(fit, Fit) and not isinstance(fit, PersonFit):
        return list(fit.prior.items()), fit.prior.stated
    return [(name, None) for name in fit.sampled.names], np.asarray


def posteriors(fit: Posterior, parameters: Names = None) -> Sheet:
    """Each parameter's posterior under its prior, and its true value if known. A prior on `Ter` shows `Ter`."""
    names = chosen(fit, parameters)
    fit.warn_unless_converged()
    sampled, (priors, stated) = fit.sampled, _stated(fit)
    places = [sampled.names.index(name) for name in names]
    titles = [with_unit(fit, name).replace(name, priors[j][0], 1) for name, j in zip(names, places, strict=True)]
    key = _posterior_key() | ({"prior": Line2D([], [], **_PRIOR)} if any(priors[j][1] for j in places) else {})
    if truth := fit.true_values or {}:
        key["true value"] = Line2D([], [], **_TRUE)
    sheet = Sheet(titles, y_label="density", left=0.05, key=key, caution=fit.caution)
    draws, truths = stated(sampled.values), stated(np.array([truth.get(name, np.nan) for name in sampled.names]))
    for axes, j in zip(sheet.axes, places, strict=True):
        _draw_posterior(axes, draws[..., j].ravel(), sampled.diagnostics.ess[j])
        if np.isfinite(truths[j]):
            axes.axvline(truths[j], **_TRUE)
        grid = np.linspace(*axes.set_xlim(axes.get_xlim()), 150)
        if prior := priors[j][1]:
            axes.plot(grid, prior.pdf(grid), **_PRIOR)
    return sheet


def contrasts(*quantities: Contrast) -> Sheet:
    """The posterior of each of some results of `fit.contrast`, with its interval and the share of it above 0."""
    if not quantities or not all(isinstance(one, Contrast) for one in quantities):
        raise TypeError("Give one or more contrasts, as in figures.contrasts(fit.contrast('v.easy', 'v.hard')).")
    titles = [f"{one.draws.name}\n{one.statement.replace('; ', '\n')}" for one in quantities]
    caution = max(one.caution for one in quantities)
    layout: Style = {"panel": (3.0, 1.6), "columns": min(len(titles), 2), "left": 0.05}
    sheet = Sheet(titles, y_label="density", key=_posterior_key(), caution=caution, **layout)
    for axes, one in zip(sheet.axes, quantities, strict=True):
        _draw_posterior(axes, one.draws.to_numpy(), one.summary()["ess"].item())
        if abs(one.median) < 3 * (one.upper - one.lower):  # Any farther, and showing 0 would squash the posterior.
            axes.axvline(0, color=palette.NEUTRAL, linewidth=0.8)
    return sheet


def profiles(fit: Fit, parameters: Names = None, ranges: Ranges | None = None) -> Sheet:
    """The log-likelihood as each parameter moves and the others stay at the best-fitting draw."""
    if isinstance(fit, GroupFit):
        raise TypeError("A likelihood is one person's. Choose someone, as in figures.profiles(fit.people[subject]).")
    names, table = chosen(fit, parameters), fit.profiles(ranges)
    names, truth = [name for name in names if name in table.index], fit.true_values
    key: dict[str, Artist] = {"best-fitting draw": Line2D([], [], color=INK, marker="o", markersize=3, linewidth=0)}
    if truth:
        key["true value"] = Line2D([], [], **_TRUE)
    titles = [with_unit(fit, name) for name in names]
    sheet = Sheet(titles, y_label="change in log-likelihood", key=key, caution=fit.caution)
    for axes, name in zip(sheet.axes, names, strict=True):
        values, logs, held = (table.loc[[name], column].to_numpy() for column in ("value", "log_likelihood", "held"))
        axes.plot(values, logs - logs[held], color=palette.POSTERIOR, linewidth=1.3)
        axes.plot(values[held], [0], "o", color=INK, markersize=3)
        if truth:
            axes.axvline(truth[name], **_TRUE)
    return sheet


def _span(low: float, high: float) -> str:
    """A range, to the second digit of its width."""
    decimals = max(1 - math.floor(math.log10(high - low or 1)), 0)
    return f"{low:z.{decimals}f} to {high:z.{decimals}f}".replace("-", "−")


def pairs(fit: Posterior, parameters: Names = None) -> Sheet:
    """Each pair of parameters' draws below the diagonal and their correlation above it, with strong ones in bold."""
    names = chosen(fit, parameters)
    if (count := len(names)) > MOST_PAIRED:
        raise ValueError(f"Pairs of {count} parameters are too small to read. Choose {MOST_PAIRED} with parameters=.")
    correlations = fit.correlations().loc[names, names].to_numpy()
    draws = fit.sampled.values[..., [fit.sampled.names.index(name) for name in names]].reshape(-1, count)
    first, last = np.quantile(draws, _SHOWN, axis=0)
    # All of the panels are unit squares on one pair of axes. Hundreds of real axes would take many seconds.
    placed = 0.06 + 0.88 * (draws - first) / np.where(last > first, last - first, 1)
    points = placed[evenly_spaced(len(placed), _PAIRED_DRAWS)]
    points = np.where(np.abs(points - 0.5) < 0.5, points, np.nan)

    labels = [
        f"{plain(with_unit(fit, name), 26)}\n{_span(low, high)}"
        for name, low, high in zip(names, first, last, strict=True)
    ]
    room = width_of(labels)
    side = min(1.3 * count, PAGE_WIDTH - room - 0.25)
    heads = [plain(name, 26) for name in names]
    slanted = width_of(heads) > side / count
    blank_lines = "\n" * (1 + slanted * int(0.75 * width_of(heads) / LINE))  # A title that makes room for those.
    sheet = Sheet([blank_lines], panel=(side, side), left=room, caution=fit.caution)
    axes, size = sheet.axes[0], min(SMALL + 1, 22 * side / count)
    clouds = [np.empty((0, 2))]
    for column, row in itertools.combinations(range(count), 2):
        clouds.append(np.column_stack([column + points[:, column], row + 1 - points[:, row]]))
        r = correlations[row, column]
        weight = "bold" if abs(r) >= _STRONG_CORRELATION else "normal"
        text = "" if np.isnan(r) else f"{r:.3f}" if abs(r) > 0.99 else f"{r:z.2f}"
        axes.text(row + 0.5, column + 0.5, text.replace("-", "−"), size=size, weight=weight, ha="center", va="center")
    dots: Style = {"marker": "o", "markersize": 0.6 + side / count, "markeredgewidth": 0, "linewidth": 0, "alpha": 0.35}
    axes.plot(*np.concatenate(clouds).T, color=palette.POSTERIOR, rasterized=True, **dots)
    for j in range(count):
        heights, edges = np.histogram(placed[:, j], 24, (0.06, 0.94))
        axes.stairs(j + 1 - 0.85 * heights / heights.max(), j + edges, baseline=j + 1, fill=True, **_POSTERIOR)
    rules = [line for k in range(count + 1) for line in ([(k, 0), (k, count)], [(0, k), (count, k)])]
    axes.add_collection(LineCollection(rules, colors=palette.NEUTRAL, linewidths=0.4, clip_on=False))
    axes.set(xlim=(0, count), ylim=(count, 0))
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0, labelbottom=False, labeltop=True, labelsize=min(SMALL - 1, size))
    middles = np.arange(count) + 0.5
    axes.set_yticks(middles, labels)
    axes.set_xticks(middles, heads, **(_SLANTED if slanted else {}))
    return sheet
