"""The parameters behind a simulated table, which travel with it in its `attrs`."""

import json
from collections.abc import Mapping

import pandas as pd

from dmc_widgets.data.checks import labels_in

_PERSON, _GROUP = "true_values", "true_group"


def record_person(data: pd.DataFrame, values: Mapping[str, float]) -> None:
    data.attrs = {_PERSON: dict(values)}


def record_group(data: pd.DataFrame, population: Mapping[str, float], people: pd.DataFrame) -> None:
    # As text, because pandas copies `attrs` deeply at every step.
    data.attrs = {_GROUP: json.dumps({"population": dict(population), "people": people.to_dict("index")})}


def of_person(data: pd.DataFrame) -> dict[str, float]:
    """By parameter; empty unless the table is one simulated person's, on their own or out of a group."""
    if _GROUP in data.attrs and "subject" in data and len(subjects := labels_in(data, "subject")[1]) == 1:
        return json.loads(data.attrs[_GROUP])["people"].get(subjects[0], {})
    return dict(data.attrs.get(_PERSON, {}))


def of_group(data: pd.DataFrame) -> tuple[dict[str, float], pd.DataFrame]:
    """The population's values by name, and a row per subject; both empty unless the table is a simulated group's."""
    truth = json.loads(data.attrs.get(_GROUP, '{"population": {}, "people": {}}'))
    return truth["population"], pd.DataFrame.from_dict(truth["people"], "index").rename_axis("subject")
