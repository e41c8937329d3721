"""The form in which a design and its model are put together."""

from pathlib import Path

import anywidget
import traitlets

from dmc_widgets.widgets.planner.blueprint import FIRST_FORM, catalogue


class Builder(anywidget.AnyWidget):  # type: ignore[misc]
    """`form` changes whenever the user ticks or chooses something, or leaves a text box."""

    _esm = Path(__file__).with_suffix(".js")
    form = traitlets.Dict().tag(sync=True)
    catalogue = traitlets.Dict().tag(sync=True)

    def __init__(self) -> None:
        super().__init__(form=dict(FIRST_FORM), catalogue=catalogue())
