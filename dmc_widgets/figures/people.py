"""A figure of how people differ."""

from collections.abc import Mapping

import numpy as np
from matplotlib.artist import Artist
from matplotlib.lines import Line2D

from dmc_widgets.figures import palette
from dmc_widgets.figures.sheet import INK, Names, Sheet, chosen, with_unit
from dmc_widgets.results.fit import Fit
from dmc_widgets.results.group_fit import GroupFit
from dmc_widgets.results.people import as_people


def individuals(fits: GroupFit | Mapping[str, Fit], parameters: Names = None) -> Sheet:
    """Each person's median and 95% interval, lowest first. Steps or stragglers speak against one normal population."""
    people = as_people(fits)
    people.check_usable()
    first, table = next(iter(people.values())), people.summary()
    names = chosen(first, parameters)
    estimate = Line2D([], [], color=palette.POSTERIOR, marker="o", markersize=2.5, markerfacecolor=INK, linewidth=1)
    key: dict[str, Artist] = {"median and 95% interval": estimate}
    if "true" in table:
        key["true value"] = Line2D([], [], color=palette.TRUE, marker="x", markersize=3, linewidth=0)
    titles = [with_unit(first, name) for name in names]
    sheet = Sheet(titles, "people, in order of their estimates", key=key, caution=people.caution)
    for axes, name in zip(sheet.axes, names, strict=True):
        rows, ranks = table[table.index.get_level_values(1) == name].sort_values("median"), np.arange(len(people))
        axes.vlines(ranks, rows["lower"], rows["upper"], color=palette.POSTERIOR, linewidth=1)
        axes.plot(ranks, rows["median"], "o", color=INK, markersize=2.5, markeredgewidth=0)
        if "true" in rows:
            axes.plot(ranks, rows["true"], "x", color=palette.TRUE, markersize=3)
        axes.set_xticks([])
    return sheet
