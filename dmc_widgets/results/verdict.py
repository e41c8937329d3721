"""Says in plain words whether chains have converged and, if not, what to try."""

import numpy as np

from dmc_widgets.numerics.arrays import Floats
from dmc_widgets.numerics.convergence import MAX_RHAT, Diagnostics

_MOST_NAMED = 6
_DISAGREEING_RHAT = 1.1
_RIDGE_CORRELATION = 0.99


def state(names: list[str], diagnostics: Diagnostics, ess: float, kind: str = "parameter") -> str:
    """Whether the targets are met, and which parameters miss them."""
    failing = diagnostics.failing(ess)
    if not failing.size:
        return (
            f"R-hat is at most {diagnostics.rhat.max():.3f}, and every {kind} has at least "
            f"{int(diagnostics.ess.min()):,} effective draws."
        )
    if np.isnan(diagnostics.rhat).all():
        return "There are too few draws to judge."
    worst = failing[np.argsort(np.nan_to_num(diagnostics.ess[failing]))]
    named = [
        f"{names[j]} (never moved)"
        if np.isnan(diagnostics.rhat[j])
        else f"{names[j]} (R-hat {diagnostics.rhat[j]:.3f}, ESS {int(diagnostics.ess[j]):,})"
        for j in worst[:_MOST_NAMED]
    ]
    more = f" and {worst.size - _MOST_NAMED} more" if worst.size > _MOST_NAMED else ""
    targets = f"Each {kind} needs R-hat at most {MAX_RHAT}{f' and ESS at least {ess:,.0f}' if ess else ''}."
    return f"{targets} Short of that: {', '.join(named)}{more}."


def diagnosis(names: list[str], diagnostics: Diagnostics, ess: float, draws: Floats) -> list[str]:
    """What the draws, shaped (chain, draw, parameter), suggest is holding them back."""
    failing = [j for j in diagnostics.failing(ess) if np.isfinite(diagnostics.rhat[j])]
    if not failing:
        return []
    advice = []
    if diagnostics.rhat[worst := max(failing, key=lambda j: diagnostics.rhat[j])] > _DISAGREEING_RHAT:
        advice.append(
            f"The chains disagree about {names[worst]}. If more draws do not cure that, the posterior may have "
            "separate peaks: look for outlying RTs, give it a narrower prior, or simplify the model."
        )
    if len(failing) > 1:
        correlations = np.abs(np.triu(np.corrcoef(draws[..., failing].reshape(-1, len(failing)).T), 1))
        if correlations.max() > _RIDGE_CORRELATION:
            first, second = (names[failing[j]] for j in np.unravel_index(correlations.argmax(), correlations.shape))
            advice.append(f"The data hardly tell {first} from {second}: fix one, or give one a narrower prior.")
    return advice
