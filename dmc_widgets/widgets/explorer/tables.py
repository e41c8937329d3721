"""The explorer's numbers: as HTML under the plots, and as a table to save."""

from collections.abc import Iterable, Mapping
from html import escape

import numpy as np
import pandas as pd

from dmc_widgets.models.predictions import QUANTILES, Summary
from dmc_widgets.widgets.explorer.state import Snapshot

type Reading = tuple[str, str]


def _number(value: float, unit: str = "s") -> str:
    return (
        "–"
        if np.isnan(value)
        else f"{value:.1%}"
        if unit == "%"
        else f"{value:.3f}"
        if abs(value) < 1e3
        else f"{value:.1e}"
    )


def _html(headings: Iterable[str], rows: Iterable[tuple[str, Iterable[str]]], marked: int = -1) -> str:
    """Cells are markup already. Headings and the rows' labels are text."""
    head = "".join(f"<th>{escape(heading)}</th>" for heading in headings)
    body = "".join(
        f"<tr{' class="dmc-focus"' * (place == marked)}><td>{escape(label)}</td><td>{'</td><td>'.join(cells)}</td></tr>"
        for place, (label, cells) in enumerate(rows)
    )
    return f'<table class="dmc-table"><tr>{head}</tr>{body}</table>'


def _columns(summary: Summary, has_silence: bool) -> dict[str, list[str]]:
    grouping, medians = summary.grouping, summary.quantiles(0.5)[..., 0]
    shares = {"accuracy": summary.accuracy} if grouping.design.is_scored and len(grouping.design.responses) > 1 else {}
    if grouping.split == "response":
        shares |= {f"chose {name}": one for name, one in zip(grouping.outcomes, summary.probabilities.T, strict=True)}
    if has_silence:
        shares["no response"] = summary.no_response
    columns = {name: [_number(value, "%") for value in values] for name, values in shares.items()}
    for name, values in zip(grouping.outcomes, medians.T, strict=True):
        columns[f"median {name} RT (s)"] = [_number(value) for value in values]
    return columns


def _beside(text: str, others: Iterable[Reading]) -> str:
    return text + "".join(f" <small>{name} {value}</small>" for name, value in others)


class Readout:
    """The table and figures under the plots. What does not move with the sliders is worked out once."""

    def __init__(self, snapshot: Snapshot, ghost: Snapshot | None, ghost_name: str) -> None:
        study, design = snapshot.study, snapshot.study.model.design
        self._others = {ghost_name: ghost.prediction} if ghost else {}
        self._summaries: dict[str, Summary] = {**self._others, **({"data": study.observed} if study.observed else {})}
        self._ghost, self._ghost_name = ghost, ghost_name
        self._has_silence = bool(design.withheld or design.deadline) and design.late != "dropped"
        self._has_silence |= any(member.family == "gf" for member in study.model.members.values())
        self._has_silence |= any(
            (one.no_response > 0).any() for one in [snapshot.prediction, *self._summaries.values()]
        )
        self._fixed = {name: _columns(one, self._has_silence) for name, one in self._summaries.items()}

    def choices(self, snapshot: Snapshot, condition: int) -> str:
        grouping, columns = snapshot.study.grouping, _columns(snapshot.prediction, self._has_silence)
        rows = [
            (
                label,
                [
                    _beside(own[row], ((k, other[name][row]) for k, other in self._fixed.items()))
                    for name, own in columns.items()
                ],
            )
            for row, label in enumerate(grouping.labels)
        ]
        return _html([", ".join(grouping.by), *columns], rows, condition if len(rows) > 1 else -1)

    def stopping(self, snapshot: Snapshot) -> str:
        def readings(one: Snapshot) -> list[str]:
            return [_number(value, "%" if name == "p_respond" else "s") for name, value in _stopping(one).items()]

        ghost, seen = readings(self._ghost) if self._ghost else [], snapshot.study.observed_ssrt
        others = [[(self._ghost_name, value)] for value in ghost] or [[] for _ in range(4)]
        others[1] += [] if seen is None else [("data", _number(seen))]
        delays = "staircase" if snapshot.study.stop_trials is None else "as in the data"
        headings = ["delays", "true mean SSRT (s)", "usual SSRT estimate (s)", "mean delay (s)", "failed stops"]
        return _html(headings, [(delays, map(_beside, readings(snapshot), others, strict=True))])

    def likelihood(self, snapshot: Snapshot, best: float) -> str:
        """The log-likelihood; empty with no data."""
        logs = snapshot.log_likelihoods
        if not logs.size:
            return ""
        if (impossible := np.isinf(logs)).any():
            return (
                f"Log-likelihood <b>−∞</b> {impossible.sum():,} of the {logs.size:,} trials cannot happen at this "
                f"setting. {escape(snapshot.why_impossible())}"
            )
        others = [("best so far", f"{best:,.1f}")]
        if self._ghost and np.isfinite(total := self._ghost.log_likelihoods.sum()):
            others.append((self._ghost_name, f"{total:,.1f}"))
        return "Log-likelihood " + _beside(f"<b>{logs.sum():,.1f}</b> for {logs.size:,} trials", others).replace(
            "-", "−"
        )


def _stopping(snapshot: Snapshot) -> dict[str, float]:
    one = snapshot.stopping
    return {
        "mean_ssrt": one.mean_ssrt,
        "integration_ssrt": one.integration_ssrt,
        "mean_ssd": one.mean_ssd,
        "p_respond": one.p_respond,
    }


def answers(table: pd.DataFrame) -> str:
    """A challenge's guesses beside the truth."""
    rows = [(str(name), [_number(value) for value in row]) for name, row in table.iterrows()]
    return (
        f'<div class="dmc-scroll" tabindex="0">{_html(["parameter", "your guess", "true value", "error"], rows)}</div>'
    )


def numbers(snapshots: dict[str, Snapshot]) -> pd.DataFrame:
    """A row for each condition of each named setting and of the data, with the parameters behind it."""
    study = next(iter(snapshots.values())).study
    tables = {}
    for name, snapshot in snapshots.items():
        extras = {"log_likelihood": float(snapshot.log_likelihoods.sum())} if study.likelihood else {}
        extras |= _stopping(snapshot) if study.has_stop_signals else {}
        tables[name] = _with_quantiles(snapshot.prediction, extras | snapshot.theta)
    if study.observed:
        seen = {} if study.observed_ssrt is None else {"integration_ssrt": study.observed_ssrt}
        tables["data"] = _with_quantiles(study.observed, {"trials": study.observed.trials} | seen)
    return pd.concat(tables, names=["source"])


def _with_quantiles(summary: Summary, extras: Mapping[str, object]) -> pd.DataFrame:
    names = [f"q{100 * level:.0f}_{outcome}" for outcome in summary.grouping.outcomes for level in QUANTILES]
    index = summary.grouping.index
    quantiles = pd.DataFrame(summary.quantiles().reshape(len(index), -1), index, names)
    return pd.concat([summary.table(), quantiles, pd.DataFrame(extras, index)], axis=1)
