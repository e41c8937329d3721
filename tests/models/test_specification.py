"""Designs, parameter names, and what a user is told when they get one wrong."""

import pickle

import numpy as np
import pandas as pd
import pytest

import dmc_widgets as dmc
from dmc_widgets.models.prior import JointPrior
from dmc_widgets.priors import Normal, Uniform
from tests.workloads import DESIGN

TWO_FACTORS = dmc.Design({"S": ["s1", "s2"], "F": ["easy", "hard"]}, ["r1", "r2"], {"s1": "r1", "s2": "r2"})


def test_names_join_levels_in_the_order_given():
    model = dmc.LBA(TWO_FACTORS, vary={"mean_v": ["F", "M"], "sd_v": "M"}, fixed={"sd_v.false": 1})
    rates = ["mean_v.easy.true", "mean_v.easy.false", "mean_v.hard.true", "mean_v.hard.false"]
    assert model.parameters == ["A", "B", "t0", *rates, "sd_v.true"]
    assert "mean_v.false.hard" in dmc.LBA(TWO_FACTORS, vary={"mean_v": ["M", "F"]}).parameters
    assert model.table().loc[("s2", "hard", "r1"), ["mean_v", "sd_v"]].tolist() == ["mean_v.hard.false", "1 (fixed)"]


def test_the_lba_fixes_its_scale_unless_told_otherwise():
    assert dmc.LBA(DESIGN).fixed == {"sd_v": 1}
    assert dmc.LBA(TWO_FACTORS, {"sd_v": ["F", "M"]}).fixed == {"sd_v.easy.false": 1}
    assert "not identified" not in repr(dmc.LBA(DESIGN, fixed={"B": 1}))
    for fixed in ({}, {"A": 0}, {"t0": 0.2}):
        assert "not identified" in repr(dmc.LBA(DESIGN, fixed=fixed))


def test_optional_parameters_are_off_until_named():
    assert dmc.DDM(DESIGN).parameters == ["a", "v", "z", "t0"]
    assert dmc.DDM(DESIGN, vary={"sv": "S"}, fixed={"sz": 0.1}, include="d").parameters[4:] == ["sv.s1", "sv.s2", "d"]


def test_scoring():
    many = dmc.Design({"S": ["cat", "dog", "cup"]}, ["alive", "not"], {"cat": "alive", "dog": "alive", "cup": "not"})
    assert [many.correct_response(cell) for cell in many.cells] == ["alive", "alive", "not"]
    flipped = dmc.Design(
        {"S": ["l", "r"], "rule": ["same", "flip"]},
        ["l", "r"],
        lambda cell: "lr"[(cell.S == "r") != (cell["rule"] == "flip")],
    )
    assert [flipped.correct_response(cell) for cell in flipped.cells] == ["l", "r", "r", "l"]
    assert dmc.LBA(dmc.Design({"S": ["x"]}, ["a", "b"])).parameters[3:] == ["mean_v.a", "mean_v.b"]


def test_a_design_survives_its_repr_and_pickling():
    design = dmc.Design(
        {"S": ["a", "b"], "N": [2, 3]},
        ["a", "b", "c"],
        lambda cell: cell.S if cell.N == "2" else "c",
        classes={"K": lambda cell, response: response == cell.S},
        available=lambda cell: list("abc"[: int(cell.N)]),
        covariates={"x": (0, 1)},
        deadline=2,
    )
    assert eval(repr(design), vars(dmc)) == design == pickle.loads(pickle.dumps(design))


def test_labels_stay_as_typed():
    data = pd.DataFrame({"S": ["007", " 7", "10"], "F": [1.0, 2.0, 1.0], "R": ["7 ", "7", "7"], "RT": 0.6})
    design = dmc.Design.from_data(data, "F")
    assert design.factors == {"S": ("007", "7", "10"), "F": ("1", "2")}
    assert design.responses == ("007", "7", "10")
    assert np.isfinite(dmc.LNR(design).log_likelihood(dmc.LNR(design).defaults, data)).all()


def test_labels_are_text_in_a_notebook():
    model = dmc.LBA(dmc.Design({"S": ["<img src=x>", "b"]}, ["<img src=x>", "b"]), {"B": "R"})
    assert "<img" not in model._repr_html_()


def test_a_family_name_stands_for_its_members():
    model = dmc.LNR(DESIGN)
    assert model.complete({"meanlog.true": -1, "meanlog": 0, "sdlog": 1, "t0": 0}) == {
        "meanlog.true": -1, "meanlog.false": 0, "sdlog": 1, "t0": 0
    }  # fmt: skip


DDM, LBA = dmc.DDM(DESIGN, include="sz"), dmc.LBA(DESIGN)
MISTAKES = [
    (lambda: dmc.Design({"F": ["a"]}, ["r"]), "must include the stimulus, 'S'"),
    (lambda: dmc.Design({"S": "ab"}, ["r"]), "needs a list of labels"),
    (lambda: dmc.Design({"S": ["a", "a "]}, ["r"]), "none blank or repeated"),
    (lambda: dmc.Design({"S": ["a"], "M": ["x"]}, ["r"]), "'M' cannot name a factor"),
    (lambda: dmc.Design({"S": ["a", "b"]}, ["x", "y"], {"a": "x"}), "must name each stimulus"),
    (lambda: dmc.Design({"S": ["a"]}, ["left"], {"a": "Left"}), "Did you mean 'left'"),
    (lambda: dmc.Design({"S": ["a"]}, ["x"], lambda cell: cell["T"]), "correct function failed.*no 'T'"),
    (lambda: dmc.Design({"S": range(200), "F": range(200)}, ["x"]), "40,000 cells"),
    (lambda: dmc.Design({"S": ["a"]}, ["x"], deadline=1500), "in seconds"),
    (lambda: dmc.DDM(dmc.Design({"S": ["a"]}, ["x", "y", "z"])), "exactly two responses"),
    (lambda: dmc.LBA(DESIGN, vary={"meanv": "M"}), "'meanv'.*Did you mean 'mean_v'"),
    (lambda: dmc.LBA(DESIGN, vary={"B": "speed"}), "'B' depend on 'speed'"),
    (lambda: dmc.DDM(DESIGN, vary={"v": "M"}), "one value for the whole trial"),
    (lambda: dmc.DDM(DESIGN, include=["svv"]), "Did you mean 'sv'"),
    (lambda: dmc.LBA(DESIGN, fixed={"sd_v.false": 1}), "fixed names 'sd_v.false'"),
    (lambda: dmc.LBA(DESIGN, fixed={"sd_v": 0}), "must be above 0"),
    (lambda: DDM.simulate({"a": 1}), "no value for 'v', 'z', 't0', 'sz'"),
    (lambda: DDM.simulate(DDM.defaults | {"sv": 1}), r"include=\['sv'\]"),
    (lambda: DDM.simulate(DDM.defaults | {"z": 1.2}), "z .* must be above 0 and below 1"),
    (lambda: DDM.simulate(DDM.defaults | {"z": 0.1, "sz": 0.5}), "sz is at most 2 min"),
    (lambda: DDM.simulate(DDM.defaults | {"v": float("nan")}), "finite number"),
    (lambda: DDM.simulate(DDM.defaults, n=2.5), "whole number"),
    (lambda: DDM.simulate(DDM.defaults, n=10**9), "the limit is"),
    (lambda: LBA.simulate(LBA.defaults | {"sd_v": 2}), "holds fixed"),
    (lambda: JointPrior(LBA, {"T0": Normal(0.3, 1)}), "Did you mean 't0'"),
    (lambda: JointPrior(LBA, {"A": 0.5}), "must be a distribution"),
    (lambda: JointPrior(LBA, {"A": Uniform(-2, -1)}), "prior for 'A'.*at least 0"),
    (lambda: JointPrior(LBA, {"Ter": Normal(0.3, 1), "t0": Normal(0.3, 1)}), "on 't0' too"),
]


@pytest.mark.parametrize(("mistake", "message"), MISTAKES, ids=[message for _, message in MISTAKES])
def test_mistakes_are_named(mistake, message):
    with pytest.raises((ValueError, TypeError), match=message):
        mistake()
