"""A prior as Python source."""

from collections.abc import Iterator, Mapping

from dmc_widgets.priors.distribution import Distribution
from dmc_widgets.priors.mixture import Mirrored, Mixture


def prior_source(prior: Mapping[str, Distribution]) -> str:
    """The import and the assignment that build it again, as `prior`."""
    families = sorted({name for distribution in prior.values() for name in _families(distribution)})
    entries = "".join(f"    {name!r}: {distribution!r},\n" for name, distribution in prior.items())
    return f"from dmc_widgets.priors import {', '.join(families)}\n\nprior = {{\n{entries}}}"


def _families(distribution: Distribution) -> Iterator[str]:
    yield type(distribution).__name__
    if isinstance(distribution, Mixture):
        for part in distribution.parts[:1] if isinstance(distribution, Mirrored) else distribution.parts:
            yield from _families(part)
