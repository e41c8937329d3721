"""A study's file: written as it goes, resumed after a kill, extended, and never mistaken for another's."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dmc_widgets as dmc
from dmc_widgets.priors import Normal
from dmc_widgets.studies import record
from dmc_widgets.studies.reading import read_study
from tests.workloads import DESIGN

MODEL = dmc.DDM(DESIGN)
CALL = {"model": MODEL, "theta": MODEL.defaults, "n": 30, "replications": 4, "seed": 1}
SAMPLE = Path(__file__).with_name("record_version_1.jsonl")

KILLED = """
import os, signal, sys
import dmc_widgets as dmc
model = dmc.DDM(dmc.Design({"S": ["s1", "s2"]}, ["r1", "r2"], {"s1": "r1", "s2": "r2"}))
die = lambda so_far: len(so_far) == 2 and os.kill(os.getpid(), signal.SIGKILL)
from concurrent.futures import ThreadPoolExecutor
dmc.recover(model, model.defaults, 30, 4, seed=1, path=sys.argv[1], progress=die, executor=ThreadPoolExecutor(1))
"""


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    return dmc.recover(**CALL, path=tmp_path_factory.mktemp("record") / "study.jsonl")


@pytest.fixture
def path(written, tmp_path):
    return written.path.copy(tmp_path / "copy.jsonl")


def assert_identical(first, second):
    pd.testing.assert_frame_equal(first.table(), second.table(), check_exact=True)


def test_a_killed_study_resumes_and_does_only_what_is_missing(written, tmp_path):
    path, sizes = tmp_path / "study.jsonl", []
    assert subprocess.run([sys.executable, "-c", KILLED, path]).returncode == -signal.SIGKILL
    assert len(read_study(path)) == 2
    with path.open("a") as file:
        file.write('{"number": 3, "sta')
    resumed = dmc.recover(**CALL | {"seed": None}, path=path, progress=lambda so_far: sizes.append(len(so_far)))
    assert sizes == [3, 4]
    assert_identical(resumed, written)
    assert_identical(read_study(path), written)


def test_a_record_is_extended_by_asking_for_more(written, path):
    assert_identical(dmc.recover(**CALL | {"replications": 5}, path=path), dmc.recover(**CALL | {"replications": 5}))
    assert_identical(dmc.recover(**CALL, path=path), written)
    assert len(read_study(path)) == 5


@given(st.floats(0, 1))
def test_a_file_cut_off_anywhere_keeps_its_whole_lines(written, tmp_path_factory, share):
    text, path = written.path.read_bytes(), tmp_path_factory.getbasetemp() / "cut.jsonl"
    path.write_bytes(kept := text[: round(share * len(text))])
    whole = max(kept.count(b"\n"), 1)
    assert len(record.begin(path, record.read_header(written.path))) == whole - 1
    assert path.read_bytes().splitlines(keepends=True) == text.splitlines(keepends=True)[:whole]


@pytest.mark.parametrize(
    ("change", "difference"),
    [
        ({"seed": 2}, "seed"),
        ({"n": 31}, "data"),
        ({"theta": MODEL.defaults | {"t0": 0.301}}, "data"),
        ({"prior": {"v": Normal(1, 1)}}, "prior"),
        ({"fitted": dmc.DDM(DESIGN, fixed={"sv": 1})}, "fitted model"),
        ({"derived": {"x": "v"}}, "quantities"),
        ({"fitter": dmc.fit}, "fitter"),
    ],
)
def test_another_study_s_record_is_refused_and_not_touched(path, change, difference):
    before = path.read_bytes() + b'{"numb'
    path.write_bytes(before)
    with pytest.raises(ValueError, match=f"different study.*{difference}"):
        dmc.recover(**CALL | change, path=path)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: b"S,R,RT", "not the record of a study"),
        (lambda text: text.replace(b'"version": 1', b'"version": 2'), "later release"),
        (lambda text: text.replace(b'{"number": 2', b"?"), r"Line \d of .* is damaged"),
    ],
)
def test_other_files_are_refused_and_not_touched(path, spoil, message):
    path.write_bytes(before := spoil(path.read_bytes()))
    with pytest.raises(ValueError, match=message):
        dmc.recover(**CALL, path=path)
    assert path.read_bytes() == before


def test_the_file_is_strict_json_even_where_there_is_no_value(tmp_path):
    study = dmc.recover(**CALL | {"replications": 1}, fitted=dmc.LNR(DESIGN), path=tmp_path / "study.jsonl")
    lines = [json.loads(line, parse_constant=pytest.fail) for line in study.path.read_text().splitlines()]
    assert lines[1]["values"][0][0] is None
    assert_identical(read_study(study.path), study)


def test_version_1_is_still_read():
    """The sample stays as it is, whatever later releases write."""
    study = read_study(SAMPLE)
    assert study.counts == {"converged": 2, "not converged": 1, "failed": 1, "not run": 1}
    summary = study.summary().loc["v"]
    assert summary[["true", "median", "bias", "coverage"]].tolist() == pytest.approx([1.5, 1.7, 0.2, 2 / 3])
    assert "RuntimeError: no luck" in repr(study)
    with pytest.raises(ValueError, match="repeat the call"):
        study.refit(1)
