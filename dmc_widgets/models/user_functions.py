"""Calls the functions that users write: on numbers, or on symbols to record them, with errors that can be read."""

import inspect
import math
import traceback
from collections.abc import Callable, Collection, Mapping
from numbers import Real
from types import CellType, FunctionType, ModuleType, SimpleNamespace
from typing import Any, Self

import numpy as np

from dmc_widgets.data.labels import suggestion
from dmc_widgets.numerics import tape
from dmc_widgets.numerics.arrays import Floats
from dmc_widgets.numerics.special import LOG_ROOT_2PI
from dmc_widgets.numerics.tape import Symbol, Untraceable, Value

_LIBRARIES = ("numpy", "scipy", "pandas", "dmc_widgets")

_MATH: dict[str, Callable[..., Value]] = {
    name: function for name, function in tape.FUNCTIONS.items() if hasattr(math, name)
} | {"fabs": abs, "pow": tape.power}

_NORM = SimpleNamespace(
    cdf=lambda x, loc=0, scale=1: tape.normal_cdf((x - loc) / scale),
    sf=lambda x, loc=0, scale=1: tape.normal_cdf((loc - x) / scale),
    logcdf=lambda x, loc=0, scale=1: tape.log_normal_cdf((x - loc) / scale),
    logsf=lambda x, loc=0, scale=1: tape.log_normal_cdf((loc - x) / scale),
    pdf=lambda x, loc=0, scale=1: tape.exp(-0.5 * ((x - loc) / scale) ** 2 - LOG_ROOT_2PI) / scale,
    logpdf=lambda x, loc=0, scale=1: -0.5 * ((x - loc) / scale) ** 2 - LOG_ROOT_2PI - tape.log(scale),
)


class ModelError(ValueError):
    """A mistake in a function that the user gave to a model."""


class UserFunction:
    """A user's function, with the role that messages know it by."""

    def __init__(self, function: Callable[..., Any], role: str) -> None:
        if not callable(function):
            raise TypeError(f"{role} must be a function, not {function!r}.")
        self.function, self.role = function, role
        self.arguments = list(inspect.signature(function).parameters)
        self._takes_arrays = True

    def taking(self, leading: list[str], names: Collection[str]) -> Self:
        """Check that after the `leading` arguments it asks only for these names, and keep those as `arguments`."""
        given = list(inspect.signature(self.function).parameters.values())
        expected = f"{self.role}({', '.join([*leading, *names])})"
        if len(given) < len(leading) or any(one.name in names for one in given[: len(leading)]):
            raise ModelError(f"Your function {self.role} must start with {' and '.join(leading)}, as in {expected}.")
        rest = given[len(leading) :]
        for one in rest:
            if one.name not in names and one.default is one.empty and one.kind is not one.VAR_KEYWORD:
                raise ModelError(
                    f"Your function {self.role} takes {one.name!r}, which is not one of its parameters."
                    f"{suggestion(one.name, names)} It can be {expected}; non-decision time is added for you."
                )
        takes_all = any(one.kind is one.VAR_KEYWORD for one in rest)
        self.arguments = [name for name in names if takes_all or name in self.arguments]
        return self

    def __call__(self, *leading: Any, **arguments: Any) -> Any:
        return self._call(self.function, leading, arguments)

    def call_traced(self, arguments: Mapping[str, Value], *leading: Value) -> Value:
        """The function's one number, recorded on their tape if any of the arguments are symbols."""
        symbol = next((value for value in [*leading, *arguments.values()] if isinstance(value, Symbol)), None)
        if any(map(_is_array, arguments.values())):
            return self.call_elementwise(arguments, *leading)
        if symbol is None:
            return self._number(self(*leading, **arguments))
        function = _accepting_symbols(self.function, {})
        return symbol.tape.follow_branches(lambda: self._number(self._call(function, leading, arguments)))

    def call_elementwise(self, arguments: Mapping[str, Value], *leading: Value) -> Floats:
        """The function at each entry of the arrays among its arguments, in one call if it takes arrays."""
        given = [*leading, *arguments.values()]
        size = next(len(value) for value in given if _is_array(value))
        if self._takes_arrays:
            try:
                return self.array(self(*leading, **arguments), size)
            except ModelError:
                self._takes_arrays = False  # If the fault is another, it comes up again below.
        rows = zip(*(value.tolist() if _is_array(value) else [value] * size for value in given), strict=True)
        named = ((row[: len(leading)], dict(zip(arguments, row[len(leading) :], strict=True))) for row in rows)
        return np.array([self._number(self(*first, **rest)) for first, rest in named])

    def array(self, result: Any, n: int) -> Floats:
        """A result that must be n numbers."""
        if np.shape(result) != (n,) or np.asarray(result).dtype.kind not in "biuf":
            found = f"an array of shape {np.shape(result)}" if np.ndim(result) else f"{result!r:.60}"
            raise ModelError(f"Your function {self.role} must return an array of n = {n} numbers, but it gave {found}.")
        return np.asarray(result, dtype=float)

    def _number(self, result: Any) -> Value:
        if isinstance(result, Symbol):
            return result
        if isinstance(result, Real) or (isinstance(result, np.ndarray) and result.shape == ()):
            return float(result)
        advice = " Is a return missing?" if result is None else ""
        raise ModelError(f"Your function {self.role} must return one number, but it returned {result!r:.60}.{advice}")

    def _call(self, function: Callable[..., Any], leading: tuple[Any, ...], arguments: Mapping[str, Any]) -> Any:
        try:
            with np.errstate(all="ignore"):
                return function(*leading, **arguments)
        except Exception as error:
            if any(isinstance(value, Symbol) for value in [*leading, *arguments.values()]):
                raise Untraceable(f"{self.role} cannot be recorded{self._place(error)}: {error}") from error
            given = ", ".join(f"{name}={value!r:.20}" for name, value in arguments.items())
            raise ModelError(
                f"Your function {self.role} failed{self._place(error)}, given {given or 'no parameters'}: "
                f"{type(error).__name__}: {error}"
            ) from error

    def _place(self, error: Exception) -> str:
        source = getattr(getattr(self.function, "__code__", None), "co_filename", None)
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == source]
        return f" at line {frames[-1].lineno} ({frames[-1].line})".removesuffix(" ()") if frames else ""


def _is_array(value: Value) -> bool:
    return isinstance(value, np.ndarray) and value.ndim > 0


class _Namespace:
    """A module whose members accept symbols."""

    def __init__(self, module: ModuleType) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        return _accepting_symbols(getattr(self._module, name), {})


def _accepting_symbols(value: Any, copies: dict[int, FunctionType]) -> Any:
    """A stand-in for something that a user's function refers to.

    NumPy hands symbols over by itself. `math` and `scipy.stats.norm` cannot, so the function is copied with those
    names swapped, and so are the helper functions that it calls. The original is left as it is.
    """
    if isinstance(value, ModuleType):
        return _Namespace(value)
    if type(value).__name__ == "norm_gen":
        return _NORM
    owner = getattr(value, "__module__", None) or ""
    if owner == "math":
        return _MATH.get(value.__name__, value)
    if not isinstance(value, FunctionType) or owner.partition(".")[0] in _LIBRARIES:
        return value
    if id(value) not in copies:
        names, cells = dict(value.__globals__), tuple(CellType() for _ in value.__closure__ or ())
        copies[id(value)] = FunctionType(value.__code__, names, None, value.__defaults__, cells, value.__kwdefaults__)
        for name in _names_in(value.__code__) & names.keys():
            names[name] = _accepting_symbols(names[name], copies)
        for cell, original in zip(cells, value.__closure__ or (), strict=True):
            cell.cell_contents = _accepting_symbols(original.cell_contents, copies)
    return copies[id(value)]


def _names_in(code: Any) -> set[str]:
    return set(code.co_names).union(*(_names_in(inner) for inner in code.co_consts if inspect.iscode(inner)))
