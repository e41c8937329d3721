"""Makes a kernel of arithmetic that was recorded from Python, with no compiling."""

from collections.abc import Callable, Sequence

import numpy as np

from dmc_widgets.numerics.arrays import Floats, Ints
from dmc_widgets.numerics.interpreter import run_steps
from dmc_widgets.numerics.jit import Kernel, call_kernel, float_from_bits, scratch
from dmc_widgets.numerics.tape import Tape, Untraceable, Value

_ROOM = 8192  # Numbers on the stack, shared by all registers.
_WIDTH = 16
_MOST_REGISTERS = _ROOM // _WIDTH
# A role's header: how to call the interpreter, the step count, the register of the result, the number of values, and
# where its constants start and end. Each constant is a register and the bits of a float.
_STEPS, _RESULT, _SIZE, _FIRST_CONSTANT, _END_CONSTANT, _HEADER = range(2, 8)

type Formula = Callable[[Sequence[Value], Value], Value]


@Kernel
def _replay(context: Ints, values: Floats, times: Floats, n: int, wins: int, out: Floats) -> None:
    at, registers = wins * _HEADER, scratch(_ROOM)
    size, result = context[at + _SIZE], context[at + _RESULT] * _WIDTH
    for k in range(size):
        for i in range(_WIDTH):
            registers[k * _WIDTH + i] = values[k]
    for k in range(context[at + _FIRST_CONSTANT], context[at + _END_CONSTANT], 2):
        first, constant = context[k] * _WIDTH, float_from_bits(context[k + 1])
        for i in range(_WIDTH):
            registers[first + i] = constant
    for start in range(0, n, _WIDTH):
        for i in range(_WIDTH):
            registers[size * _WIDTH + i] = times[min(start + i, n - 1)]
        call_kernel(context[at], context[at + 1], registers, registers, context[at + _STEPS], _WIDTH, registers)
        for i in range(min(_WIDTH, n - start)):
            out[start + i] += registers[result + i]


class RecordedKernel:
    """A kernel from two formulas of `size` values and a time. Raises `Untraceable` if they cannot be recorded."""

    def __init__(self, log_survivor: Formula, log_density: Formula, size: int) -> None:
        headers: list[int] = []
        constants: list[int] = []
        self._steps = []
        for formula in (log_survivor, log_density):
            tape = Tape(size + 1)
            result = tape.register(formula(tape.inputs[:-1], tape.inputs[-1]))
            registers, steps = tape.registers(), tape.steps()
            if registers.size > _MOST_REGISTERS:
                raise Untraceable(f"it takes more than {_MOST_REGISTERS} steps")
            first = 2 * _HEADER + len(constants)
            for register in np.setdiff1d(np.arange(size + 1, registers.size), steps[:, 1]):
                constants += [int(register), int(registers.view(np.int64)[register])]
            headers += [
                run_steps.address,
                steps.ctypes.data,
                len(steps),
                result,
                size,
                first,
                2 * _HEADER + len(constants),
            ]
            self._steps.append(steps)  # The header holds only their address.
        self._context = np.array(headers + constants, dtype=np.int64)
        self.address, self.context = _replay.address, self._context.ctypes.data

    def raise_deferred(self) -> None:
        """Recorded arithmetic raises nothing."""
