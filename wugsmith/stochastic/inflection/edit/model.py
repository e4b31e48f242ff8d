"""The edit transducer, as users meet it."""

import math
from collections.abc import Sequence
from typing import Self

import numpy as np

from wugsmith.data.files.archive import Archive
from wugsmith.data.inflection.forms import Rows
from wugsmith.stochastic.inflection import sounds
from wugsmith.stochastic.inflection.analysis import LemmatisingInflector
from wugsmith.stochastic.inflection.base import (
    Cell,
    Example,
    Ranking,
    examples_of,
    ranked,
    read_examples,
)
from wugsmith.stochastic.inflection.edit import augment, fitting, storage
from wugsmith.stochastic.inflection.edit.transducer import Transducer

_THIN = 2000  # With more rows than this, invented stems do not help.
_COPIES = 2  # Of each row, with invented stems.
_HOPELESS = math.log(1e-3)  # In choosing, any less likely form counts as this.
_ENOUGH, _JUDGED = 200, 1000  # The fewest development rows to calibrate on; the most to use.


class EditTransducer(LemmatisingInflector):
    """Builds a form by copying, deleting and inserting letters, from each end of the lemma.

    After `fit`, `extras` says which of `"transfer"` and `"synthetic"` rows it learnt from.
    """

    kind = "inflect/edit"

    def fit(self, train: Rows, dev: Rows | None = None, transfer: Rows | None = None) -> Self:
        """`transfer` holds rows of a related language, and `dev` decides whether they help.

        Without `dev`, a quarter of `train` decides that. `dev` also calibrates the probabilities,
        and is never learnt from.
        """
        self._remember(train)
        own, held_out, theirs = examples_of(self.rows), read_examples(dev), read_examples(transfer)
        if held_out:
            self.extras, self._transducer = self._choose(own, held_out, theirs)
            return self
        self.extras = []
        if theirs and len(own) >= 4:
            order = np.random.default_rng(self.seed).permutation(len(own))
            quarter, rest = ([own[n] for n in part] for part in np.split(order, [len(own) // 4]))
            self.extras, _ = self._choose(rest, quarter, theirs)
        self._transducer = self._fit(own, theirs, self.extras)
        return self

    def rank(self, cells: Sequence[Cell], k: int) -> list[Ranking]:
        lists = zip(cells, self._transducer.distributions(cells, k), strict=True)
        return [ranked(logs, k) or [(cell.word, -math.inf)] for cell, logs in lists]

    def shortlists(self, cells: Sequence[Cell]) -> list[dict[str, float]]:
        """The few forms that the search for the best one meets, with their log probabilities."""
        return self._transducer.distributions(cells, 1)

    def score(self, cells: Sequence[Cell], forms: Sequence[str]) -> np.ndarray:
        return _score(self._transducer, cells, forms)

    def _new_shortlister(self) -> "EditTransducer":
        return EditTransducer()

    def to_archive(self) -> Archive:
        memory = self._memory()
        state, arrays = storage.to_parts(self._transducer)
        return Archive(
            self.kind, memory | state | {"seed": self.seed, "extras": self.extras}, arrays
        )

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        model = cls(archive.state["seed"])._recall(archive.state)
        cells, forms = zip(*examples_of(model.rows), strict=True)
        model._transducer = storage.from_parts(archive.state, archive.arrays, cells, forms)
        model.extras = archive.state["extras"]
        return model

    def _choose(
        self, own: list[Example], held_out: list[Example], theirs: list[Example]
    ) -> tuple[list[str], Transducer]:
        """Try each kind of extra rows in turn, and keep it if held-out forms get likelier."""
        cells, forms = zip(*held_out[:: math.ceil(len(held_out) / _JUDGED)], strict=True)

        def merit(transducer: Transducer) -> float:
            return np.logaddexp(_score(transducer, cells, forms), _HOPELESS).mean()

        kept: list[str] = []
        best = self._fit(own, theirs, kept)
        top = merit(best)
        for extra in ["transfer"] * bool(theirs) + ["synthetic"] * (len(own) <= _THIN):
            other = self._fit(own, theirs, [*kept, extra])
            if (its := merit(other)) > top:
                kept, best, top = [*kept, extra], other, its
        # How sure the model should be depends on how much of the language is irregular.
        for other in map(best.sharpened, (0.7, 1.4) if len(cells) >= _ENOUGH else ()):
            if (its := merit(other)) > top:
                best, top = other, its
        return kept, best

    def _fit(self, own: list[Example], theirs: list[Example], extras: list[str]) -> Transducer:
        more = augment.borrow(own, theirs, self.seed) if "transfer" in extras else []
        if "synthetic" in extras:
            vowels = sounds.find_vowels(form for _, form in own)
            copied = fitting.align_examples(own, vowels)
            more += augment.invent_stems(own, copied, vowels, _COPIES, self.seed)
        return fitting.fit(own, more, self.seed)


def _score(transducer: Transducer, cells: Sequence[Cell], forms: Sequence[str]) -> np.ndarray:
    lists = zip(forms, transducer.distributions(cells, 1, forms), strict=True)
    return np.array([logs.get(form, -math.inf) for form, logs in lists])
