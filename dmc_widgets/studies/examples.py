"""The LBA examples of Heathcote et al. (2019), Dynamic models of choice, as studies that are ready to run."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from dmc_widgets.data.labels import listing
from dmc_widgets.models.design import Design
from dmc_widgets.models.lba import LBA
from dmc_widgets.models.model import Model
from dmc_widgets.models.prior import Priors
from dmc_widgets.priors import Normal
from dmc_widgets.results.contrasts import Quantity
from dmc_widgets.studies.model_recovery import ModelRecovery, recover_models
from dmc_widgets.studies.recovery import RecoveryStudy, recover


@dataclass(frozen=True)
class Example:
    """For most of the attributes, see `recover`.

    Attributes:
        published: What the paper found.
        rival: If set, the example is a model recovery, in which this simpler model competes with `model`.
    """

    title: str
    published: str
    model: Model
    theta: Mapping[str, float]
    n: int
    replications: int
    fitted: Model | None = None
    derived: Mapping[str, Quantity] | None = None
    rival: Model | None = None

    @property
    def prior(self) -> Priors:
        return paper_prior(self.fitted or self.model)

    @property
    def arguments(self) -> dict[str, Any]:
        """What to give `recover`."""
        names = "model", "theta", "n", "replications", "prior", "fitted", "derived"
        return {name: value for name in names if (value := getattr(self, name)) is not None}


def paper_prior(model: Model) -> Priors:
    """The paper's priors, for any of these LBAs."""
    positive, t0 = Normal(1, 1, lower=0), Normal(0.3, 0.25, lower=0.1)
    return {
        name: Normal(1 if member.levels.get("M") == "false" else 2, 3)
        if member.family == "mean_v"
        else {"t0": t0}.get(member.family, positive)
        for name, member in model.members.items()
    }


def _examples() -> dict[str, Example]:
    correct = {"s1": "r1", "s2": "r2"}
    choice = Design({"S": ["s1", "s2"]}, ["r1", "r2"], correct)
    mixed = Design({"S": ["s1", "s2"], "errors": ["many", "few"]}, ["r1", "r2"], correct)
    detection = Design({"S": ["s1"]}, ["r1"], {"s1": "r1"})
    start = {"A": 0.5, "B": 1.0, "t0": 0.2}
    equal = start | {"mean_v.true": 4.0, "mean_v.false": 3.0, "sd_v": 1.0}
    many = start | {"mean_v.true": 4.0, "mean_v.false": 3.0, "sd_v.true": 0.5}
    few = many | {"mean_v.false": 1.5}
    rates = {"mean_v.many.true": 4.0, "mean_v.few.true": 4.0, "mean_v.many.false": 3.0, "mean_v.few.false": 1.5}
    both = start | rates | {"sd_v.true": 0.5}
    free, unequal = LBA(choice, fixed={}), LBA(choice, {"sd_v": "M"})
    by_errors = {"mean_v": ["errors", "M"], "sd_v": "M"}
    full, tied = LBA(mixed, by_errors), LBA(mixed, by_errors, tie={"mean_v.few.true": "mean_v.many.true"})
    effects = {
        "matching effect": {"mean_v.many.true": 1, "mean_v.few.true": -1},
        "mismatching effect": {"mean_v.many.false": 1, "mean_v.few.false": -1},
    }

    def fixing(name: str, value: float, published: str) -> Example:
        fitted = LBA(choice, fixed={name: value})
        return Example(f"{name} fixed at {value:g}", published, free, equal, 10_000, 1, fitted)

    def detecting(title: str, **fixed: float) -> Example:
        model = LBA(detection, {"mean_v": []}, {"sd_v": 1} | fixed)
        theta = {name: (start | {"mean_v": 4.0})[name] for name in model.parameters}
        return Example(title, "Recovered about as well as with choices.", model, theta, 20_000, 1)

    like_sd_v = "As good as fixing sd_v, or better."
    return {
        "1.0": Example("Nothing fixed", "Only t0 is recovered.", free, equal, 10_000, 1),
        "1.1": fixing("sd_v", 1, "Accurate and precise, though B and t0 correlate -0.995."),
        "1.2": fixing("sd_v", 2, "Every estimate but t0 doubles."),
        "1.3a": fixing("B", 1, "Worse than fixing sd_v, with higher correlations."),
        "1.3b": fixing("mean_v.true", 4, like_sd_v),
        "1.3c": fixing("mean_v.false", 3, like_sd_v),
        "1.3d": fixing("A", 0.5, "Markedly worse than fixing any other."),
        "1.4": Example("Unequal sd_v, 20,000 trials", "Recovery is excellent.", unequal, many, 10_000, 1),
        "1.5": Example("200 trials, 25% errors", "Bias is 1% to 5%; coverage 90% to 95%.", unequal, many, 100, 200),
        "1.6": detecting("One accumulator"),
        "1.7": detecting("LATER", A=0),
        "1.8": Example(
            "20,000 trials, 2.5% errors", "Unbiased; intervals 1.1 to 2 times those of 1.4.", unequal, few, 10_000, 1
        ),
        "1.9": Example("200 trials, 2.5% errors", "Far more bias and uncertainty than 1.5.", unequal, few, 100, 200),
        "1.10": Example(
            "Both error rates as a factor",
            "The null effect's p values are uniform, and the real one's all exceed 0.995.",
            *(full, both, 50, 200),
            derived=effects,
        ),
        "1.11": Example(
            "The two matching rates tied",
            "The simpler model wins in 77% by DIC, 83% by BPIC and 67% by WAIC.",
            *(full, both, 50, 200),
            rival=tied,
        ),
    }


EXAMPLES = _examples()
"""By the paper's numbers. With one seed, 1.0 to 1.3d have the same data, as do 1.10 and 1.11."""


def paper_example(
    name: str, replications: int | None = None, seed: int | None = None, **options: Any
) -> RecoveryStudy | ModelRecovery:
    """Run one of the paper's examples, "1.0" to "1.11", under its priors.

    Args:
        replications: By default the paper's: 200 of a small sample, or one of 20,000 trials.
        options: For `recover`, or for `recover_models` in Example 1.11.
    """
    if not isinstance(name, str):
        raise TypeError("Give the example's number as text, as in '1.10', which is not '1.1'.")
    if name not in EXAMPLES:
        raise ValueError(f"There is no example {name!r}. They are {listing(EXAMPLES, 20)}.")
    example = EXAMPLES[name]
    options |= {"replications": example.replications if replications is None else replications, "seed": seed}
    if example.rival is None:
        return recover(**example.arguments | options)
    models = {"full": example.model, "tied": example.rival}
    own: dict[str, Any] = {"n": example.n, "prior": {label: paper_prior(model) for label, model in models.items()}}
    return recover_models(models, {"full": example.theta}, **own | options)
