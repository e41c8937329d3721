"""Runs the examples of Heathcote et al. (2019) for docs/recovery.md: all, which takes minutes, or those named."""

import sys
import warnings

import numpy as np
from scipy import stats

import dmc_widgets as dmc
from dmc_widgets.studies.examples import EXAMPLES


def report(name):
    example, study = EXAMPLES[name], dmc.paper_example(name, seed=1, progress=False)
    print(f"\nExample {name}: {example.title}. Published: {example.published}\n{study.verdict}")
    if example.rival:
        print(study.summary().xs("tied", level="fitted").round(3))
        return
    print(study.summary()[["true", "lower", "median", "upper", "width", "coverage", "detected"]].round(3).to_string())
    if example.fitted:
        correlations = study.refit(1).correlations()
        pairs = correlations.where(np.triu(np.ones(correlations.shape, bool), 1)).stack().dropna()
        print(f"Strongest correlation: {pairs.abs().idxmax()}, {pairs[pairs.abs().idxmax()]:.3f}")
    for effect in example.derived or ():
        p = study.table().set_index("parameter").loc[effect, "positive"]
        uniform = stats.kstest(p, "uniform").pvalue
        print(f"{effect}: least p {p.min():.4f}, {(p > 0.995).mean():.1%} over 0.995; if uniform, p = {uniform:.2g}")


if __name__ == "__main__":
    warnings.simplefilter("ignore", dmc.ConvergenceWarning)  # Each verdict is printed.
    for name in sys.argv[1:] or EXAMPLES:
        report(name)
