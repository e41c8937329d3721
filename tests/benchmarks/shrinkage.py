"""How long Shrinkage takes from a slider's move to the new picture. Run it as `python -m tests.benchmarks.shrinkage`.

For one core, put `taskset -c 0` before that.
"""

import time

import numpy as np
import pandas as pd

import dmc_widgets as dmc

OPENING = {"people": 12, "trials": 20, "spread": 1.0}
CHANGES = [{}, {"trials": 4}, {"trials": 200}, {"people": 3}, {"people": 20}, {"spread": 0.1}, {"spread": 3.0}]
SEEDS = (1, 2, 3)


def main():
    widget, rows = dmc.Shrinkage(), []
    widget.background.wait()
    for change in CHANGES:
        times, converged = [], 0
        for seed in SEEDS:
            began = time.perf_counter(), time.process_time()
            widget.set(**OPENING | change, seed=seed)
            converged += not widget.pooling.caution
            times.append((time.perf_counter() - began[0], time.process_time() - began[1]))
        (wall, cpu), slowest = np.median(times, axis=0), np.max(times, axis=0)[1]
        found = {"seconds": wall, "CPU seconds": cpu, "most CPU": slowest, "converged": f"{converged} of {len(SEEDS)}"}
        rows.append(OPENING | change | found)
    print(pd.DataFrame(rows).round(2).to_string(index=False))


if __name__ == "__main__":
    main()
