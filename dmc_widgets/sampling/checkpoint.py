"""Writes a hierarchical `Run` to disk and reads it back. It holds only arrays, so reading runs no code."""

import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, get_type_hints

import numpy as np

from dmc_widgets.sampling.hierarchical import Run


def write(path: Path, run: Run, seed: int, fingerprint: str) -> None:
    """Replace the file in one step, so that a kill or a full disk leaves the last one whole."""
    with TemporaryDirectory(dir=path.parent, prefix=f".{path.name}-") as folder:
        np.savez(
            draft := Path(folder) / "run.npz", seed=str(seed), fingerprint=fingerprint, **dict(_flattened(run, "run"))
        )
        draft.replace(path)


def read(path: Path, fingerprint: str) -> tuple[Run, int]:
    """The run and its seed, if the file is a checkpoint of this same fit."""
    advice = "It has been left as it is. Delete it, or give checkpoint= another path."
    try:
        with np.load(path) as arrays:
            if str(arrays["fingerprint"]) == fingerprint:
                return _rebuilt(Run, "run", arrays), int(str(arrays["seed"]))
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise ValueError(f"{path} is not a checkpoint, or is damaged. {advice}") from error
    raise ValueError(f"{path} is a checkpoint of a fit with other data, model, priors or version. {advice}")


def _flattened(value: Any, name: str) -> Iterator[tuple[str, Any]]:
    if hasattr(value, "_fields"):
        for field, part in value._asdict().items():
            yield from _flattened(part, f"{name}.{field}")
    else:
        yield name, value


def _rebuilt(kind: Any, name: str, arrays: Mapping[str, Any]) -> Any:
    if hasattr(kind, "_fields"):
        return kind(*(_rebuilt(part, f"{name}.{field}", arrays) for field, part in get_type_hints(kind).items()))
    return kind(arrays[name]) if kind in (int, bool) else arrays[name]
