"""Learning prefix, suffix and stem-change rules from aligned words.

Each word is cut inside its stem. The edits on either side of the cut make one change, read from
that edge inwards. A change gets a weight for each context in which it was seen, such that the
weights of the contexts that a word matches sum to a Witten-Bell estimate, up to a constant.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise, zip_longest

from wugsmith.data.inflection.tags import Bundle
from wugsmith.fst.affix import ANY, WHOLE, AffixRule, Change
from wugsmith.stochastic.inflection.alignment import align
from wugsmith.stochastic.inflection.ragged import Ragged, code_points, strings
from wugsmith.stochastic.inflection.sounds import find_vowels

_SUFFIX_CONTEXT, _PREFIX_CONTEXT = 6, 3  # The most letters in a context, short of a whole word.
_BACKOFF = 1.5  # Pseudo-counts for the shorter context, for each distinct change in the longer.
_SURE = 0.95  # A change this likely needs no longer context.
# The same two for a whole word, which keeps the form it had in training whatever its neighbours do.
_WHOLE_BACKOFF, _WHOLE_SURE = 0.05, 0.6
_STEM = 3  # The word is cut in its first run of this many copies, or else in its longest.

Example = tuple[str, Change]  # A word and its change, both from the edge inwards.


def symbol(bundle: Bundle) -> str:
    """The name of a bundle in rules and machines."""
    return f"[{bundle.key}]"


def learn_rules(
    lemmas: Sequence[str], bundles: Sequence[Bundle], forms: Sequence[str]
) -> tuple[list[AffixRule], list[AffixRule]]:
    """Suffix rules, and the prefix rules that apply to their output."""
    words = code_points(lemmas), code_points(forms)
    copied = align(lemmas, forms, [b.part_of_speech for b in bundles], find_vowels(forms))
    # Copied letters are blanked, so `Hand`, `Hände` becomes `????`, `??¨??e`.
    deleted, inserted = (
        strings(Ragged(letters.values * (1 - mask.values) + ord(ANY) * mask.values, mask.starts))
        for letters, mask in zip(words, copied, strict=True)
    )
    ends: dict[str, list[Example]] = defaultdict(list)
    beginnings: dict[str, list[Example]] = defaultdict(list)
    for lemma, tags, form, old, new in zip(
        lemmas, map(symbol, bundles), forms, deleted, inserted, strict=True
    ):
        prefix, suffix, in_lemma, in_form = _cut(old, new)
        ends[tags].append((lemma[::-1], suffix))
        beginnings[tags].append((lemma[:in_lemma] + form[in_form:], prefix))
    return _weigh_all(ends, _SUFFIX_CONTEXT), _weigh_all(beginnings, _PREFIX_CONTEXT)


@lru_cache(maxsize=50_000)
def _cut(old: str, new: str) -> tuple[Change, Change, int, int]:
    """The two changes, and where the stem starts in the lemma and in the form."""
    # A gap is what is deleted and inserted between two copied letters.
    gaps = list(zip(old.split(ANY), new.split(ANY), strict=True))
    edits = [
        place for place, gap in enumerate(gaps) if gap != ("", "") or place in (0, len(gaps) - 1)
    ]
    copies_after = {start: min(end - start, _STEM) for start, end in pairwise(edits)}
    if not copies_after:  # Nothing is copied, so the whole word is a suffix.
        return (), _change([(old[::-1], new[::-1])]), 0, 0
    cut = 1 + max(copies_after, key=copies_after.__getitem__)
    before, after = gaps[:cut], [(a[::-1], b[::-1]) for a, b in reversed(gaps[cut:])]
    in_lemma, in_form = (sum(len(gap[side]) for gap in before) + cut - 1 for side in (0, 1))
    return _change(before), _change(after), in_lemma, in_form


def _change(gaps: list[tuple[str, str]]) -> Change:
    pairs: list[tuple[str, str]] = []
    for old, new in gaps:
        pairs += [*zip_longest(old, new, fillvalue=""), (ANY, ANY)]
    while pairs and pairs[-1] == (ANY, ANY):
        pairs.pop()
    return tuple(pairs)


def _weigh_all(examples: dict[str, list[Example]], longest: int) -> list[AffixRule]:
    return [
        AffixRule(tags, *rule)
        for tags, of_bundle in examples.items()
        for rule in _weigh(of_bundle, longest, "", 1.0, {})
    ]


def _weigh(
    examples: list[Example], longest: int, context: str, scale: float, shorter: dict[Change, float]
) -> Iterator[tuple[Change, str, float]]:
    """The changes in one context with their weights, and then those in its longer contexts.

    `shorter` holds the estimates in the context one letter shorter. `scale` grows with each
    letter, so that a longer context outweighs the shorter ones that a word matches too.
    """
    counts = Counter(change for _, change in examples)
    whole = context.endswith(WHOLE)
    reserved = (_WHOLE_BACKOFF if whole else _BACKOFF) * len(counts) if context else 0
    total = len(examples) + reserved
    if context:
        scale *= total / reserved
    estimates = {}
    for change, count in counts.items():
        estimates[change] = (count + reserved * shorter.get(change, 0)) / total
        yield change, context, scale * count / total
    if whole:
        return
    longer: dict[str, list[Example]] = defaultdict(list)
    for example in examples:
        word = example[0]
        ends = len(context) >= min(longest, len(word))
        longer[word + WHOLE if ends else word[: len(context) + 1]].append(example)
    for key, group in longer.items():
        sure = _WHOLE_SURE if key.endswith(WHOLE) else _SURE
        if any(estimates[change] < sure for _, change in group):
            yield from _weigh(group, longest, key, scale, estimates)
