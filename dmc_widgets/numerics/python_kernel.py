"""Lets compiled code call a Python function as it would any kernel."""

import ctypes
from collections.abc import Callable

import numpy as np

from dmc_widgets.numerics.arrays import Floats

_DOUBLES = ctypes.POINTER(ctypes.c_double)
_SIGNATURE = ctypes.CFUNCTYPE(None, ctypes.c_void_p, _DOUBLES, _DOUBLES, ctypes.c_int64, ctypes.c_int64, _DOUBLES)


class PythonKernel:
    """Wraps `function(values, times, wins)`, which returns the logs to add. There are `size` values.

    An exception cannot pass through compiled code. So it is held, everything is impossible from then on, and the
    caller gets it from `raise_deferred`.
    """

    context = 0

    def __init__(self, function: Callable[[list[float], Floats, bool], Floats], size: int) -> None:
        self._function, self._size = function, size
        self._error: BaseException | None = None
        self._callback = _SIGNATURE(self._call)
        self.address = int(ctypes.cast(self._callback, ctypes.c_void_p).value or 0)

    def _call(self, _context: int, values: Floats, times: Floats, n: int, wins: int, out: Floats) -> None:
        logs = np.ctypeslib.as_array(out, (n,))
        try:
            if self._error is None:
                logs += self._function(list(values[: self._size]), np.ctypeslib.as_array(times, (n,)), bool(wins))
        except BaseException as error:
            self._error = error
        if self._error is not None:
            logs[:] = -np.inf

    def raise_deferred(self) -> None:
        error, self._error = self._error, None
        if error is not None:
            raise error
