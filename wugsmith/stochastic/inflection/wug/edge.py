"""What one bundle does at one edge of a word, and how good each option is for a new word."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from wugsmith.stochastic.inflection.wug.changes import (
    Edit,
    Made,
    Site,
    Sites,
    StructuralChange,
    inwards,
)
from wugsmith.stochastic.inflection.wug.inventory import Inventory
from wugsmith.stochastic.inflection.wug.neighbours import Neighbours
from wugsmith.stochastic.inflection.wug.rules import Rule, Side, learn_rules

# These were chosen on the ratings and productions of Albright & Hayes.
_CONFIDENCE_POWER = 2  # People tell 0.99 from 0.9 more sharply than 0.2 from 0.1.
_SHARE_POWER = 0.5  # They produce rare patterns more often than the neighbours' shares would say.
_NEGLIGIBLE_SHARE = 0.003  # Shares nearer than this to 0 or to 1 are rated alike.
_FAMILIAR = 30  # A change that so many words make is halfway to being wholly familiar.
_FAMILIARITY_WEIGHT = 0.6  # Beside 1 for the rule, and 1 for the neighbours.
_LEAST_SHARE = 1e-8

Pair = tuple[str, str]  # A coded lemma and its form.


class Option(NamedTuple):
    """One way to treat a word's edge.

    Attributes:
        rule: The most confident one that makes this change at this site.
        share: Of the word's neighbours, those that make the change, weighted by likeness.
        n_words: Those that make the change anywhere in the lexicon.
    """

    change: StructuralChange
    site: Site
    rule: Rule
    share: float
    n_words: int

    @property
    def score(self) -> float:
        """From 0 to 1: from the rule, the odds among the neighbours, and how common it is."""
        odds = (self.share + _NEGLIGIBLE_SHARE) / (1 - self.share + _NEGLIGIBLE_SHARE)
        highest = math.log(1 / _NEGLIGIBLE_SHARE + 1)
        analogy = (1 + math.log(odds) / highest) / 2
        reliability = self.rule.confidence**_CONFIDENCE_POWER
        familiarity = _FAMILIARITY_WEIGHT * self.n_words / (self.n_words + _FAMILIAR)
        return (reliability + analogy + familiarity) / (2 + _FAMILIARITY_WEIGHT)

    @property
    def weight(self) -> float:
        """The probability of choosing it, up to a constant."""
        return self.rule.confidence * max(self.share, _LEAST_SHARE) ** _SHARE_POWER


class Edge:
    def __init__(
        self,
        name: str,
        pairs: Sequence[Pair],
        made: Sequence[Made],
        inventory: Inventory,
        rules: dict[StructuralChange, list[Rule]] | None = None,
    ) -> None:
        """Learn the rules, unless they are given. `made` says what each pair does."""
        self.name, self.pairs, self.made, self._inventory = name, pairs, made, inventory
        self._sites = Sites([inwards(lemma, name) for lemma, _ in pairs], inventory.vowels)
        self.rules = rules or learn_rules(self._sites, made, inventory)
        # The segments that words have beside each affix's place, but never with the affix.
        self._shunned: dict[StructuralChange, set[str]] = {}
        numbers = {change: number for number, change in enumerate(self.rules)}
        self._change_of = np.array([numbers[change] for change, _ in made])

    def options(self, lemma: str) -> list[Option]:
        word = inwards(lemma, self.name)
        sites = Sites([word], self._inventory.vowels)
        found = [
            (number, change, site, next(r for r in rules if r.matches(site, self._inventory)))
            for number, (change, rules) in enumerate(self.rules.items())
            for site in sites.of(change)
        ]
        if len(found) <= 1:
            return [
                Option(change, site, rule, 1.0, self._n_words(change, site))
                for _, change, site, rule in found
            ]
        numbers = [number for number, *_ in found]
        likeness = np.exp(-self.distances(lemma).astype(float))
        votes = np.bincount(self._change_of, likeness)[numbers]
        # Where a change has several sites in the word, they divide its votes.
        confidences = np.array([rule.confidence for *_, rule in found])
        votes *= confidences / np.bincount(numbers, confidences)[numbers]
        shares = (votes / votes.sum()).tolist()
        return [
            Option(change, site, rule, share, self._n_words(change, site))
            for (_, change, site, rule), share in zip(found, shares, strict=True)
        ]

    def distances(self, lemma: str) -> np.ndarray:
        """From the lemma to each word of the lexicon."""
        return self._neighbours.distances(inwards(lemma, self.name))

    def scope(self, change: StructuralChange, rule: Rule) -> Iterator[tuple[int, bool]]:
        """The word of each site in the rule's scope, and whether that site is a hit."""
        for site in self._sites.of(change):
            if rule.matches(site, self._inventory):
                yield site.word, self.made[site.word] == (change, site.starts)

    def hits(self, change: StructuralChange, rule: Rule, order: np.ndarray) -> Iterator[int]:
        """The words that follow a rule. `order` has the numbers of all words."""
        sites = self._hit_sites[change]
        is_maker = self._change_of[order] == self._change_of[next(iter(sites))]
        for word in order[is_maker].tolist():
            if rule.matches(sites[word], self._inventory):
                yield word

    def to_state(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "pairs": self.pairs,
            "changes": list(self.rules),
            "rules": list(self.rules.values()),
            "change_of": self._change_of.tolist(),
            "starts": [starts for _, starts in self.made],
        }

    @classmethod
    def from_state(cls, state: dict[str, Any], inventory: Inventory) -> Self:
        pairs = [(lemma, form) for lemma, form in state["pairs"]]
        changes = [tuple(Edit(*edit) for edit in change) for change in state["changes"]]
        rules = [[_rule_from(*rule) for rule in own] for own in state["rules"]]
        words = zip(pairs, state["change_of"], state["starts"], strict=True)
        made = [Made(changes[number], tuple(starts)) for _, number, starts in words]
        return cls(state["name"], pairs, made, inventory, dict(zip(changes, rules, strict=True)))

    def _n_words(self, change: StructuralChange, site: Site) -> int:
        """None for an affix that words with this last segment never take, as in *sing-ɨd*."""
        if len(change) == 1:
            if change not in self._shunned:
                sites = self._sites.of(change)
                takers = {own.inner[0] for own in sites if self.made[own.word].change == change}
                self._shunned[change] = {own.inner[0] for own in sites} - takers
            if site.inner[0] in self._shunned[change]:
                return 0
        return self.rules[change][-1].hits

    @cached_property
    def _neighbours(self) -> Neighbours:
        return Neighbours(self._sites.words, self._inventory)

    @cached_property
    def _hit_sites(self) -> dict[StructuralChange, dict[int, Site]]:
        return {
            change: {
                site.word: site
                for site in self._sites.of(change)
                if self.made[site.word] == (change, site.starts)
            }
            for change in self.rules
        }


def _rule_from(
    outer: list[Any], inner: list[Any], hits: int, scope: int, confidence: float
) -> Rule:
    outer_side, inner_side = (Side(segments, tuple(values)) for segments, values in (outer, inner))
    return Rule(outer_side, inner_side, hits, scope, confidence)
