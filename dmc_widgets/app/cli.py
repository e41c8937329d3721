"""The `dmc-widgets` command."""

import argparse
import errno
import importlib
import os
import socket
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path

lazy from ipykernel.kernelspec import write_kernel_spec
lazy from jupyterlab.labapp import LabApp

from dmc_widgets import __version__
lazy from dmc_widgets.teaching import catalogue

_PORTS = range(1, 65536)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("dmc-widgets", description="Learn and fit evidence-accumulation models.")
    parser.add_argument("--version", action="version", version=__version__)
    lab = parser.add_subparsers(title="commands", required=True).add_parser(
        "lab",
        help="open JupyterLab on the first lesson",
        description="Open JupyterLab on your own copy of the first lesson. A copy that is already there is kept.",
    )
    lab.add_argument(
        "folder", nargs="?", type=Path, default="dmc-lessons", help="where your notebooks go (default: ./%(default)s)"
    )
    lab.add_argument("--port", type=_port, help="the port to listen on (default: the first free one from 8888)")
    lab.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: this computer only)")
    lab.add_argument("--no-browser", action="store_true", help="print the link instead of opening it")
    options = parser.parse_args(arguments)

    _check_address(options.host, options.port)
    folder = options.folder.expanduser().absolute()
    try:
        notebook = catalogue.student_copy(catalogue.FIRST_LESSON, folder)
    except OSError as error:
        raise SystemExit(
            f"Cannot write to {folder} ({error.strerror}). Name a folder of your own: dmc-widgets lab FOLDER"
        ) from None
    print(f"Your lesson is {notebook}\nStarting JupyterLab. Leave this window open; Ctrl+C here ends it.", flush=True)
    _run_lab(notebook, options.host, options.port, browser=not options.no_browser)


def _port(text: str) -> int:
    if not (text.isdecimal() and int(text) in _PORTS):
        raise argparse.ArgumentTypeError(f"a port is a whole number from 1 to {_PORTS[-1]}, not {text!r}")
    return int(text)


def _check_address(host: str, port: int | None) -> None:
    try:
        socket.create_server((host, port or 0), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        if error.errno in (errno.EADDRINUSE, errno.EACCES):
            fault = "is in use" if error.errno == errno.EADDRINUSE else "is reserved"
            raise SystemExit(f"Port {port} {fault}. Choose another, or leave --port out to take a free one.") from None
        raise SystemExit(f"Cannot listen on {host!r}. Give --host an address of this computer, or omit it.") from None


def _run_lab(notebook: Path, host: str, port: int | None, *, browser: bool) -> None:
    # Importing Voila turns on warnings that are about its own code, and that a student would take for errors.
    importlib.import_module("voila")
    warnings.filterwarnings("ignore", category=DeprecationWarning, module="traitlets")
    with tempfile.TemporaryDirectory(prefix="dmc-widgets-") as data_folder:
        # A "python3" kernel that the user once installed for another Python would otherwise be chosen over this one.
        write_kernel_spec(Path(data_folder, "kernels", "python3"))
        os.environ["JUPYTER_PATH"] = os.pathsep.join(filter(None, [data_folder, os.environ.get("JUPYTER_PATH")]))
        LabApp.launch_instance([  # type: ignore[no-untyped-call]
            f"--ServerApp.root_dir={notebook.parent}",
            f"--LabApp.default_url=/lab/tree/{notebook.name}",
            f"--ip={host}",
            *([f"--port={port}", "--port-retries=0"] if port else []),
            *([] if browser else ["--no-browser"]),
            "--allow-root",  # As in a container. The link's token is still needed.
            "--log-level=WARN",
            "--LabApp.log_level=WARN",
        ])  # fmt: skip
