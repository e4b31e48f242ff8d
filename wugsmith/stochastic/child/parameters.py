"""The numbers that make one child, or one group of children, differ from another."""

import json
from collections.abc import Mapping
from numbers import Real
from pathlib import Path
from typing import NamedTuple

from wugsmith.errors import InputError, quote

Parameters = Mapping[str, float]


class Prior(NamedTuple):
    """A parameter lies between 0 and `most`, and is normal on the logit of that range."""

    centre: float
    most: float = 1000
    sd: float = 1.5
    shared: float = 0  # The sd of a further term that is common: the language's level of error.


# Strengths are in units of a form heard once. No centre is a fitted value: a prior at the
# shipped defaults would leak the children's rates into held-out scores.
PRIORS = {
    "forgetting": Prior(0.5, 1),  # A form heard n times has strength n ** (1 - forgetting).
    "practice": Prior(0.25, 2),  # A case heard n times as often is recalled n ** this better.
    "familiarity": Prior(0.25, 2),  # The same for a noun, as heard in its other cases.
    "interference": Prior(0.05, shared=3),  # How strongly the noun's other forms intrude.
    "confusion": Prior(0.5, 1),  # They intrude ease ** this times less on an easy case.
    "rebuilding": Prior(0.5, shared=3),  # How strongly they lend it their stem.
    "analogy": Prior(1.0, shared=3),  # The strength of building on the lemma.
    "blocking": Prior(0.5, 1),  # Stems with the trace t make that (1 + t) ** this times weaker.
    "reach": Prior(0.2),  # A neighbour this much further away has 1/e of the influence.
    "density": Prior(0.25, 2),  # A change that n nouns make is (1 + n) ** this times as strong.
    "faithfulness": Prior(1.0, 20),  # A form with none of the lemma is e ** this times weaker.
    "monitoring": Prior(0.5, 1),  # How far those two also judge what analogy did not build.
    "repetition": Prior(1.0),  # Scales the bare lemma: below 1, the child avoids echoing it.
    "noise": Prior(0.002, 1, shared=3),  # The odds of a slip, for each segment.
}
EASE = Prior(1.0, sd=1.0)  # Scales recall in one case.
NEUTRAL = {name: prior.centre for name, prior in PRIORS.items()}
DEFAULTS_FILE = Path(__file__).with_name("defaults.json")


def ease_of(case: str) -> str:
    return f"ease[{case}]"


def defaults() -> dict[str, float]:
    """Written by `benchmarks/children.py --update`; docs/children.md gives their origin."""
    shipped = json.loads(DEFAULTS_FILE.read_text(encoding="utf-8"))
    return {name: shipped[name] for name in PRIORS}


def valid(settings: Parameters) -> dict[str, float]:
    for name, value in settings.items():
        if name not in PRIORS:
            raise InputError(f"{quote(name)} is not a parameter; choose from {', '.join(PRIORS)}")
        if not (isinstance(value, Real) and 0 <= value <= PRIORS[name].most):
            raise InputError(f"{name} must be from 0 to {PRIORS[name].most}, not {value!r}")
    return {name: float(value) for name, value in settings.items()}
