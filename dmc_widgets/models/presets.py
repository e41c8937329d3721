"""Pairs of settings that each make one point about a model. `predictions.demonstrate` lays one over a design."""

from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple


class Point(StrEnum):
    """What a preset shows. Each is checked against the model's predictions before it is claimed."""

    FAST_ERRORS = "Fast errors"
    SLOW_ERRORS = "Slow errors"
    BIAS = "Bias"
    SPEED_ACCURACY = "Speed against accuracy"
    TRIGGER_FAILURES = "Trigger failures"
    GO_FAILURES = "Go failures"


class Preset(NamedTuple):
    """A model lists these in its `presets`.

    Values are named by family, or as `family.true` and `family.false` for the matching and mismatching accumulators,
    or as `family.last` for the last response's.

    Attributes:
        baseline: Where the comparison starts. Other parameters have their defaults, and optional ones are off.
        change: What makes the point.
        explanation: Why it does.
    """

    point: Point
    baseline: Mapping[str, float]
    change: Mapping[str, float]
    explanation: str
