"""Running a model backwards: from a form to its lemma and tags, by Bayes' rule.

P(lemma, tags | form) is proportional to P(form | lemma, tags) P(lemma) P(tags). The sum that
normalises it runs over a shortlist of cells, which holds all but the far-fetched ones.
"""

import math
from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from wugsmith import limits
from wugsmith.data.inflection.forms import check_cell
from wugsmith.data.inflection.spelling import compose
from wugsmith.data.inflection.tags import Bundle, parse_tags
from wugsmith.progress import progress
from wugsmith.stochastic.inflection.base import Inflector
from wugsmith.stochastic.inflection.cells import Cell, Row, letters_of, word_class
from wugsmith.stochastic.inflection.lemmas import LemmaPrior, Lemmatiser, Shortlister

if TYPE_CHECKING:
    from wugsmith.stochastic.inflection.tag_guesser import TagGuesser

_USUAL_K = 10  # For more analyses than this, shortlists grow in proportion.
_LEMMAS, _CELLS = 4, 32  # The size of a shortlist.
_CONTENDING = 6.0  # Nats. A cell that seems so much less likely than the best changes no sum.
_LISTED = 14.0  # And one that seems this much less likely is not worth listing.
_TRUST = 0.25  # Naive Bayes counts each change many times over.
_LEMMA_FLOOR = 1e-3  # Added to a lemma's probability, so that the tags can speak for a rare one.
_BATCH = 100  # Forms between two updates of the progress bar.
_ANALYSES_PER_LEMMA, _FEWEST_ANALYSES = 5, 30  # How many are summed to rank lemmas.


class Analysis(NamedTuple):
    lemma: str
    tags: str
    probability: float


class ReversibleInflector(Inflector):
    """An inflector that can also analyse forms. A subclass says how to shortlist their cells."""

    @abstractmethod
    def _guess_cells(self, forms: Sequence[str], k: int) -> list[list[Cell]]:
        """Cells that each form may fill: a shortlist for its k likeliest analyses."""

    def analyze(self, forms: str | Iterable[str], k: int = 10) -> pd.DataFrame:
        """List the likeliest lemmas and tags of forms.

        Args:
            forms: One form, or several.
            k: The most analyses for each form.

        Returns:
            The columns `form`, `rank`, `lemma`, `tags` and `probability`, indexed by the
            position of the form in `forms`.

        Raises:
            InputError: The model is not fitted, a form is invalid, or `k` is out of range.
        """
        self._check_fitted()
        limits.check_candidates(k)
        forms = [forms] if isinstance(forms, str) else list(forms)
        for form in forms:
            check_cell(form, "form")
        words = letters_of(forms)
        distinct = list(dict.fromkeys(words))
        best: dict[str, list[Analysis]] = {}
        for start in progress(range(0, len(distinct), _BATCH), "batch"):
            batch = distinct[start : start + _BATCH]
            best.update(zip(batch, self._analyses(batch, k), strict=True))
        spelling = self.spelling.following(forms)
        rows = [
            (number, form, rank, spelling.write(compose(lemma)), tags, probability)
            for number, (form, word) in enumerate(zip(forms, words, strict=True))
            for rank, (lemma, tags, probability) in enumerate(best[word], 1)
        ]
        table = pd.DataFrame(rows, columns=["row", "form", "rank", "lemma", "tags", "probability"])
        return table.set_index("row").rename_axis(None)

    def lemmatize(self, forms: str | Iterable[str], k: int = 1) -> pd.DataFrame:
        """List the likeliest lemmas of forms, whatever their tags.

        Args:
            forms: One form, or several.
            k: The most lemmas for each form.

        Returns:
            The columns `form`, `rank`, `lemma` and `probability`, indexed by the position of
            the form in `forms`.

        Raises:
            InputError: The model is not fitted, a form is invalid, or `k` is out of range.
        """
        limits.check_candidates(k)
        summed = max(_FEWEST_ANALYSES, _ANALYSES_PER_LEMMA * k)
        analyses = self.analyze(forms, min(summed, limits.CANDIDATES))
        sums = analyses.groupby([analyses.index, "form", "lemma"]).probability.sum()
        table = sums.sort_values(ascending=False, kind="stable").reset_index(["form", "lemma"])
        table = table.sort_index(kind="stable")
        table.insert(1, "rank", table.groupby(level=0).cumcount() + 1)
        return table[table["rank"] <= k]

    def _analyses(self, forms: list[str], k: int) -> list[list[Analysis]]:
        shortlists = [
            list(dict.fromkeys([*self._attested.get(form, []), *guesses]))
            for form, guesses in zip(forms, self._guess_cells(forms, k), strict=True)
        ]
        cells = [cell for shortlist in shortlists for cell in shortlist]
        if not cells:
            return [[] for _ in forms]
        repeated = [form for form, own in zip(forms, shortlists, strict=True) for _ in own]
        joint = self._variants.score(cells, repeated, self.score)
        joint += [self._prior(cell) for cell in cells]
        by_form = _split_like(joint, shortlists)
        return [self._best(own, logs, k) for own, logs in zip(shortlists, by_form, strict=True)]

    def _best(self, cells: list[Cell], joint: np.ndarray, k: int) -> list[Analysis]:
        """Cells that differ only in the features of the lemma make one analysis."""
        total = np.logaddexp.reduce(joint)
        sums: dict[tuple[str, str], float] = defaultdict(float)
        for cell, log in zip(cells, joint.tolist(), strict=True):
            if log > -math.inf:
                sums[cell.word, self._cell_names[cell.bundle]] += math.exp(log - total)
        analyses = [Analysis(lemma, tags, chance) for (lemma, tags), chance in sums.items()]
        return sorted(analyses, key=lambda analysis: -analysis.probability)[:k]

    @cached_property
    def _cell_names(self) -> dict[Bundle, str]:
        return {bundle: self._cell_name(text) for bundle, text in self.bundles().items()}

    @cached_property
    def _attested(self) -> dict[str, list[Cell]]:
        """The cells that each form filled in training."""
        cells = defaultdict(list)
        for lemma, tags, form in [*self.rows, *self._variants.rows]:
            cells[form].append(Cell(lemma, parse_tags(tags)))
        return cells

    @cached_property
    def _prior(self) -> "CellPrior":
        return CellPrior(self.rows)


class LemmatisingInflector(ReversibleInflector):
    """An inflector that cannot run backwards itself, and trains a lemmatiser for its shortlists."""

    @abstractmethod
    def _new_shortlister(self) -> Shortlister:
        """The unfitted model for the lemmatiser."""

    def _guess_cells(self, forms: Sequence[str], k: int) -> list[list[Cell]]:
        """Of the plausible cells, those whose rough posterior is worth working out."""
        plausible = self._plausible_cells(forms, k)
        cells = [cell for own in plausible for cell in own]
        repeated = [form for form, own in zip(forms, plausible, strict=True) for _ in own]
        joint = self._rough_scores(cells, repeated) + [self._prior(cell) for cell in cells]
        shortlists = []
        for own, logs in zip(plausible, _split_like(joint, plausible), strict=True):
            n_contenders = np.sum(logs >= logs.max() - _CONTENDING)
            n_listed = min(k, np.sum(logs >= logs.max() - _LISTED))
            best = np.argsort(-logs, kind="stable")[: max(n_contenders, n_listed)]
            shortlists.append([own[n] for n in best.tolist()])
        return shortlists

    def _plausible_cells(self, forms: Sequence[str], k: int) -> list[list[Cell]]:
        """The lemmatiser's guesses, with the bundles that best explain the change to the form."""
        growth = max(1, k / _USUAL_K)
        guesses = self._lemmatiser.guess(forms, [None] * len(forms), int(_LEMMAS * growth**0.5))
        pairs = [(lemma, form) for form, own in zip(forms, guesses, strict=True) for lemma in own]
        chances = np.array([chance for own in guesses for chance in own.values()])
        logs = _TRUST * self._tag_guesser.guess(pairs)  # (pair, bundle)
        logs -= np.logaddexp.reduce(logs, axis=1, keepdims=True)
        logs += np.log(chances + _LEMMA_FLOOR)[:, None] / 2

        shortlists = []
        candidates = [list(own) for own in guesses]
        for lemmas, of_form in zip(candidates, _split_like(logs, candidates), strict=True):
            best = np.argsort(-of_form, axis=None, kind="stable")[: int(_CELLS * growth)]
            places = zip(*np.unravel_index(best, of_form.shape), strict=True)
            bundles = self._tag_guesser.bundles
            shortlists.append([Cell(lemmas[lemma], bundles[bundle]) for lemma, bundle in places])
        return shortlists

    @cached_property
    def _lemmatiser(self) -> Lemmatiser:
        return Lemmatiser.fit(self._new_shortlister(), self.rows, tagged=False)

    @cached_property
    def _tag_guesser(self) -> "TagGuesser":
        # It needs SciPy and numba, which take longer to import than many commands take to run.
        from wugsmith.stochastic.inflection.tag_guesser import TagGuesser

        return TagGuesser(self.rows)


class CellPrior:
    """log P(lemma) P(tags), up to a constant. Each word class has lemmas of its own shapes."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self._counts = Counter(parse_tags(tags) for _, tags, _ in rows)
        lemmas = defaultdict(list)
        for lemma, tags, _ in rows:
            lemmas[word_class(parse_tags(tags))].append(lemma)
        self._lemma_priors = {part: LemmaPrior(of_part) for part, of_part in lemmas.items()}

    def __call__(self, cell: Cell) -> float:
        lemma_prior = self._lemma_priors[word_class(cell.bundle)]
        return math.log(self._counts[cell.bundle]) + lemma_prior(cell.word)


def _split_like(values: np.ndarray, lists: Sequence[Sequence[object]]) -> list[np.ndarray]:
    """Cut an array into one piece for each list, of that list's length."""
    ends = np.cumsum([len(own) for own in lists])
    return np.split(values, ends[:-1])
