"""Labels of levels and responses, and how error messages speak of them."""

import difflib
from collections.abc import Iterable

import numpy as np


def label(value: object) -> str:
    """A value as text, as it was typed but for surrounding spaces."""
    # pandas turns a column of whole numbers into floats as soon as one is missing.
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))
    return str(value).strip()


def listing(names: Iterable[object], most: int = 12) -> str:
    """Names in quotes, for a message."""
    quoted = [repr(name) for name in names]
    more = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + more


def suggestion(name: object, known: Iterable[object]) -> str:
    """A sentence that offers the nearest known name, with a leading space; empty if none is near."""
    by_lower_case = {str(candidate).strip().lower(): candidate for candidate in known}
    nearest = difflib.get_close_matches(str(name).lower(), by_lower_case, n=1)
    return f" Did you mean {by_lower_case[nearest[0]]!r}?" if nearest else ""
