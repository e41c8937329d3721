"""The real data's published figures, and downloading, from a server that the test runs on loopback."""

import functools
import hashlib
import http.server
import threading
from dataclasses import replace

import pandas as pd
import pytest

import dmc_widgets as dmc
from dmc_widgets.data import datasets


def test_colour(real_data):
    data = real_data("colour")
    assert list(data.columns) == ["subject", "instruction", "difficulty", "S", "R", "RT"]
    assert data.groupby("subject").size().tolist() == [768] * 14
    assert data.groupby("instruction").RT.mean().round(3).to_dict() == {"accuracy": 0.724, "speed": 0.508}
    accuracy = (data.S == data.R).groupby(data.difficulty).mean().round(3)
    assert accuracy.to_dict() == {"1": 0.975, "2": 0.957, "3": 0.869, "4": 0.625}
    assert "Schumacher" in data.attrs["credit"]


def test_stop_signal(real_data):
    data = real_data("stop_signal")
    assert list(data.columns) == ["subject", "run", "S", "SSD", "R", "RT"]
    assert data.groupby(["subject", "run"]).size().tolist() == [128] * 80
    assert data.R.isna().equals(data.RT.isna())
    assert (data.R.isna().sum(), round(data.RT.mean(), 4)) == (1298, 0.4540)
    go, stop = data[data.SSD.isna()].dropna(subset="R"), data.dropna(subset="SSD")
    measures = [(go.RT, go), (stop.RT, stop), (stop.R.notna(), stop), (go.S != go.R, go)]
    means = [round(values.groupby(rows.subject).mean().mean(), 3) for values, rows in measures]
    assert means == [0.463, 0.408, 0.512, 0.011]
    assert round(stop.SSD.mean(), 4) == 0.2655
    assert "Poldrack" in data.attrs["credit"]


@pytest.fixture
def host(tmp_path, monkeypatch):
    """Serves a folder in place of the public source, where the colour data are one small file."""
    served, content = tmp_path / "served", b"RT\n0.5\n"
    served.mkdir()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=served)
    server = http.server.HTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    source = replace(
        datasets._TRIAL_TABLES["colour"],
        files={"trials.csv": hashlib.sha256(content).hexdigest()},
        read=pd.read_csv,
    )
    for table in (datasets._TRIAL_TABLES, datasets._SOURCES):
        monkeypatch.setitem(table, "colour", source)
    monkeypatch.setattr(datasets, "_HOST", f"http://127.0.0.1:{server.server_port}/")
    monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path / "cache")
    monkeypatch.delenv("DMC_WIDGETS_DATA", raising=False)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    (served / "trials.csv").write_bytes(content)
    yield served / "trials.csv"
    server.shutdown()
    server.server_close()


def test_a_download_is_kept(host):
    assert dmc.datasets.load("colour").RT.tolist() == [0.5]
    host.unlink()
    assert dmc.datasets.load("colour").RT.tolist() == [0.5]


@pytest.mark.parametrize("fault", ["missing", "altered"])
def test_a_failed_download_says_how_to_get_the_file(host, fault):
    host.unlink() if fault == "missing" else host.write_text("<html>Please log in</html>")
    with pytest.raises(dmc.datasets.DataUnavailable, match=r"download http://.*trials.csv and save it.*cache"):
        dmc.datasets.load("colour")


def test_a_named_folder_replaces_the_network(host, monkeypatch):
    monkeypatch.setenv("DMC_WIDGETS_DATA", str(host.parent / "elsewhere"))
    with pytest.raises(dmc.datasets.DataUnavailable, match="DMC_WIDGETS_DATA names does not have"):
        dmc.datasets.load("colour")


def test_an_unknown_name():
    with pytest.raises(ValueError, match="Did you mean 'colour'"):
        dmc.datasets.load("color")
