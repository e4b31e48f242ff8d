"""Position classes: which tags have a prefix or a suffix of their own, and in what order.

Turkish `ev-ler-den` fills the slots of `PL` and `ABL`. A transducer that walks through a bundle's
slots knows what it has yet to express, and so can build bundles that it never saw.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from wugsmith.data.inflection.tags import Bundle
from wugsmith.stochastic.inflection.cells import word_class
from wugsmith.stochastic.inflection.edit import morphs
from wugsmith.stochastic.inflection.edit.derivations import Cuts
from wugsmith.stochastic.inflection.ragged import pack

STEM = "stem"
_LETTER_WITH_ACCENTS = re.compile(".[\u0300-\u036f]*", re.DOTALL)
_LEFTWARDS, _RIGHTWARDS = -1, 1  # The way from the stem outwards, as the step of a slice.
_AFFIXES_PER_BUNDLE = 6  # The same for all, so that rare bundles count as much as common ones.
_OPEN_PASSES, _SETTLING_PASSES = 150, 5  # While the order of slots is open, and once it is fixed.
_MOST_BUNDLES = 1500  # Bounds the time for large paradigms.
_LEAST_OVERT = 0.2  # A slot that is filled less often than this is dropped.
_ROUNDING = 1e-6  # What adding counts and taking them out again may leave behind.


@dataclass(frozen=True)
class Slots:
    """The names of a language's slots. Each list runs from the stem outwards."""

    prefixes: list[str]
    suffixes: list[str]

    def of(self, bundle: Bundle) -> list[str]:
        """The bundle's slots, from left to right."""
        own = set(_possible_slots(bundle))
        before = [f"{name}-" for name in reversed(self.prefixes) if name in own]
        after = [f"-{name}" for name in self.suffixes if name in own]
        return [*before, STEM, *after]


_Affix = tuple[Bundle, str]  # All that stands on one side of the stem, with the form's bundle.


class _Side(NamedTuple):
    slots: list[str]
    boundaries: dict[_Affix, list[int]]  # How far from the stem each of the affix's slots starts.


def learn_slots(
    bundles: Sequence[Bundle],
    forms: Sequence[str],
    stems: np.ndarray,
    vowels: str,
    most_visits: int,
    seed: int,
) -> tuple[Slots, Cuts]:
    """The slots, and how each form divides into them.

    `stems[row]` holds the start and end of the stem in the form.
    """
    rng = np.random.default_rng(seed)
    spans = stems.tolist()
    rows = list(zip(bundles, forms, spans, strict=True))
    prefixes = [(bundle, form[:start]) for bundle, form, (start, _) in rows]
    suffixes = [(bundle, form[end:]) for bundle, form, (_, end) in rows]
    left = _learn_side(prefixes, _LEFTWARDS, vowels, most_visits, rng)
    right = _learn_side(suffixes, _RIGHTWARDS, vowels, most_visits, rng)
    boundaries = []
    for prefix, suffix, (start, end) in zip(prefixes, suffixes, spans, strict=True):
        before = [start - distance for distance in reversed(left.boundaries[prefix])]
        after = [end + distance for distance in right.boundaries[suffix]]
        boundaries.append(before + after)
    n_prefixes = np.array([len(left.boundaries[prefix]) for prefix in prefixes])
    return Slots(left.slots, right.slots), Cuts(pack(boundaries), n_prefixes)


def _possible_slots(bundle: Bundle) -> list[str]:
    """One for each tag. A verb's are marked, as its plural is rarely that of a noun."""
    is_verb = word_class(bundle) == "V"
    names = []
    for tag in bundle.features:
        # `ARGAC1S+ARGNO2P` is two arguments, but `IN+ABL` is one case.
        names += tag.split("+") if is_verb or re.search(r"\d", tag) else [tag]
    return list(dict.fromkeys(f"V:{name}" if is_verb else name for name in names))


def _learn_side(
    rows: list[_Affix], outwards: int, vowels: str, most_visits: int, rng: np.random.Generator
) -> _Side:
    """`rows` has the prefix, or the suffix, of each training row."""
    distinct = {affix: number for number, affix in enumerate(dict.fromkeys(rows))}
    affixes_of: dict[Bundle, list[int]] = defaultdict(list)
    for bundle, text in rows:
        affixes_of[bundle].append(distinct[bundle, text])

    # The stem's own slot comes first. It takes what belongs to no tag, such as a theme vowel.
    slot_numbers: dict[str, int] = {}
    possible = {}
    for bundle in affixes_of:
        names = [f"{STEM} {bundle.part_of_speech}", *_possible_slots(bundle)]
        possible[bundle] = [slot_numbers.setdefault(name, len(slot_numbers)) for name in names]
    spelt = [_LETTER_WITH_ACCENTS.findall(text)[::outwards] for _, text in distinct]
    affixes = _encode(spelt, [possible[bundle] for bundle, _ in distinct], vowels)
    counts = _sample(affixes, len(slot_numbers), list(affixes_of.values()), most_visits, rng)

    is_kept = counts.overt > _LEAST_OVERT * (counts.silent + counts.overt) + _ROUNDING
    order = [slot for slot in np.argsort(counts.distances, kind="stable").tolist() if is_kept[slot]]
    kept = {
        bundle: [stem, *(slot for slot in order if slot in others)]
        for bundle, (stem, *others) in possible.items()
    }
    affixes = affixes._replace(slots=pack([kept[bundle] for bundle, _ in distinct]))
    ends = morphs.best_ends(affixes, counts).tolist()
    starts = affixes.slots.starts.tolist()
    boundaries = {}
    for affix, number in distinct.items():
        offsets = [0, *accumulate(map(len, spelt[number]))]  # Here accents count as letters.
        its_ends = ends[starts[number] : starts[number + 1]]
        boundaries[affix] = [offsets[end] for end in its_ends[:-1]]
    names = list(slot_numbers)
    slots = [names[slot] for slot in order if not names[slot].startswith(f"{STEM} ")]
    return _Side(slots, boundaries)


def _sample(
    affixes: morphs.Affixes,
    n_slots: int,
    by_bundle: list[list[int]],
    most_visits: int,
    rng: np.random.Generator,
) -> morphs.Counts:
    """Run the sampler on a few affixes of each bundle."""
    samples = np.array([np.resize(rng.permutation(own), _AFFIXES_PER_BUNDLE) for own in by_bundle])
    samples = rng.permutation(samples)[:_MOST_BUNDLES]
    open_passes = min(_OPEN_PASSES, most_visits // len(samples))
    passes = [rng.permutation(len(samples)) for _ in range(open_passes + _SETTLING_PASSES)]
    return morphs.sample_morphs(
        affixes,
        n_slots,
        samples,
        visits=np.concatenate(passes),
        n_open=open_passes * len(samples),
        seed=int(rng.integers(1 << 30)),
    )


def _encode(spelt: list[list[str]], slots: list[list[int]], vowels: str) -> morphs.Affixes:
    numbers = {"": 0}  # 0 is kept for the shape of all vowels.
    letters = pack([[numbers.setdefault(c, len(numbers)) for c in affix] for affix in spelt])
    shapes = np.array([0 if letter[:1] in vowels else n for letter, n in numbers.items()])
    counts = np.bincount(letters.values, minlength=len(numbers)) + 1.0
    counts_of_shapes = np.bincount(shapes, counts)
    return morphs.Affixes(
        letters=letters,
        slots=pack(slots),
        shapes=shapes,
        frequency=counts / counts.sum(),
        frequency_in_shape=counts / counts_of_shapes[shapes],
    )
