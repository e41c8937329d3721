"""A study's results on disk, written as it goes.

The file is JSON Lines. The first line says which study it is, and each later line is one replication. Every release
must read every earlier `version`; docs/clusters.md describes the fields.
"""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from dmc_widgets.data.labels import listing
from dmc_widgets.numerics.arrays import Floats

FORMAT, VERSION = "dmc-widgets study", 1
_OPENING = json.dumps({"format": FORMAT})[:-1].encode()

type Status = Literal["converged", "not converged", "failed"]


class Replication(NamedTuple):
    """All that is kept of one replication: no data and no draws.

    Attributes:
        values: By the study's rows and columns; NaN where there is none.
        lost: Whether it failed through the executor's fault. Then it is not recorded, and the next run tries again.
    """

    number: int
    status: Status
    message: str
    seconds: float
    values: Floats
    lost: bool = False


class Header(NamedTuple):
    """Which study a record is of.

    Attributes:
        rows, columns: The names along the two axes of each replication's values.
        settings: All else that decides the results, as plain values.
    """

    kind: str
    seed: int
    rows: list[str]
    columns: list[str]
    settings: dict[str, Any]


def read_header(path: Path) -> Header | None:
    """None if there is no record yet, or only the start of one's first line."""
    if not path.exists():
        return None
    with path.open("rb") as file:
        opening = file.read(len(_OPENING))
        if not _OPENING.startswith(opening):
            raise ValueError(f"{path} is not the record of a study. It is left as it is; choose another path.")
        line = opening + file.readline()
    if not line.endswith(b"\n"):
        return None
    try:
        fields = json.loads(line)
        if fields["version"] <= VERSION:
            return Header(*(fields[name] for name in Header._fields))
    except ValueError, KeyError, TypeError:
        raise _damaged(path, 1) from None
    raise ValueError(f"{path} was written by a later release of dmc-widgets. Upgrade to read it.")


def read_replications(path: Path, header: Header) -> list[Replication]:
    """All that were written whole."""
    found: dict[int, Replication] = {}
    with path.open("rb") as file:
        file.readline()
        for place, line in enumerate(file, 2):
            if not line.endswith(b"\n"):
                break
            try:
                fields = json.loads(line)
                values = np.array(fields["values"], dtype=float).reshape(len(header.rows), len(header.columns))
                one = Replication(int(fields["number"]), fields["status"], fields["message"], fields["seconds"], values)
            except ValueError, KeyError, TypeError:
                raise _damaged(path, place) from None
            found.setdefault(one.number, one)
    return list(found.values())


def begin(path: Path, header: Header) -> list[Replication]:
    """Make the file ready to add to, and return what it holds. Another study's is refused, and not touched."""
    fields = json.loads(json.dumps({"format": FORMAT, "version": VERSION} | header._asdict()))
    if (stored := read_header(path)) is None:
        if not path.parent.is_dir():
            raise FileNotFoundError(f"There is no folder {path.parent} to keep the study's record in.")
        path.write_text(json.dumps(fields) + "\n", encoding="ascii", newline="\n")
        return []
    ours = {"kind": header.kind, "seed": header.seed, "quantities": header.rows} | fields["settings"]
    theirs = {"kind": stored.kind, "seed": stored.seed, "quantities": stored.rows} | stored.settings
    if differing := [name for name in ours | theirs if ours.get(name) != theirs.get(name)]:
        raise ValueError(
            f"{path} is the record of a different study: they differ in {listing(differing)}. It is left as it is. "
            "Choose another path, or read it with dmc.read_study."
        )
    replications = read_replications(path, stored)
    if (whole := path.read_bytes().rindex(b"\n") + 1) < path.stat().st_size:
        os.truncate(path, whole)  # A kill cut the last line short.
    return replications


def append(path: Path, replications: Iterable[Replication]) -> None:
    with path.open("a", encoding="ascii", newline="\n") as file:
        for one in replications:
            if not one.lost:
                values = [[value if np.isfinite(value) else None for value in row] for row in one.values.tolist()]
                fields = one._asdict() | {"values": values}
                del fields["lost"]
                file.write(json.dumps(fields) + "\n")


def _damaged(path: Path, line: int) -> ValueError:
    remedy = "Choose another path." if line == 1 else "Delete that line, and its replication will be run again."
    return ValueError(f"Line {line:,} of {path} is damaged. The file is left as it is. {remedy}")
