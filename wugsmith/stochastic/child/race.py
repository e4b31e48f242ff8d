"""The forms that compete when a child is asked for one cell, and their strengths.

Four *routes* offer forms. *Recall* offers those heard in this cell, and *interference* those heard
in the noun's other cells. *Rebuilding* makes forms from those other forms, and *analogy* from the
lemma. A route's *strength* for a form, times the form's *appeal*, is its weight in the *race*. The
winner is what the child *means* to say; a slip may still change it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np
from rapidfuzz.distance import Indel

from wugsmith.data.children.nouns import Affixation, Cell, Lexicon
from wugsmith.fst.channel import Channel
from wugsmith.stochastic.child.analogy import Built, Shares
from wugsmith.stochastic.child.neighbours import DISTANCES, influence
from wugsmith.stochastic.child.parameters import NEUTRAL, Parameters, ease_of
from wugsmith.stochastic.child.phonotactics import Phonotactics

ROUTES = ("recall", "interference", "rebuilding", "analogy")
_BEST = 20  # Of each source of built forms, only so many compete.
# These two were set on held-out forms of the lexicons, without children's rates.
_NEIGHBOURS = 0.2  # Their share of analogy's vote.
_DOUBT = 0.01  # The vote that a rebuilt form keeps when the lemma does not suggest it.
_FAMILIAR = 20  # A noun heard so often neither helps nor hinders the recall of its forms.
_TINY = 1e-100  # The child echoes the lemma when all else is switched off.


@dataclass(frozen=True)
class Race:
    """What the lexicon says about each competing form. No parameter has gone into it.

    Several cells' races can be joined and run at once; `cell` then numbers them.
    """

    forms: np.ndarray
    cell: np.ndarray
    case: np.ndarray
    practice: np.ndarray  # The log of the case's frequency, relative to the mean of the cases.
    heard: np.ndarray  # Frequency in this case.
    heard_elsewhere: np.ndarray  # Frequency in another case of the noun.
    likeness: np.ndarray  # To the form that is sought, from 0 to 1.
    rebuilt: np.ndarray  # Frequency of the noun's other forms that lead to it.
    inflected: np.ndarray  # Probability under the inflection models.
    support: np.ndarray  # Neighbours that suggest it: shape (forms, DISTANCES).
    log_type_frequency: np.ndarray  # Of 1 + the number of other nouns that change in this way.
    lost: np.ndarray  # The share of the lemma's segments that it lacks.
    is_echo: np.ndarray  # It is the bare lemma, in a case that mostly changes it.
    exposure: np.ndarray  # Segments that can slip.

    @classmethod
    def of(
        cls, cell: Cell, built: Built, lexicon: Lexicon, sounds: Phonotactics, channel: Channel
    ) -> Self:
        lemma, stored, others = cell.noun.ipa, lexicon.forms(cell), lexicon.other_forms(cell)
        if not stored.get(lemma):  # The child has just heard the lemma, in the question.
            others[lemma] = others.get(lemma, 0) + 1

        def best(shares: Shares) -> Shares:
            ranked = sorted(shares, key=lambda form: (-shares[form], form))
            return {form: shares[form] for form in sounds.sayable(ranked, lemma)[:_BEST]}

        near = influence(NEUTRAL["reach"])
        borrowed = best({form: counts @ near for form, counts in built.support.items()})
        inflected, rebuilt = best(built.inflected), best(built.rebuilt)
        support = {form: built.support[form] for form in {*borrowed, *inflected} & {*built.support}}
        forms = sorted({*stored, *others, *rebuilt, *inflected, *borrowed})
        sought = stored or list(rebuilt or inflected or borrowed or [lemma])[:1]

        def column(values: Shares) -> np.ndarray:
            return np.array([values.get(form, 0.0) for form in forms])

        return cls(
            forms=np.array(forms, dtype=object),
            cell=np.zeros(len(forms), dtype=int),
            case=np.array([cell.case] * len(forms)),
            practice=np.full(len(forms), np.log(lexicon.relative_frequency[cell.case])),
            heard=column(stored),
            heard_elsewhere=column(others),
            likeness=np.array([max(_likeness(form, s) for s in sought) for form in forms]),
            rebuilt=column(rebuilt),
            inflected=column(inflected),
            support=np.array([support.get(form, 0 * DISTANCES) for form in forms], dtype=float),
            log_type_frequency=np.log1p([np.sum(built.support.get(form, 0)) for form in forms]),
            lost=np.array([_lost(*lexicon.lettered(lemma, form)) for form in forms]),
            is_echo=np.array([form == lemma and cell.case in lexicon.oblique for form in forms]),
            exposure=np.array([channel.exposure(lexicon.segments(form)) for form in forms]),
        )

    @classmethod
    def join(cls, races: Sequence[Self]) -> Self:
        columns = {f.name: np.concatenate([getattr(r, f.name) for r in races]) for f in fields(cls)}
        cell = np.repeat(np.arange(len(races)), [len(race.forms) for race in races])
        return cls(**columns | {"cell": cell})

    def strengths(self, p: Parameters) -> np.ndarray:
        """How strongly each route offers each form. Shape (ROUTES, forms)."""

        def trace(heard: np.ndarray) -> np.ndarray:
            """The strength in memory of something heard so often."""
            return np.power(heard, 1 - p["forgetting"], out=np.zeros(len(heard)), where=heard > 0)

        ease = self.ease(p)
        stems = trace(self.totals(self.rebuilt))
        fluency = np.exp(p["practice"] * self.practice + p["familiarity"] * self._familiarity)
        intrusion = p["interference"] * self.likeness / ease ** p["confusion"]
        unblocked = p["analogy"] / (1 + stems) ** p["blocking"]
        by_route = {
            "recall": ease * fluency * trace(self.heard),
            "interference": (intrusion + _TINY) * trace(self.heard_elsewhere),
            "rebuilding": p["rebuilding"] * stems * self._vetted,
            "analogy": unblocked * self.votes(p["reach"]),
        }
        return np.array([by_route[route] for route in ROUTES])

    def appeal(self, p: Parameters) -> np.ndarray:
        """How good each form sounds, on each route. Shape (ROUTES, forms)."""
        pattern = p["density"] * self.log_type_frequency - p["faithfulness"] * self.lost
        heeded = [1 if route == "analogy" else p["monitoring"] for route in ROUTES]
        echo = np.where(self.is_echo, p["repetition"] + _TINY, 1)
        return np.exp(np.outer(heeded, pattern)) * echo

    def run(self, p: Parameters) -> np.ndarray:
        """The probability that each route wins with each form. Shape (ROUTES, forms)."""
        weights = self.strengths(p) * self.appeal(p)
        return weights / self.totals(weights.sum(axis=0))

    def meant(self, p: Parameters) -> np.ndarray:
        """`run`, times the probability of no slip: what the channel's relative weights multiply."""
        return self.run(p) / (1 + p["noise"] * self.exposure)

    def best_guess(self) -> str:
        """The form that the noun's other forms and analogy favour, when they have no bias."""
        return self.forms[np.argmax(self._vetted + self.votes(NEUTRAL["reach"]))]

    def ease(self, p: Parameters) -> np.ndarray:
        """How easily each form's case is recalled."""
        cases, places = self._cases
        return np.array([p.get(ease_of(case), 1.0) for case in cases])[places]

    def votes(self, reach: float) -> np.ndarray:
        """Each form's share of analogy, from the inflection models and the neighbours."""
        near = self.shares(self.support @ influence(reach))
        return (1 - _NEIGHBOURS) * self.inflected + _NEIGHBOURS * near

    def totals(self, weights: np.ndarray) -> np.ndarray:
        """For each form, the sum over its cell."""
        return np.bincount(self.cell, weights)[self.cell]

    def shares(self, weights: np.ndarray) -> np.ndarray:
        return weights / (self.totals(weights) + _TINY)

    @cached_property
    def _vetted(self) -> np.ndarray:
        """Rebuilt forms must suit the lemma too: one form, as Polish -u, can hide the class."""
        return self.shares(self.rebuilt * (_DOUBT + self.votes(NEUTRAL["reach"])))

    @cached_property
    def _familiarity(self) -> np.ndarray:
        return np.log((1 + self.totals(self.heard_elsewhere)) / _FAMILIAR)

    @cached_property
    def _cases(self) -> tuple[np.ndarray, np.ndarray]:
        return np.unique(self.case, return_inverse=True)


def _lost(lemma: str, form: str) -> float:
    return Affixation.between(lemma, form).lost / len(lemma)


def _likeness(first: str, second: str) -> float:
    return Indel.normalized_similarity(first, second) ** 2
