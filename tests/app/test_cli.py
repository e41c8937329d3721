import socket

import nbformat
import pytest

from dmc_widgets.app import cli
from dmc_widgets.teaching import catalogue


def test_the_copy_is_an_ordinary_notebook_and_is_never_overwritten(tmp_path):
    copy = catalogue.student_copy(catalogue.FIRST_LESSON, tmp_path / "new" / "folder")
    notebook = nbformat.read(copy, 4)
    nbformat.validate(notebook)
    assert notebook.cells[0].source.startswith("# First ten minutes")
    assert "jupytext" not in notebook.metadata

    copy.write_text("my work")
    assert catalogue.student_copy(catalogue.FIRST_LESSON, copy.parent).read_text() == "my work"


def test_a_busy_port_gets_a_plain_message(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(SystemExit, match=f"Port {port} is in use"):
            cli.main(["lab", str(tmp_path), "--port", str(port)])


def test_a_folder_that_cannot_be_made_gets_a_plain_message(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(SystemExit, match=r"Cannot write to .* Name a folder of your own"):
        cli.main(["lab", str(tmp_path / "file" / "lessons")])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(["lab", "--help"], "--no-browser"), ([], "{lab}"), (["lab", "--port", "70000"], "from 1 to 65535")],
)
def test_usage_is_explained(arguments, words, capsys):
    with pytest.raises(SystemExit):
        cli.main(arguments)
    assert words in "".join(capsys.readouterr())
