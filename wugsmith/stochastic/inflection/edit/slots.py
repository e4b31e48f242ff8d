"""Position classes: which features have a prefix or a suffix of their own, and in what order.

Turkish `ev-ler-den` fills the slots of `PL` and `ABL`. A transducer that walks through a bundle's
slots knows what it has yet to express, and so can build bundles that it never saw.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from wugsmith.data.inflection.tags import Bundle
from wugsmith.stochastic.inflection.base import word_class
from wugsmith.stochastic.inflection.edit import morphs
from wugsmith.stochastic.inflection.ragged import Ragged, pack

STEM = "stem"
_LETTER = re.compile(".[\u0300-\u036f]*", re.DOTALL)
_SAMPLES = 6  # Affixes for each bundle, so that rare bundles count as much as common ones.
_PASSES, _SETTLING = 60, 3  # While the order of slots is open, and once it is fixed.
_MOST_BUNDLES, _MOST_TURNS = 1500, 12_000  # These bound the time for large paradigms.
_OVERT = 0.2  # A slot that is filled less often than this is dropped.


@dataclass(frozen=True)
class Slots:
    """Each list runs from the stem outwards."""

    prefixes: list[str]
    suffixes: list[str]

    def of(self, bundle: Bundle) -> list[str]:
        """The bundle's slots, from left to right."""
        mine = set(_names(bundle))
        before = [f"{name}-" for name in reversed(self.prefixes) if name in mine]
        return [*before, STEM, *(f"-{name}" for name in self.suffixes if name in mine)]


def learn_slots(
    bundles: Sequence[Bundle], forms: Sequence[str], stems: np.ndarray, vowels: str, seed: int
) -> tuple[Slots, Ragged]:
    """The slots, and the offsets in each form at which one slot gives way to the next.

    `stems[row]` holds the start and end of the stem in the form.
    """
    rng = np.random.default_rng(seed)
    spans = list(zip(bundles, forms, stems.tolist(), strict=True))
    before = [(bundle, form[:start]) for bundle, form, (start, _) in spans]
    after = [(bundle, form[end:]) for bundle, form, (_, end) in spans]
    prefixes, left = _learn_side(before, -1, vowels, rng)
    suffixes, right = _learn_side(after, 1, vowels, rng)
    cuts = [
        [start - n for n in reversed(left[prefix])] + [end + n for n in right[suffix]]
        for prefix, suffix, (_, _, (start, end)) in zip(before, after, spans, strict=True)
    ]
    return Slots(prefixes, suffixes), pack(cuts)


def _names(bundle: Bundle) -> list[str]:
    """A verb's plural is rarely a noun's. `ARGAC1S+ARGNO2P` is two arguments, `IN+ABL` one case."""
    verb = "V:" * (word_class(bundle) == "V")
    parts = (f.split("+") if re.search(r"\d", f) or verb else [f] for f in bundle.features)
    return list(dict.fromkeys(verb + part for of_feature in parts for part in of_feature))


def _learn_side(
    rows: list[tuple[Bundle, str]], outwards: int, vowels: str, rng: np.random.Generator
) -> tuple[list[str], dict[tuple[Bundle, str], list[int]]]:
    """The slots on one side, and how far from the stem each starts in each distinct affix."""
    numbers = {affix: number for number, affix in enumerate(dict.fromkeys(rows))}
    of_bundle: dict[Bundle, list[int]] = defaultdict(list)
    for affix in rows:
        of_bundle[affix[0]].append(numbers[affix])
    slots: dict[str, int] = {}
    candidates = {
        bundle: [
            slots.setdefault(name, len(slots))
            for name in [f"{STEM} {bundle.part_of_speech}", *_names(bundle)]
        ]
        for bundle in of_bundle
    }
    spelt = [_LETTER.findall(text)[::outwards] for _, text in numbers]
    affixes = _encode(spelt, [candidates[bundle] for bundle, _ in numbers], vowels)
    lexicon, cut = morphs.empty_lexicon(len(slots)), morphs.room_to_cut(affixes)
    samples = np.array([np.resize(rng.permutation(own), _SAMPLES) for own in of_bundle.values()])
    samples = rng.permutation(samples)[:_MOST_BUNDLES]
    passes = min(_PASSES, _MOST_TURNS // len(samples))
    turns = np.concatenate([rng.permutation(len(samples)) for _ in range(passes + _SETTLING)])
    seed = int(rng.integers(1 << 30))
    morphs.sample_morphs(affixes, samples, turns, passes * len(samples), seed, lexicon, cut)

    overt = lexicon.uses[:, 1] > _OVERT * lexicon.uses.sum(axis=1) + 1e-6
    order = [slot for slot in np.argsort(lexicon.places, kind="stable").tolist() if overt[slot]]
    queues = {b: [stem, *(s for s in order if s in own)] for b, (stem, *own) in candidates.items()}
    affixes = affixes._replace(slots=pack([queues[bundle] for bundle, _ in numbers]))
    ends, starts = morphs.best_cuts(affixes, lexicon, cut).tolist(), affixes.slots.starts.tolist()
    cuts = {}
    for affix, number in numbers.items():
        offsets = [0, *accumulate(map(len, spelt[number]))]
        cuts[affix] = [offsets[end] for end in ends[starts[number] : starts[number + 1] - 1]]
    names = list(slots)
    return [names[slot] for slot in order if not names[slot].startswith(f"{STEM} ")], cuts


def _encode(spelt: list[list[str]], slots: list[list[int]], vowels: str) -> morphs.Affixes:
    numbers = {"": 0}
    letters = pack([[numbers.setdefault(c, len(numbers)) for c in affix] for affix in spelt])
    shapes = np.array([0 if letter[:1] in vowels else n for letter, n in numbers.items()])
    counts = np.bincount(letters.values, minlength=len(numbers)) + 1.0
    frequencies = [counts / counts.sum(), counts / np.bincount(shapes, counts)[shapes]]
    return morphs.Affixes(letters, pack(slots), shapes, np.column_stack(frequencies))
