"""The two tables of `ModelComparison`, as HTML."""

from collections.abc import Mapping
from html import escape

import pandas as pd

from dmc_widgets.results.criteria import NAMES
from dmc_widgets.results.predictive import condition_label

type Row = tuple[object, ...]
"""The levels of a condition, then an outcome."""

_STATISTICS = frozendict({"proportion": "share", "RT 10%": "10%", "RT 50%": "50%", "RT 90%": "90%"})


def criteria_html(table: pd.DataFrame, colours: Mapping[str, str]) -> str:
    """Each criterion, over its difference from the best and its weight."""
    rows = []
    for name, row in table.to_dict("index").items():
        flag = f'<small class="dmc-flag">⚠ {escape(row["warning"])}</small>' if row["warning"] else ""
        cells = [f'<th scope="row">{escape(str(name))}{flag}</th>']
        for criterion in NAMES:
            behind, weight = row[criterion] - table[criterion].min(), row[f"{criterion}_weight"]
            error = row.get(f"{criterion}_difference_se")
            gap = "best" if behind == 0 else f"+{behind:.1f}" + (f" ± {error:.1f}" if error else "")
            fill = f"linear-gradient(90deg, {colours[str(name)]} {weight:.0%}, var(--jp-layout-color2) 0)"
            cells.append(
                f'<td class="{"" if behind else "dmc-best"}">{_minus(f"{row[criterion]:.1f}")}<small>{gap}</small>'
                f'<small><i style="background: {fill}"></i>{weight:.2f}</small></td>'
            )
        rows.append(f"<tr>{''.join(cells)}<td>{row['p_LOO']:.1f}</td></tr>")
    heads = "".join(f'<th scope="col">{name}</th>' for name in ("model", *NAMES, "effective<br>parameters"))
    return _table("dmc-criteria", f"<tr>{heads}</tr>", rows)


def misfits_html(misfits: Mapping[str, pd.DataFrame], rows: list[Row], shown: Row | None) -> str:
    """Predicted minus observed, with a row per condition and outcome and a group of columns per model."""
    names = next(iter(misfits.values())).index.names
    models = "".join(
        f'<th colspan="4" class="dmc-first">{escape(name)}<br>'
        f'<span class="dmc-note">{table["misfit"].sum()} of {len(table)} misfit</span></th>'
        for name, table in misfits.items()
    )
    classes = ["dmc-first", "", "", ""]
    statistics = "".join(f'<th class="{c}">{text}</th>' for c, text in zip(classes, _STATISTICS.values(), strict=True))
    factors = "".join(f'<th style="text-align: left">{escape(_heading(name))}</th>' for name in names[:-1])
    head = f'<tr><td colspan="{len(names) - 1}"></td>{models}</tr><tr>{factors}{statistics * len(misfits)}</tr>'
    entries, lines = [table.to_dict("index") for table in misfits.values()], []
    for row in rows:
        cells = [f'<th scope="row">{escape(str(level))}</th>' for level in row]
        for own in entries:
            cells += [
                _cell(own.get((*row, statistic)), statistic, edge)
                for statistic, edge in zip(_STATISTICS, classes, strict=True)
            ]
        lines.append(f'<tr class="{"dmc-shown" * (row == shown)}">{"".join(cells)}</tr>')
    return _table("dmc-misfits", head, lines)


def row_label(misfits: pd.DataFrame, row: Row) -> str:
    return f"{condition_label(misfits.index.names[:-2], row[:-1])}: {row[-1]}"


def _heading(level: object) -> str:
    return "trial" if level == "SSD" else str(level)


def _cell(entry: Mapping[object, float] | None, statistic: str, edge: str) -> str:
    if entry is None:
        return f'<td class="{edge}"></td>'
    classes = f"{edge} dmc-misfit" if entry["misfit"] else edge
    if pd.isna(entry["excess"]):
        return f'<td class="{classes}" title="The model hardly ever gives this outcome">none</td>'
    scale, unit = (100, "%") if statistic == "proportion" else (1000, " ms")
    observed, predicted, lower, upper = (scale * entry[key] for key in ("observed", "predicted", "lower", "upper"))
    detail = f"data {observed:.0f}{unit}, model {predicted:.0f}{unit} ({lower:.0f} to {upper:.0f})"
    excess = round(scale * entry["excess"])
    return f'<td class="{classes}" title="{detail}">{_minus(f"{excess:+d}") if excess else 0}</td>'


def _minus(number: str) -> str:
    return number.replace("-", "−")


def _table(kind: str, head: str, rows: list[str]) -> str:
    table = f'<table class="dmc-table {kind}"><thead>{head}</thead><tbody>{"".join(rows)}</tbody></table>'
    return f'<div class="dmc-scroll" tabindex="0">{table}</div>'
