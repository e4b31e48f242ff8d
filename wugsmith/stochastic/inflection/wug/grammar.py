"""The rules of one bundle, at both edges, and the forms that they make of a lemma."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

from wugsmith.stochastic.inflection.wug.changes import (
    BEGINNING,
    END,
    find_changes,
    inwards,
    rewritten,
)
from wugsmith.stochastic.inflection.wug.edge import Edge, Option, Pair
from wugsmith.stochastic.inflection.wug.families import one_of_each_family
from wugsmith.stochastic.inflection.wug.inventory import Inventory

_MOST_OPTIONS = 20  # At the edge with fewer changes, only so many of the best are combined.


class Derivation(NamedTuple):
    """The best way to a form. Its `weight` is that of all the ways together."""

    main: Option  # At the edge that has more changes.
    other: Option
    score: float
    weight: float


class Grammar(NamedTuple):
    main: Edge
    other: Edge

    @classmethod
    def fit(cls, pairs: Sequence[Pair], inventory: Inventory) -> Self:
        lemmas, forms = zip(*pairs, strict=True)
        made = find_changes(lemmas, forms, inventory)
        changes = {edge: [own.change for own in made[edge]] for edge in (END, BEGINNING)}
        main, other = sorted(changes, key=lambda edge: -len(set(changes[edge])))
        words = [inwards(lemma, main) for lemma in lemmas]
        kept = one_of_each_family(words, changes[main], inventory)
        return cls(
            Edge(main, [pairs[n] for n in kept], [made[main][n] for n in kept], inventory),
            Edge(other, pairs, made[other], inventory),
        )

    def derive(self, lemma: str) -> dict[str, Derivation]:
        """Each form that the rules make."""
        forms: dict[str, Derivation] = {}
        for form, new in self._derivations(lemma):
            old = forms.get(form)
            best = old if old and old.score >= new.score else new
            forms[form] = best._replace(weight=new.weight + old.weight) if old else new
        return forms

    def _derivations(self, lemma: str) -> Iterator[tuple[str, Derivation]]:
        others = sorted(self.other.options(lemma), key=lambda option: -option.weight)
        others = others[:_MOST_OPTIONS]
        mains = self.main.options(lemma)
        word = inwards(lemma, self.main.name)
        best_score = max((other.score for other in others), default=1.0)
        for other in others:
            far_end = rewritten(word[::-1], other.change, other.site)[::-1]
            stop = len(word) - other.site.end
            # The usual choice at the other edge, such as German ge-, takes nothing from a form.
            fitness, weight = other.score / best_score, other.weight
            for main in mains:
                if main.site.end <= stop:
                    near_end = rewritten(word, main.change, main.site)
                    form = inwards(near_end + word[main.site.end : stop] + far_end, self.main.name)
                    yield form, Derivation(main, other, main.score * fitness, main.weight * weight)
