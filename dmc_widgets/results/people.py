"""The people within a hierarchical fit."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Never

import pandas as pd

from dmc_widgets.data.labels import listing
from dmc_widgets.numerics.convergence import Diagnostics
from dmc_widgets.results.fit import Fit

if TYPE_CHECKING:
    from dmc_widgets.results.group_fit import GroupFit


class PersonFit(Fit):
    """One person's share of a group's draws. It has converged only if the whole group has."""

    group: GroupFit
    subject: str

    def __init__(self, group: GroupFit, subject: str, data: pd.DataFrame) -> None:
        person = group.hierarchy.subjects.index(subject)
        # Not Fit's own constructor, which would store a prior.
        vars(self).update(
            group=group,
            subject=subject,
            model=group.model,
            data=data,
            values=group.values[:, :, person],
            log_likelihood=group.log_likelihood[:, :, person],
            seed=group.seed,
            ending=group.ending,
            target_ess=0,
        )

    @property
    def prior(self) -> Never:
        """Refusing here stops everything that would go wrong: marginal likelihoods, resuming, checks of the prior."""
        raise ValueError(
            f"Subject {self.subject!r} was fitted within a hierarchy, and has no prior or sampler of their own: their "
            "prior is the population, which was learned from everyone. Do this with the group's fit, or fit this "
            "person alone with dmc.fit."
        )

    @cached_property
    def diagnostics(self) -> Diagnostics:
        subjects = self.group.hierarchy.subjects
        person = subjects.index(self.subject)
        return Diagnostics(*(part.reshape(len(subjects), -1)[person] for part in self.group.diagnostics[1]))

    @property
    def converged(self) -> bool:
        return self.group.converged

    @property
    def verdict(self) -> str:
        return self.group.verdict

    @property
    def fitted(self) -> str:
        return f"{self.model.name} of subject {self.subject}, with {len(self.data):,} trials, within a group"

    def thin(self, every: int) -> Fit:
        return self.group.thin(every).people[self.subject]


class People(Mapping[str, Fit]):
    """A mapping from subject to `Fit`."""

    def __init__(self, fits: Mapping[str, Fit]) -> None:
        self._fits = dict(fits)

    def __getitem__(self, subject: str) -> Fit:
        if subject not in self._fits:
            raise KeyError(f"There is no subject {subject!r}. Subjects are text, and these are {listing(self._fits)}.")
        return self._fits[subject]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fits)

    def __len__(self) -> int:
        return len(self._fits)

    def __repr__(self) -> str:
        return f"The fits of {len(self):,} people: {listing(self)}."

    def summary(self) -> pd.DataFrame:
        """`Fit.summary` indexed by subject and parameter, with `converged`, and `true` if the data were simulated."""
        tables = {}
        for subject, fit in self.items():
            tables[subject] = fit.summary().assign(converged=fit.converged)
            if fit.true_values:
                tables[subject]["true"] = pd.Series(fit.true_values)
        return pd.concat(tables, names=["subject"])
