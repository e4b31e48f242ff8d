"""The edit transducer, as users meet it."""

import math
import random
from collections.abc import Iterable, Mapping, Sequence
from typing import Self

import numpy as np

from wugsmith.data.files.archive import Archive
from wugsmith.data.inflection.forms import Rows
from wugsmith.stochastic.inflection.analysis import LemmatisingInflector
from wugsmith.stochastic.inflection.cells import Cell, Ranking, examples_of, ranked, read_examples
from wugsmith.stochastic.inflection.edit import fitting, storage, tuning
from wugsmith.stochastic.inflection.edit.effort import LEAST, Effort


class EditTransducer(LemmatisingInflector):
    """Builds a form by copying, deleting and inserting letters, from each end of the lemma.

    Args:
        seed: Fixes the random choices of training. The same seed and rows give the same model.

    Raises:
        InputError: If the seed is not a whole number of 0 or more.
    """

    kind = "inflect/edit"

    def fit(self, train: Rows, dev: Rows | None = None, transfer: Rows | None = None) -> Self:
        """Learn to inflect.

        Args:
            train: Rows of lemma, tags and form.
            dev: Held-out rows, which are never learnt from. They decide whether extra rows help,
                and calibrate the probabilities.
            transfer: Rows of a related language, which are used only if they help. Without `dev`,
                a quarter of `train` decides that.

        Returns:
            The model itself. Its `extras` say which extra rows it learnt from.

        Raises:
            InputError: If there are no training rows, or a row cannot be read.
        """
        self._remember(train)
        self._settings, self._transducer = tuning.tune(
            examples_of(self.rows), read_examples(dev), read_examples(transfer), self.seed
        )
        return self

    @property
    def extras(self) -> list[str]:
        """Which of `"transfer"` rows and `"synthetic"` ones, with made-up stems, it learnt from."""
        self._check_fitted()
        used = {"transfer": self._settings.borrowed, "synthetic": self._settings.invents_stems}
        return [name for name, is_used in used.items() if is_used]

    def rank(self, cells: Sequence[Cell], k: int) -> list[Ranking]:
        """Rank forms, for other models to build on. Users call `predict`.

        Args:
            cells: Lemmas, decomposed, with their parsed tags.
            k: The most forms for each cell.

        Returns:
            For each cell, forms and their log probabilities, likeliest first.
        """
        lists = zip(cells, self._transducer.distributions(cells, k), strict=True)
        return [ranked(logs, k) or [(cell.word, -math.inf)] for cell, logs in lists]

    def shortlists(
        self, cells: Sequence[Cell], more: Mapping[Cell, Iterable[str]] | None = None
    ) -> list[dict[str, float]]:
        """The few forms that the search for the best one meets.

        Args:
            cells: Lemmas, decomposed, with their parsed tags.
            more: Other forms of those cells, to be scored too.

        Returns:
            For each cell, its forms with their log probabilities.
        """
        return self._transducer.distributions(cells, 1, more)

    def score(self, cells: Sequence[Cell], forms: Sequence[str]) -> np.ndarray:
        """Score forms, for other models to build on. Users call `log_probabilities`.

        Args:
            cells: Lemmas, decomposed, with their parsed tags.
            forms: One decomposed form for each cell.

        Returns:
            The log probability of each form.
        """
        return self._transducer.score(cells, forms)

    def _rough_scores(self, cells: Sequence[Cell], forms: Sequence[str]) -> np.ndarray:
        return self._transducer.rough_scores(cells, forms)

    def _new_shortlister(self) -> "QuickEditTransducer":
        return QuickEditTransducer()

    def to_archive(self) -> Archive:
        """What `save` writes.

        Returns:
            The training rows, the settings of the fit, and the fitted parts.

        Raises:
            InputError: If the model has not been fitted.
        """
        rows = self._memory()
        state, arrays = storage.to_parts(self._transducer, self._settings)
        return Archive(self.kind, rows | state, arrays)

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        """What `load` calls. A model with other features than today's is fitted again.

        Args:
            archive: What `to_archive` gave, in this release or in an earlier one.

        Returns:
            The model.

        Raises:
            ValueError: If the parts do not fit together.
        """
        model = cls(archive.state["seed"])._recall(archive.state)
        examples = examples_of(model.rows)
        model._settings = storage.read_settings(archive.state)
        if storage.has_current_features(archive.state):
            model._transducer = storage.from_parts(archive.state, archive.arrays, examples)
        else:
            model._transducer = fitting.fit(examples, model._settings)
        return model


class QuickEditTransducer(EditTransducer):
    """One that is fitted with less work, for jobs that fit models on the way to their answer."""

    def __init__(self, seed: int = 0, effort: Effort = LEAST) -> None:
        super().__init__(seed)
        self._effort = effort

    def fit(self, train: Rows, dev: Rows | None = None, transfer: Rows | None = None) -> Self:
        """Learn from `train`, or from a sample of it, and from nothing else."""
        self._remember(train)
        examples = fitting.in_order(examples_of(self.rows))
        n_rows = int(min(len(examples), self._effort.most_rows))
        sample = random.Random(self.seed).sample(examples, n_rows)
        self._settings = fitting.Settings(self.seed)
        self._transducer = fitting.fit(sample, self._settings, self._effort)
        return self
