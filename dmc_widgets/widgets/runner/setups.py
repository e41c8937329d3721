"""What the runner's menu offers, and the study and script that a choice from it leads to."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal

from dmc_widgets.models.design import Design
from dmc_widgets.models.model import Model
from dmc_widgets.models.prior import JointPrior
from dmc_widgets.studies.examples import EXAMPLES
from dmc_widgets.studies.recovery import RecoveryStudy, recover
from dmc_widgets.widgets.planner.blueprint import MODELS
from dmc_widgets.widgets.study_controls import literal

_IMPORT_EXAMPLES = "from dmc_widgets.studies.examples import EXAMPLES"
_SCATTER = 0.08  # The SD of true values that vary, as a share of each slider's range.

type Truth = Literal["fixed", "scattered", "prior", "given"]


@dataclass(frozen=True, eq=False)
class Setup:
    """A starting point.

    Attributes:
        source: The Python that makes `model`, and anything else that the script names; empty for the user's own.
        options: Further arguments of `recover`. The script finds them, and a `theta` that is not numbers, under
            their own names after `prefix`.
    """

    title: str
    source: str
    model: Model
    theta: Any
    n: int = 100
    replications: int = 200
    options: Mapping[str, Any] = frozendict()
    prefix: str = ""
    note: str = ""

    @property
    def values(self) -> dict[str, float] | None:
        """The true values, unless they are drawn from something."""
        is_fixed = isinstance(self.theta, Mapping) and all(isinstance(one, Real) for one in self.theta.values())
        return self.model.complete(self.theta) if is_fixed else None

    @property
    def truths(self) -> dict[str, Truth]:
        """The ways to choose each replication's true values, by their names in the menu."""
        ways: dict[str, Truth] = {"fixed": "fixed", "vary around these": "scattered"}
        if self.values is None:
            ways = {"drawn as given": "given"}
        elif "scale" in self.options:
            ways = {"from your population": "fixed"}
        elif self.options.keys() <= {"prior", "derived"}:
            ways["drawn from the prior"] = "prior"
        return ways


@dataclass(frozen=True)
class Request:
    """All that decides a replication's result."""

    setup: Setup
    truth: Truth
    values: dict[str, float]
    n: int
    seed: int

    def study(self, replications: int) -> RecoveryStudy:
        """Checked, but with nothing run."""
        setup, options = self.setup, dict(self.setup.options) | self._scale
        theta = {"given": setup.theta}.get(self.truth, self.values)
        if self.truth == "prior":
            theta = JointPrior(setup.model, options.get("prior"))
        return recover(setup.model, theta, self.n, replications, seed=self.seed, start=False, **options)

    def python(self, replications: int, variable: str = "study") -> str:
        prefix, options = self.setup.prefix, self.setup.options
        theta = {
            "given": f"theta = {prefix}theta" if prefix else "",
            "prior": "from dmc_widgets.models.prior import JointPrior\n"
            f"theta = JointPrior(model{f', {prefix}prior' if 'prior' in options else ''})",
        }.get(self.truth, f"theta = {literal(self.values)}")
        named = {"n": self.n, "replications": replications, **{name: prefix + name for name in options}}
        arguments = ", ".join(f"{name}={value}" for name, value in (named | self._scale | {"seed": self.seed}).items())
        source = self.setup.source or f"# Yours: {', '.join(['model', *['theta'] * (not theta), *options])}."
        lines = [source, theta, f"{variable} = dmc.recover(model, theta, {arguments})", f"{variable}.summary()"]
        return "\n".join(filter(None, lines))

    @property
    def label(self) -> str:
        truth = next(name for name, one in self.setup.truths.items() if one == self.truth)
        return f"{self.setup.title.partition(':')[0]}; {self.n:,} trials per cell; true values {truth}"

    @property
    def _scale(self) -> dict[str, Any]:
        ranges = {name: one.slider for name, one in self.setup.model.descriptions.items()}
        sds = {name: float(f"{_SCATTER * (high - low):.2g}") for name, (low, high) in ranges.items()}
        return {"scale": sds} if self.truth == "scattered" else {}


def presets() -> dict[str, Setup]:
    """The paper's recovery studies of one model, by number, then each built-in model in a two-choice design."""
    setups = {}
    for name, example in EXAMPLES.items():
        if example.rival is None:
            options = example.arguments
            main = {key: options.pop(key) for key in ("model", "theta", "n", "replications")}
            source = f"{_IMPORT_EXAMPLES}\nexample = EXAMPLES[{name!r}]\nmodel = example.model"
            note = f"What Heathcote et al. (2019) found with this preset's values: {example.published}"
            setups[name] = Setup(
                f"Example {name}: {example.title}", source, **main, options=options, prefix="example.", note=note
            )
    design = Design({"S": ["left", "right"]}, ["left", "right"])
    for name, kind in MODELS.items():
        model = kind(design)
        setups[name] = Setup(f"{name}, two choices", f"model = dmc.{name}(dmc.{design!r})", model, model.defaults)
    return setups
