"""The base of a model in which each response has an independent accumulator."""

from abc import abstractmethod

from dmc_widgets.models.design import Cell
from dmc_widgets.models.pathways import Pathway, Race, Runner
from dmc_widgets.models.process_model import ProcessModel, Values


class RaceModel(ProcessModel):
    """A subclass lists its `families` and turns one accumulator's values into a `Runner`."""

    @abstractmethod
    def runner(self, response: str, values: Values) -> Runner: ...

    def decide(self, cell: Cell, trial: Values, accumulators: dict[str, Values]) -> list[Pathway]:
        runners = tuple(self.runner(response, values) for response, values in accumulators.items())
        return [Race(1.0, runners, trial.get("st0", 0.0))]
