"""A model's presets as parameter values, checked to show what they claim."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from dmc_widgets.data.labels import listing
from dmc_widgets.models.model import Model
from dmc_widgets.models.predictions.predictor import Predictor
from dmc_widgets.models.predictions.stopping import StopPredictor
from dmc_widgets.models.presets import Point, Preset

_VISIBLE_SECONDS = 0.01
_VISIBLE_SHARE = 0.02
_MOST_NAMED = 4
_ABOUT_ERRORS = (Point.FAST_ERRORS, Point.SLOW_ERRORS, Point.SPEED_ACCURACY)


class Demonstration(NamedTuple):
    """Two settings whose difference makes a point, and the reason that it does."""

    before: dict[str, float]
    after: dict[str, float]
    explanation: str

    @property
    def changes(self) -> str:
        """The first few differences, in words."""
        moved = [
            f"{name} from {self.before[name]:g} to {x:g}" for name, x in self.after.items() if x != self.before[name]
        ]
        return ", ".join(moved[:_MOST_NAMED]) + (", and so on" if len(moved) > _MOST_NAMED else "")


def presets(model: Model) -> dict[str, Preset]:
    """A model's presets, by the point that each makes."""
    return {str(preset.point): preset for preset in getattr(model, "presets", ())}


def demonstrate(model: Model, point: str) -> Demonstration:
    """The settings of a preset, or an error that says what this model lacks to make that point."""
    if point not in presets(model):
        raise ValueError(f"The {model.name} has no preset {point!r}. It has {listing(presets(model)) or 'none'}.")
    preset, design = presets(model)[point], model.design
    if preset.point in _ABOUT_ERRORS and not all(design.correct_response(cell) for cell in design.cells):
        raise ValueError(f"“{point}” needs a design with a correct response in every cell. Give it correct=.")
    if preset.point in (*_ABOUT_ERRORS, Point.BIAS) and len(design.responses) < 2:
        raise ValueError(f"“{point}” needs a design with two or more responses.")
    for name in preset.change:
        if not _members(model, name):
            raise ValueError(f"“{point}” needs {_remedy(model, name)}.")
    plain = {name: one.default if one.off is None else one.off for name, one in model.descriptions.items()}
    before = _changed(model, plain, preset.baseline)
    after = _changed(model, before, preset.change)
    if not _shows(model, preset.point, before, after):
        raise ValueError(
            f"The values for “{point}” do not show it with this design and these fixed or derived parameters. "
            "Try it with a plainer model."
        )
    return Demonstration(before, after, preset.explanation)


def _members(model: Model, name: str) -> list[str]:
    family, _, which = name.partition(".")
    levels = {"": {}, "last": {"R": model.design.responses[-1]}}.get(which, {"M": which})
    return [one for one, m in model.members.items() if m.family == family and levels.items() <= m.levels.items()]


def _changed(model: Model, theta: dict[str, float], changes: Mapping[str, float]) -> dict[str, float]:
    return theta | {one: float(value) for name, value in changes.items() for one in _members(model, name)}


def _remedy(model: Model, name: str) -> str:
    family, _, which = name.partition(".")
    description = getattr(model, "families", {}).get(family)
    if which and _members(model, family):
        factor = "R" if which == "last" else "M"
        return f"{family} to differ between accumulators. Build the model with vary={{{family!r}: {factor!r}}}"
    if family not in model.fixed and (description is None or description.off is not None):
        return f"the optional parameter {family}. Build the model with include=[{family!r}]"
    return f"{family} to be free, and this model fixes, ties or derives it"


def _shows(model: Model, point: Point, *settings: dict[str, float]) -> bool:
    if point in (Point.TRIGGER_FAILURES, Point.GO_FAILURES):
        usual, failing = map(StopPredictor(model), settings)
        if point == Point.GO_FAILURES:
            return usual.inhibition[-1] - failing.inhibition[-1] > _VISIBLE_SHARE
        before, after = (one.integration_ssrt - one.mean_ssrt for one in (usual, failing))
        return after > max(before, 0) + _VISIBLE_SECONDS
    if point == Point.BIAS:
        withheld = model.design.responses[-1] == model.design.withheld
        predictions = map(Predictor(model, (), "response"), settings)
        before, after = (one.no_response[0] if withheld else one.probabilities[0, -1] for one in predictions)
        return after - before > _VISIBLE_SHARE
    first, second = map(Predictor(model, (), "accuracy"), settings)
    medians = np.array([one.quantiles(0.5)[0, :, 0] for one in (first, second)])
    if point == Point.SPEED_ACCURACY:
        costly = first.accuracy[0] - second.accuracy[0] > _VISIBLE_SHARE
        return costly and medians[0, 0] - medians[1, 0] > _VISIBLE_SECONDS
    before, after = (medians[:, 1] - medians[:, 0]) * (1 if point == Point.SLOW_ERRORS else -1)
    return after > max(before, 0) + _VISIBLE_SECONDS
