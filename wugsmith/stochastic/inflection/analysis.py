"""Running a model backwards: from a form to its lemma and tags, by Bayes' rule.

P(lemma, tags | form) is proportional to P(form | lemma, tags) P(lemma) P(tags). The sum that
normalises it runs over a shortlist of cells, which holds all but the far-fetched ones.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import log_softmax

from wugsmith import limits
from wugsmith.data.inflection.forms import check_cell
from wugsmith.data.inflection.spelling import compose
from wugsmith.data.inflection.tags import parse_tags
from wugsmith.progress import progress
from wugsmith.stochastic.inflection.base import Cell, Inflector, Row, letters_of, word_class
from wugsmith.stochastic.inflection.changes import Changes
from wugsmith.stochastic.inflection.lemmas import LemmaPrior, Lemmatiser

_LEMMAS, _CELLS = 4, 32  # The size of a shortlist, when up to ten analyses are wanted.
_TRUST = 0.25  # Naive Bayes counts each change many times over.
_BATCH = 100


class Analyser:
    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows = rows
        self.counts = Counter(parse_tags(tags) for _, tags, _ in rows)
        self.attested: dict[str, list[Cell]] = defaultdict(list)
        lemmas = defaultdict(list)
        for lemma, tags, form in rows:
            self.attested[form].append(Cell(lemma, parse_tags(tags)))
            lemmas[word_class(parse_tags(tags))].append(lemma)
        self.priors = {part: LemmaPrior(of_part) for part, of_part in lemmas.items()}

    def analyze(self, model: Inflector, forms: list[str], k: int) -> pd.DataFrame:
        limits.check_candidates(k)
        for form in forms:
            check_cell(form, "form")
        words = letters_of(forms)
        distinct = list(dict.fromkeys(words))
        best: dict[str, list[tuple[Cell, float]]] = {}
        for start in progress(range(0, len(distinct), _BATCH), "batch"):
            batch = distinct[start : start + _BATCH]
            best.update(zip(batch, self._posteriors(model, batch, k), strict=True))
        spelling, names = model.spelling.following(forms), model.bundles()
        rows = [
            (
                number,
                form,
                rank,
                spelling.write(compose(cell.word)),
                names[cell.bundle],
                probability,
            )
            for number, (form, word) in enumerate(zip(forms, words, strict=True))
            for rank, (cell, probability) in enumerate(best[word], 1)
        ]
        table = pd.DataFrame(rows, columns=["row", "form", "rank", "lemma", "tags", "probability"])
        return table.set_index("row").rename_axis(None)

    def guess_cells(self, forms: Sequence[str], k: int) -> list[list[Cell]]:
        """A lemmatiser's guesses, with the bundles that best explain the change to the form."""
        bundles, scale = self._changes.bundles, max(1, k / 10)
        lemmas = self._lemmatiser.guess(forms, [None] * len(forms), int(_LEMMAS * scale**0.5))
        pairs = [(lemma, form) for form, own in zip(forms, lemmas, strict=True) for lemma in own]
        chances = np.array([chance for own in lemmas for chance in own.values()])
        logs = log_softmax(_TRUST * self._changes.guess(pairs), axis=1)
        logs += np.log(chances + 1e-3)[:, None] / 2
        shortlists = []
        for own, of_form in zip(
            lemmas, np.split(logs, np.cumsum(list(map(len, lemmas)))), strict=False
        ):
            best = np.argsort(-of_form.ravel(), kind="stable")[: int(_CELLS * scale)].tolist()
            listed = list(own)
            shortlists.append(
                [Cell(listed[n // len(bundles)], bundles[n % len(bundles)]) for n in best]
            )
        return shortlists

    def _posteriors(
        self, model: Inflector, forms: list[str], k: int
    ) -> list[list[tuple[Cell, float]]]:
        shortlists = [
            list(dict.fromkeys([*self.attested.get(form, []), *guesses]))
            for form, guesses in zip(forms, model.guess_cells(forms, k), strict=True)
        ]
        sizes = list(map(len, shortlists))
        cells = [cell for shortlist in shortlists for cell in shortlist]
        if not cells:
            return [[] for _ in forms]
        logs = model.score(cells, np.repeat(np.array(forms, object), sizes).tolist())
        logs += [self._log_prior(cell) for cell in cells]
        analyses = []
        for shortlist, joint in zip(shortlists, np.split(logs, np.cumsum(sizes)), strict=False):
            best = [n for n in np.argsort(-joint, kind="stable")[:k] if joint[n] > -math.inf]
            total = np.logaddexp.reduce(joint)
            analyses.append([(shortlist[n], math.exp(joint[n] - total)) for n in best])
        return analyses

    def _log_prior(self, cell: Cell) -> float:
        return math.log(self.counts[cell.bundle]) + self.priors[word_class(cell.bundle)](cell.word)

    @cached_property
    def _lemmatiser(self) -> Lemmatiser:
        return Lemmatiser.fit(self.rows, tagged=False)

    @cached_property
    def _changes(self) -> Changes:
        return Changes(self.rows)
