"""Records the arithmetic that plain Python does on parameters, so that compiled code can replay it.

A model's rules, and a user's, run once with `Symbol`s in place of numbers. What comes out is a short list of steps
for `interpreter`. Nothing is compiled per model, and equal expressions share a register, which is how cells with the
same parameters come to be merged.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
lazy import scipy.special

from dmc_widgets.numerics.arrays import Floats, Ints
from dmc_widgets.numerics.interpreter import STEP_WIDTH, Op

type Value = Any
"""A number, or a `Symbol` that stands for one."""

_MOST_BRANCHES = 64


class Untraceable(TypeError):
    """A function needs the actual value of a parameter, so its arithmetic cannot be recorded."""


class Tape:
    """Steps over numbered registers, of which the first are the inputs."""

    def __init__(self, inputs: int) -> None:
        self.inputs = [Symbol(self, register) for register in range(inputs)]
        self._initial = [math.nan] * inputs
        self._steps: list[tuple[int, ...]] = []
        self._known: dict[float | tuple[int, ...], int] = {}
        self._decisions: dict[int, bool] | None = None

    def register(self, value: Value) -> int:
        if isinstance(value, Symbol):
            return value.register
        try:
            number = float(value)
        except TypeError, ValueError:
            raise Untraceable(f"a number was expected, not {value!r}") from None
        if number not in self._known:
            self._known[number] = len(self._initial)
            self._initial.append(number)
        return self._known[number]

    def record(self, op: Op, *arguments: Value) -> Symbol:
        key = (op, *map(self.register, arguments))
        if key not in self._known:
            self._known[key] = len(self._initial)
            self._initial.append(math.nan)
            self._steps.append((op, self._known[key], *key[1:], 0, 0)[:STEP_WIDTH])
        return Symbol(self, self._known[key])

    def steps(self) -> Ints:
        return np.array(self._steps, dtype=np.int64).reshape(-1, STEP_WIDTH)

    def registers(self) -> Floats:
        """Fresh registers, with the constants in place."""
        return np.array(self._initial)

    def follow_branches(self, function: Callable[[], Value]) -> Value:
        """Call a function once for each way through its `if`s, and join the results into one value."""
        budget = iter(range(_MOST_BRANCHES))

        def explore(decisions: dict[int, bool]) -> Value:
            if next(budget, None) is None:
                raise Untraceable("it has too many branches, or a loop whose length depends on a parameter")
            self._decisions = decisions
            try:
                return function()
            except _Fork as fork:
                condition = fork.condition
            finally:
                self._decisions = None
            yes, no = (explore(decisions | {condition.register: choice}) for choice in (True, False))
            return select(condition, yes, no)

        return explore({})

    def decide(self, condition: Symbol) -> bool:
        if self._decisions is None:
            raise Untraceable("it branches on a parameter")
        if condition.register not in self._decisions:
            raise _Fork(condition)
        return self._decisions[condition.register]


class _Fork(BaseException):
    """Unwinds a traced function at an `if` that has not been decided. A user's `except Exception` lets it by."""

    def __init__(self, condition: Symbol) -> None:
        self.condition = condition


def _apply(op: Op, on_numbers: Callable[..., Any], *arguments: Value) -> Value:
    for argument in arguments:
        if isinstance(argument, Symbol):
            return argument.tape.record(op, *arguments)
    return on_numbers(*arguments)


def is_constant(value: Value, number: float) -> bool:
    return isinstance(value, int | float) and value == number


def add(a: Value, b: Value) -> Value:
    return b if is_constant(a, 0) else a if is_constant(b, 0) else _apply(Op.ADD, operator.add, a, b)


def subtract(a: Value, b: Value) -> Value:
    return a if is_constant(b, 0) else _apply(Op.SUBTRACT, operator.sub, a, b)


def multiply(a: Value, b: Value) -> Value:
    if is_constant(a, 0) or is_constant(b, 0):
        return 0.0
    return b if is_constant(a, 1) else a if is_constant(b, 1) else _apply(Op.MULTIPLY, operator.mul, a, b)


def divide(a: Value, b: Value) -> Value:
    return a if is_constant(b, 1) else _apply(Op.DIVIDE, operator.truediv, a, b)


def power(base: Value, exponent: Value) -> Value:
    if isinstance(exponent, int | float) and 2 * exponent in range(-8, 9):  # libm's pow is 20 times slower.
        result = math.prod([base] * int(abs(exponent)), start=sqrt(base) if exponent % 1 else 1.0)
        return result if exponent >= 0 else 1 / result
    return _apply(Op.POWER, operator.pow, base, exponent)


def less(a: Value, b: Value) -> Value:
    return _apply(Op.LESS, operator.lt, a, b)


def less_equal(a: Value, b: Value) -> Value:
    return _apply(Op.LESS_EQUAL, operator.le, a, b)


def select(condition: Value, yes: Value, no: Value) -> Value:
    if isinstance(condition, Symbol):
        return condition.tape.record(Op.SELECT, condition, yes, no)
    return yes if condition else no


def minimum(a: Value, b: Value) -> Value:
    return select(less(b, a), b, a)


def maximum(a: Value, b: Value) -> Value:
    return select(less(a, b), b, a)


def exp(x: Value) -> Value:
    return _apply(Op.EXP, np.exp, x)


def log(x: Value) -> Value:
    return -math.inf if is_constant(x, 0) else _apply(Op.LOG, np.log, x)


def sqrt(x: Value) -> Value:
    return _apply(Op.SQRT, np.sqrt, x)


def normal_cdf(x: Value) -> Value:
    return _apply(Op.NORMAL_CDF, scipy.special.ndtr, x)


def log_normal_cdf(x: Value) -> Value:
    return _apply(Op.LOG_NORMAL_CDF, scipy.special.log_ndtr, x)


def _swapped(function: Callable[[Value, Value], Value]) -> Callable[[Value, Value], Value]:
    return lambda a, b: function(b, a)


FUNCTIONS: dict[str, Callable[..., Value]] = {
    "add": add,
    "subtract": subtract,
    "multiply": multiply,
    "divide": divide,
    "power": power,
    "negative": lambda x: subtract(0.0, x),
    "absolute": lambda x: maximum(x, -x),
    "square": lambda x: x * x,
    "sqrt": sqrt,
    "exp": exp,
    "expm1": lambda x: select(abs(x) < 1e-5, x + x * x / 2, exp(x) - 1),
    "log": log,
    "log1p": lambda x: select(abs(x) < 1e-5, x - x * x / 2, log(1 + x)),
    "log2": lambda x: log(x) / math.log(2),
    "log10": lambda x: log(x) / math.log(10),
    "tanh": lambda x: 1 - 2 / (1 + exp(2 * x)),
    "expit": lambda x: 1 / (1 + exp(-x)),
    "logit": lambda p: log(p / (1 - p)),
    "ndtr": normal_cdf,
    "log_ndtr": log_normal_cdf,
    "erf": lambda x: 1 - 2 * normal_cdf(-math.sqrt(2) * x),
    "erfc": lambda x: 2 * normal_cdf(-math.sqrt(2) * x),
    "minimum": minimum,
    "maximum": maximum,
    "clip": lambda x, lowest, highest: minimum(maximum(x, lowest), highest),
    "where": select,
    "less": less,
    "less_equal": less_equal,
    "greater": _swapped(less),
    "greater_equal": _swapped(less_equal),
    "equal": lambda a, b: less_equal(a, b) * less_equal(b, a),
    "not_equal": lambda a, b: less(a, b) + less(b, a),
    "logical_and": lambda a, b: select(a, b, 0.0),
    "logical_or": lambda a, b: select(a, 1.0, b),
    "logical_not": lambda a: select(a, 0.0, 1.0),
}
"""What can be recorded, by its name in NumPy or `scipy.special`."""


def _record_named(name: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Value:
    if name not in FUNCTIONS or keywords:
        raise Untraceable(f"it calls {name}()")
    return FUNCTIONS[name](*arguments)


class Symbol:
    """A number that is not known yet. Arithmetic on it is recorded on its tape."""

    __slots__ = ("register", "tape")

    def __init__(self, tape: Tape, register: int) -> None:
        self.tape = tape
        self.register = register

    __add__, __radd__ = add, _swapped(add)
    __sub__, __rsub__ = subtract, _swapped(subtract)
    __mul__, __rmul__ = multiply, _swapped(multiply)
    __truediv__, __rtruediv__ = divide, _swapped(divide)
    __pow__, __rpow__ = power, _swapped(power)
    __lt__, __gt__ = less, _swapped(less)
    __le__, __ge__ = less_equal, _swapped(less_equal)
    __eq__, __ne__ = FUNCTIONS["equal"], FUNCTIONS["not_equal"]
    __and__ = __rand__ = FUNCTIONS["logical_and"]
    __or__ = __ror__ = FUNCTIONS["logical_or"]
    __invert__, __neg__, __abs__ = FUNCTIONS["logical_not"], FUNCTIONS["negative"], FUNCTIONS["absolute"]

    def __bool__(self) -> bool:
        return self.tape.decide(self)

    def __float__(self) -> float:
        raise Untraceable("it passes a parameter to a function that needs an actual number")

    def __array_ufunc__(self, function: np.ufunc, _method: str, *arguments: Any, **keywords: Any) -> Value:
        return _record_named(function.__name__, arguments, keywords)

    def __array_function__(self, function: Any, _types: Any, arguments: tuple[Any, ...], keywords: Any) -> Value:
        return _record_named(function.__name__, arguments, keywords)
