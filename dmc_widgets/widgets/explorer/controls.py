"""The explorer's buttons and menus. They know nothing of what they control."""

from collections.abc import Callable, Mapping

import ipywidgets

from dmc_widgets.models.model import Model
from dmc_widgets.models.parameter import Parameter
from dmc_widgets.models.predictions import Grouping
from dmc_widgets.priors import Uniform
from dmc_widgets.widgets.frame import box
from dmc_widgets.widgets.message import caption

type Action = Callable[[], None]


def show(widget: ipywidgets.DOMWidget, shown: bool) -> None:
    widget.layout.display = None if shown else "none"


class Buttons:
    """A row of buttons, each given by its text, its action and a tooltip. `act` is what calls an action."""

    def __init__(
        self, act: Callable[[Action], None], actions: Mapping[str, tuple[Action, str]], heading: str = ""
    ) -> None:
        self._by_text = {text: ipywidgets.Button(description=text, tooltip=tip) for text, (_, tip) in actions.items()}
        for button in self._by_text.values():
            button.on_click(lambda pressed: act(actions[pressed.description][0]))
        self.box = box(*([caption(heading)] if heading and actions else []), *self._by_text.values(), kind="row")

    def show(self, shown: Mapping[str, bool]) -> None:
        for text, is_shown in shown.items():
            show(self._by_text[text], is_shown)


def covariate_descriptions(model: Model) -> dict[str, Parameter]:
    return {
        name: Parameter("a covariate of the trial", prior=Uniform(*ends), default=sum(ends) / 2, slider=ends)
        for name, ends in model.design.covariates.items()
    }


class ViewControls:
    """What to look at. The functions are called when the user changes the grouping, and what is shown of it."""

    def __init__(self, model: Model, grouping: Grouping, regrouped: Action, refocused: Action) -> None:
        self._design = design = model.design
        self._setting = False
        self._trials = ipywidgets.ToggleButtons(options=["Stop trials", "Go trials"])
        self._condition = ipywidgets.Dropdown(description="Show", tooltip="The condition to draw in full")
        # A checkbox's own description would be read as LaTeX, so a factor's name goes beside it as text.
        self._factors = {
            name: ipywidgets.Checkbox(indent=False, tooltip=f"Keep {name} apart") for name in design.factors
        }
        self._by_response = ipywidgets.Checkbox(description="by response", indent=False)
        self._can_score = Grouping(design, ()).split == "accuracy" and len(design.responses) > 1
        self._has_stop_signals = "SSD" in model.numeric_columns
        self.set(grouping)
        for control in [*self._factors.values(), self._by_response]:
            control.observe(lambda _: None if self._setting else regrouped(), "value")
        for control in (self._condition, self._trials):
            control.observe(lambda _: None if self._setting else refocused(), "index")
        factors = [box(check, caption(name), kind="explorer-factor") for name, check in self._factors.items()]
        self.box = box(
            *([self._trials] if self._has_stop_signals else []),
            self._condition,
            *([caption("Keep apart:"), *factors] if len(factors) > 1 else []),
            *([self._by_response] if self._can_score else []),
            kind="row",
        )

    @property
    def grouping(self) -> Grouping:
        by = [name for name, check in self._factors.items() if check.value]
        return Grouping(self._design, by, "accuracy" if self._can_score and not self._by_response.value else "response")

    @property
    def condition(self) -> int:
        return self._condition.index

    @property
    def stopping(self) -> bool:
        return self._has_stop_signals and self._trials.index == 0

    def show_stopping(self) -> None:
        self._trials.index = 0

    def follow(self, grouping: Grouping, levels: Mapping[str, str]) -> bool:
        """Choose the nearest condition with these levels, so that a slider is seen to act. Say if that is a change."""
        before = self.condition
        now = zip(grouping.by, grouping.conditions[before], strict=True)
        self._setting = True
        self._condition.index = grouping.conditions.index(tuple(levels.get(name, level) for name, level in now))
        self._setting = False
        return self.condition != before

    def set(self, grouping: Grouping) -> None:
        self._setting = True
        for name, check in self._factors.items():
            check.value = name in grouping.by
        self._by_response.value = grouping.split == "response"
        options = tuple((label, place) for place, label in enumerate(grouping.labels))
        if options != self._condition.options:
            self._condition.options, self._condition.index = options, 0
        show(self._condition, len(options) > 1)
        self._setting = False
