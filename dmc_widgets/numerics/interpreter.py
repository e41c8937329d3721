"""Runs recorded arithmetic (see `tape`) on whole rows of numbers at a time."""

import math
from enum import IntEnum

from dmc_widgets.numerics import special
from dmc_widgets.numerics.arrays import Floats, Ints
from dmc_widgets.numerics.jit import Kernel
from dmc_widgets.numerics.special import exp, log


class Op(IntEnum):
    ADD = 0
    SUBTRACT = 1
    MULTIPLY = 2
    DIVIDE = 3
    LESS = 4
    LESS_EQUAL = 5
    SELECT = 6
    EXP = 7
    LOG = 8
    SQRT = 9
    POWER = 10
    NORMAL_CDF = 11
    LOG_NORMAL_CDF = 12


STEP_WIDTH = 5
"""A step is an operation, the register that it writes, and the three that it may read."""


@Kernel
def run_steps(steps: Ints, registers: Floats, _times: Floats, count: int, width: int, _out: Floats) -> None:
    """Carry out `count` steps, where each register is a row of `width` numbers."""
    for step in range(0, count * STEP_WIDTH, STEP_WIDTH):
        op, to = steps[step], steps[step + 1] * width
        a, b, c = steps[step + 2] * width, steps[step + 3] * width, steps[step + 4] * width
        if op == Op.ADD:
            for i in range(width):
                registers[to + i] = registers[a + i] + registers[b + i]
        elif op == Op.SUBTRACT:
            for i in range(width):
                registers[to + i] = registers[a + i] - registers[b + i]
        elif op == Op.MULTIPLY:
            for i in range(width):
                registers[to + i] = registers[a + i] * registers[b + i]
        elif op == Op.DIVIDE:
            for i in range(width):
                registers[to + i] = registers[a + i] / registers[b + i]
        elif op == Op.LESS:
            for i in range(width):
                registers[to + i] = 1.0 if registers[a + i] < registers[b + i] else 0.0
        elif op == Op.LESS_EQUAL:
            for i in range(width):
                registers[to + i] = 1.0 if registers[a + i] <= registers[b + i] else 0.0
        elif op == Op.SELECT:
            for i in range(width):
                yes, no = registers[b + i], registers[c + i]
                registers[to + i] = yes if registers[a + i] != 0.0 else no
        elif op == Op.EXP:
            for i in range(width):
                registers[to + i] = exp(registers[a + i])
        elif op == Op.LOG:
            for i in range(width):
                registers[to + i] = log(registers[a + i])
        elif op == Op.SQRT:
            for i in range(width):
                registers[to + i] = math.sqrt(registers[a + i])
        elif op == Op.POWER:
            for i in range(width):
                registers[to + i] = registers[a + i] ** registers[b + i]
        elif op == Op.NORMAL_CDF:
            for i in range(width):
                registers[to + i] = special.normal_cdf(registers[a + i])
        else:
            for i in range(width):
                registers[to + i] = special.log_normal_cdf(registers[a + i])
