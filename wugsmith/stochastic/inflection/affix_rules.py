"""The weights of the affix transducer's changes in their contexts.

A change gets a weight for each context in which it was seen, such that the weights of the contexts
that a word matches sum to a Witten-Bell estimate, up to a constant. The contexts form a tree, and
a branch is worked out only when a word first takes it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from wugsmith.data.inflection.tags import Bundle, parse_tags
from wugsmith.fst.affix_notation import ANY, WHOLE, AffixChange, AffixRule
from wugsmith.stochastic.inflection.affix_changes import Cut, Rewriter
from wugsmith.stochastic.inflection.cells import Cell, Row
from wugsmith.stochastic.inflection.natural_classes import NaturalClasses, fits, values_of
from wugsmith.stochastic.inflection.nearest import NearestBundles
from wugsmith.stochastic.inflection.reliability import confidence

_SUFFIX_CONTEXT, _PREFIX_CONTEXT = 6, 3  # The most letters in a context, short of a whole word.
_BACKOFF = 1.5  # Pseudo-counts for the shorter context, for each distinct change in the longer.
_SURE = 0.95  # A change this likely needs no longer context.
# The same two for a whole word, which keeps the form it had in training whatever its neighbours do.
_WHOLE_BACKOFF, _WHOLE_SURE = 0.05, 0.6
_NEIGHBOURS = 3  # The bundles to back off to.
_FEATURE_COST = 3.0  # In nats, for each feature in which a neighbour differs.
_CLASS_FEATURES = 2  # The most in the description of a natural class.

Example = tuple[str, AffixChange]  # A word and its change, both from the edge inwards.
Weights = dict[str, float]  # Of words.


def symbol(bundle: Bundle) -> str:
    """The name of a bundle in rules and machines."""
    return f"[{bundle.key}]"


class Settings(NamedTuple):
    """What all the contexts at one edge share."""

    longest: int
    ipa_letters: str  # All those of the training words, if they are in IPA.


class Context:
    """The changes of the words that begin with `text`, read from the edge inwards.

    `scale` grows with each letter, so that a longer context outweighs the shorter ones that a word
    matches too.
    """

    def __init__(
        self,
        examples: list[Example],
        settings: Settings,
        text: str = "",
        shorter: Self | None = None,
    ) -> None:
        self.text, self._examples, self._settings = text, examples, settings
        self._longer: dict[str, Context | None] = {}
        self._is_last = text.endswith(WHOLE)
        counts = Counter([change for _, change in examples])
        backoff = _WHOLE_BACKOFF if text.endswith(WHOLE) else _BACKOFF
        reserved = backoff * len(counts) if shorter else 0
        total = len(examples) + reserved
        self._scale: float = shorter._scale * total / reserved if shorter else 1.0
        before = shorter._estimates if shorter else {}
        self._estimates: dict[AffixChange, float] = {
            change: (count + reserved * before.get(change, 0)) / total
            for change, count in counts.items()
        }
        self.weights = {change: self._scale * count / total for change, count in counts.items()}

    def matching(self, word: str) -> dict[AffixChange, float]:
        """Each change with the summed weight of the contexts that the word matches."""
        weights = dict(self.weights)
        context = self._next(word)
        while context:
            for change, weight in context.weights.items():
                weights[change] += weight
            context = context._next(word)
        return weights

    def listed(self) -> Iterator["Context"]:
        """This context and all longer ones."""
        yield self
        lent = [] if self.text else self._settings.ipa_letters
        for text in dict.fromkeys([*self._groups, *lent]):
            if context := self._child(text):
                yield from context.listed()

    def _next(self, word: str) -> "Context | None":
        return self._child(self._longer_text(word)) if self._groups else None

    def _longer_text(self, word: str) -> str:
        size = len(self.text)
        return (
            word[: size + 1] if size < len(word) and size < self._settings.longest else word + WHOLE
        )

    @cached_property
    def _groups(self) -> dict[str, list[Example]]:
        """The examples of each longer context. There are none if nothing is left in doubt."""
        if self._is_last or min(self._estimates.values()) >= _SURE:
            return {}
        groups = defaultdict(list)
        for example in self._examples:
            groups[self._longer_text(example[0])].append(example)
        return dict(groups)

    def _child(self, text: str) -> "Context | None":
        if text not in self._longer:
            group = self._groups.get(text) or self._lent_to(text)
            sure = _WHOLE_SURE if text.endswith(WHOLE) else _SURE
            is_needed = any(self._estimates[change] < sure for _, change in group)
            child = Context(group, self._settings, text, self) if is_needed else None
            if child and text not in self._groups:
                child._is_last = True  # Its examples are only lent.
            self._longer[text] = child
        return self._longer[text]

    def _lent_to(self, text: str) -> list[Example]:
        """For a sound that no word has here, the examples of its most reliable natural class.

        That is done at the very edge, and further in for a sound that is wholly new.
        """
        letters, sound = self._settings.ipa_letters, text[-1]
        if not letters or not values_of(sound) or (self.text and sound in letters):
            return []
        # A change that names the letter at this place cannot apply to another.
        place = len(self.text)
        groups = {
            longer[-1]: [own for own in group if own[1][0][place : place + 1] in ("", ANY)]
            for longer, group in self._groups.items()
            if values_of(longer[-1])
        }
        sounds = sorted(groups)
        best, most_confident = [], 0.0
        for description, members in zip(
            *NaturalClasses.among(sounds, _CLASS_FEATURES), strict=True
        ):
            if fits(sound, description):
                examples = [own for n in np.flatnonzero(members) for own in groups[sounds[n]]]
                hits = max(Counter([change for _, change in examples]).values(), default=0)
                if (own := float(confidence(hits, len(examples)))) > most_confident:
                    best, most_confident = examples, own
        return best


class ListedContexts:
    """The rules of one bundle and edge as a file of 0.1.0 lists them."""

    def __init__(self, rules: Iterable[AffixRule]) -> None:
        self._weights: dict[str, dict[AffixChange, float]] = defaultdict(dict)
        for rule in rules:
            self._weights[rule.context][rule.change] = rule.weight

    def matching(self, word: str) -> dict[AffixChange, float]:
        weights: dict[AffixChange, float] = defaultdict(float)
        for size in range(len(word) + 2):
            for change, weight in self._weights.get((word + WHOLE)[:size], {}).items():
                weights[change] += weight
        return weights

    def weights_by_context(self) -> dict[str, dict[AffixChange, float]]:
        return self._weights

    @cached_property
    def rewriter(self) -> Rewriter:
        return Rewriter(self._weights[""])


class LearntContexts:
    """The rules of one bundle and edge."""

    def __init__(self, settings: Settings) -> None:
        self.examples: list[Example] = []
        self._settings = settings

    def matching(self, word: str) -> dict[AffixChange, float]:
        return self._root.matching(word)

    def weights_by_context(self) -> dict[str, dict[AffixChange, float]]:
        return {context.text: context.weights for context in self._root.listed()}

    @cached_property
    def rewriter(self) -> Rewriter:
        return Rewriter(self._root.weights)

    @cached_property
    def _root(self) -> Context:
        return Context(self.examples, self._settings)


EdgeRules = dict[Bundle, LearntContexts] | dict[Bundle, ListedContexts]


class Made(NamedTuple):
    """What the rules make of a cell."""

    weights: Weights
    has_backed_off: bool


class Rules:
    """Suffix rules, and the prefix rules that apply to their output."""

    def __init__(self, suffixes: EdgeRules, prefixes: EdgeRules) -> None:
        self.edges = {"suffix": suffixes, "prefix": prefixes}

    @classmethod
    def learn(cls, rows: Sequence[Row], cuts: Sequence[Cut], ipa_letters: str) -> Self:
        bundle_of = {tags: parse_tags(tags) for tags in {tags for _, tags, _ in rows}}
        bundles = sorted(set(bundle_of.values()), key=lambda bundle: bundle.key)
        suffixes, prefixes = (
            {bundle: LearntContexts(Settings(longest, ipa_letters)) for bundle in bundles}
            for longest in (_SUFFIX_CONTEXT, _PREFIX_CONTEXT)
        )
        ends, beginnings = (
            {tags: edge[bundle].examples for tags, bundle in bundle_of.items()}
            for edge in (suffixes, prefixes)
        )
        for (lemma, tags, form), cut in zip(rows, cuts, strict=True):
            ends[tags].append((lemma[::-1], cut.suffix))
            beginnings[tags].append((lemma[: cut.in_lemma] + form[cut.in_form :], cut.prefix))
        return cls(suffixes, prefixes)

    @classmethod
    def from_listing(cls, listing: dict[str, Any], bundles: Sequence[Bundle]) -> Self:
        """From a file of 0.1.0, which writes a change as pairs of letters."""
        edges = []
        for side in ("suffix", "prefix"):
            rules = defaultdict(list)
            for tags, pairs, context, weight in listing[side]:
                change = "".join(old for old, _ in pairs), "".join(new for _, new in pairs)
                rules[tags].append(AffixRule(tags, change, context, weight))
            edges.append({bundle: ListedContexts(rules[symbol(bundle)]) for bundle in bundles})
        return cls(*edges)

    def listed(self, side: str) -> list[AffixRule]:
        return [
            AffixRule(symbol(bundle), change, context, weight)
            for bundle, contexts in self.edges[side].items()
            for context, weights in contexts.weights_by_context().items()
            for change, weight in weights.items()
        ]

    def apply(self, cell: Cell) -> Made:
        """Each form with the summed weight of the pairs of rules that make it."""
        stems, suffix_backed_off = self._at_edge("suffix", {cell.word[::-1]: 1.0}, cell.bundle)
        turned = {stem[::-1]: weight for stem, weight in stems.items()}
        forms, prefix_backed_off = self._at_edge("prefix", turned, cell.bundle)
        return Made(forms, suffix_backed_off or prefix_backed_off)

    def neighbours(self, bundle: Bundle) -> dict[Bundle, float]:
        """The bundles whose rules stand in for this one's, each with a weight."""
        distances = self._nearest.to(bundle, _NEIGHBOURS + (bundle in self.edges["suffix"]))
        return {other: float(np.exp(-_FEATURE_COST * n)) for other, n in distances.items()}

    def _at_edge(self, side: str, words: Weights, bundle: Bundle) -> Made:
        """By the bundle's own rules; if none applies, by its neighbours'; or else unchanged."""
        if bundle in self.edges[side] and (own := self._rewrite(side, words, {bundle: 1.0})):
            return Made(own, has_backed_off=False)
        return Made(
            self._rewrite(side, words, self.neighbours(bundle)) or words, has_backed_off=True
        )

    def _rewrite(self, side: str, words: Weights, bundles: dict[Bundle, float]) -> Weights:
        outputs: Weights = {}
        for bundle, bundle_weight in bundles.items():
            contexts = self.edges[side][bundle]
            for word, word_weight in words.items():
                scale = bundle_weight * word_weight
                weights = contexts.matching(word)
                for change, output in contexts.rewriter.outputs(word):
                    outputs[output] = outputs.get(output, 0.0) + scale * weights[change]
        return outputs

    @cached_property
    def _nearest(self) -> NearestBundles:
        return NearestBundles(list(self.edges["suffix"]))
