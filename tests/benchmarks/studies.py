"""How long Example 1.5 takes, by default and on each kind of pool, and how a study's memory grows."""

import resource
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from time import monotonic

from joblib.externals import loky

import dmc_widgets as dmc
from dmc_widgets.numerics.threads import available_cores

MANY = 20_000


def timed(replications, executor=None):
    start, times = monotonic(), []
    study = dmc.paper_example("1.5", replications, 1, executor=executor, progress=lambda _: times.append(monotonic()))
    return study, times[0] - start, monotonic() - start


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main():
    cores = available_cores()
    timed(20, ThreadPoolExecutor(1))
    before = peak_megabytes()
    print(f"Example 1.5, 200 replications, {cores} cores (target 10 s)\n{'':12}{'first, s':>10}{'all, s':>10}")
    study, first, total = timed(200)
    print(f"{'default':12}{first:10.2f}{total:10.2f}")
    print(f"  peak memory of this process: {before:.0f} MB after 20 replications, {peak_megabytes():.0f} MB after 200")
    for name, pool in {"threads": ThreadPoolExecutor, "processes": loky.ProcessPoolExecutor}.items():
        with pool(cores) as executor:
            _, first, total = timed(200, executor)
        print(f"{name:12}{first:10.2f}{total:10.2f}")

    # What a study keeps does not depend on the values, so copies stand for the replications that would take minutes.
    tracemalloc.start()
    one = study.ended[0]
    copies = tuple(one._replace(number=number + 1, values=one.values.copy()) for number in range(MANY))
    large = replace(study, requested=MANY, ended=copies)
    kept = tracemalloc.get_traced_memory()[0]
    large.summary(), large.table()
    peak = tracemalloc.get_traced_memory()[1]
    print(f"{MANY:,} replications keep {kept / 1e6:.0f} MB, and {peak / 1e6:.0f} MB with their tables (target 1 GB)")


if __name__ == "__main__":
    main()
