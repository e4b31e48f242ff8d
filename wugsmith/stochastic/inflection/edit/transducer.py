"""The fitted parts, and the distribution that they define together.

1. In each direction, the two experts give each action a probability, and so each derivation.
2. A form's probability is the mean over the directions of the sum over its derivations.
3. The shortlist (`candidates.py`) keeps its total probability, but shares it out anew by evidence
   about whole words (`evidence.py`). Any other form can only lose by that evidence.
4. A small share goes to the attested patterns that fit the lemma (`patterns.py`), and a tiny one to
   any string of known letters.
5. A cell that training had gives most of its probability to the forms that it had there. In a
   bundle whose forms were all their lemmas, such as an infinitive, most goes to the lemma.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import LCSseq

from wugsmith.progress import progress
from wugsmith.stochastic.inflection.cells import Cell
from wugsmith.stochastic.inflection.edit import tagger
from wugsmith.stochastic.inflection.edit.blend import Blend
from wugsmith.stochastic.inflection.edit.candidates import (
    MOST_OBJECTION,
    Costs,
    Finder,
    log_probabilities,
)
from wugsmith.stochastic.inflection.edit.derivations import BACKWARD, DIRECTIONS, FORWARD
from wugsmith.stochastic.inflection.edit.encoding import Cells, Encoding
from wugsmith.stochastic.inflection.edit.evidence import Critic, WordEvidence
from wugsmith.stochastic.inflection.edit.experts import Experts, new_judge
from wugsmith.stochastic.inflection.edit.inventory import Inventory
from wugsmith.stochastic.inflection.edit.memory import Memory
from wugsmith.stochastic.inflection.edit.notation import Notation
from wugsmith.stochastic.inflection.edit.search import Beam, Searcher, new_searcher, sum_derivations
from wugsmith.stochastic.inflection.ragged import backwards
from wugsmith.threads import thread_count

_BY_PATTERNS, _BY_CHANCE = 0.03, 1e-6  # The shares of step 4.
_NEGLIGIBLE = 0.02  # Beside what its pattern gives a form, a smaller part need not be found.
_SLIP_COST = 1.0  # Nats, off the shortlist, for each sequence of letters that no word has.
_RECALLED = 0.98  # The share of a known cell's probability that goes to its known forms.
_FEWEST_UNCHANGED = 5  # Step 5 needs so many rows of a bundle, all of which are their lemmas.
_DOUBTING_ROWS = 3  # With n such rows, the lemma's share is n / (n + this).
_ROUGH_BEAM = Beam(width=2, margin=3.0, ceiling=14.0)
_LOWEST_LOG = -1000.0  # For a form without a derivation, so that its evidence is finite.
_FORMS_PER_BATCH, _MOST_CELLS_PER_BATCH = 1000, 200  # A thread takes one batch at a time.

Distribution = dict[str, float]  # Forms, with their log probabilities.


class Weighed(NamedTuple):
    """Forms, cell after cell, in the transducer's notation."""

    cells: np.ndarray  # The number of each one's cell.
    forms: list[str]
    is_shortlisted: np.ndarray
    evidence: WordEvidence


@dataclass(frozen=True, eq=False)
class Transducer:
    notation: Notation
    encoding: Encoding
    experts: list[Experts]  # For each direction.
    tagger_weights: np.ndarray
    blend: Blend
    memory: Memory

    def distributions(
        self, cells: Sequence[Cell], k: int, targets: Mapping[Cell, Iterable[str]] | None = None
    ) -> list[Distribution]:
        """For each cell, its k or more likeliest forms, and those of its targets that are words."""
        written = self.notation.write_cells(cells)
        lists: list[Distribution] = [{} for _ in cells]
        for weighed in self.weigh(cells, k, targets or {}):
            logs = self._log_probabilities(weighed, written).tolist()
            for cell, form, log in zip(weighed.cells.tolist(), weighed.forms, logs, strict=True):
                lists[cell][form] = log
        read = self.notation.read
        return [
            {read(form, cell.word): log for form, log in self._with_known_forms(cell, own).items()}
            for cell, own in zip(written, lists, strict=True)
        ]

    def score(self, cells: Sequence[Cell], forms: Sequence[str]) -> np.ndarray:
        """The log probability of one form for each cell."""
        pairs = list(zip(cells, forms, strict=True))
        targets: dict[Cell, list[str]] = {}
        for cell, form in pairs:
            targets.setdefault(cell, []).append(form)
        lists = dict(zip(targets, self.distributions(list(targets), 1, targets), strict=True))
        return np.array([lists[cell].get(form, -math.inf) for cell, form in pairs])

    def rough_scores(self, cells: Sequence[Cell], forms: Sequence[str]) -> np.ndarray:
        """Step 1 alone, from the right, and minus infinity for an unlikely form.

        It is far quicker than `score`, as most wrong forms fail at their first suffix.
        """
        pairs = self.notation.write_examples(list(zip(cells, forms, strict=True)))
        by_direction = self.encoding.encode([cell for cell, _ in pairs], self.memory)
        targets = backwards(self.encoding.alphabet.encode([form for _, form in pairs]))
        searcher = self._searcher(by_direction, BACKWARD)
        with np.errstate(divide="ignore"):
            return np.log(sum_derivations(searcher, np.arange(len(pairs)), targets, _ROUGH_BEAM))

    def weigh(
        self, cells: Sequence[Cell], k: int, targets: Mapping[Cell, Iterable[str]]
    ) -> Iterable[Weighed]:
        """The forms for `distributions` with the evidence about them, batch by batch."""
        written = self.notation.write_cells(cells)
        by_direction = self.encoding.encode(written, self.memory)
        inventory, critic = self._inventory, self._critic  # Made now, and not by each thread.

        def as_written(cell: int, form: str) -> str:
            is_word = inventory.allows(cells[cell].word, form)
            return self.notation.write(form, written[cell].word) if is_word else ""

        def as_word(cell: int, output: str) -> str:
            return as_written(cell, self.notation.read(output, written[cell].word))

        def weigh_batch(batch: list[int]) -> Weighed:
            searchers = [self._searcher(by_direction, direction) for direction in DIRECTIONS]
            finder = Finder(searchers, self.encoding.alphabet, as_word)
            analogues = {cell: self.memory.analogues(written[cell]) for cell in batch}
            shortlists = finder.shortlists(analogues)
            long_lists = finder.long_lists(_as_costs(analogues), k) if k > 1 else {}
            entries = []
            for cell in batch:
                shortlist = shortlists[cell] = shortlists[cell] or [written[cell].word]
                more = [as_written(cell, form) for form in targets.get(cells[cell], ())]
                more += long_lists.get(cell, [])
                entries += [(cell, form) for form in dict.fromkeys(shortlist + more) if form]

            cell_of = np.array([cell for cell, _ in entries], np.int64)
            forms = [form for _, form in entries]
            encoded = self.encoding.alphabet.encode(forms)
            is_shortlisted = np.array([form in shortlists[cell] for cell, form in entries], bool)
            shares = np.array([analogues[cell].get(form, 0.0) for cell, form in entries])
            with np.errstate(divide="ignore"):
                negligible = np.log(_NEGLIGIBLE * _BY_PATTERNS * shares * ~is_shortlisted)
            logs = log_probabilities(searchers, cell_of, encoded, negligible)
            either, both = _combine_directions(logs)
            evidence = WordEvidence(
                either=either,
                both=both,
                tagger=tagger.log_expressed(
                    self.tagger_weights, by_direction[FORWARD], cell_of, encoded
                ),
                pattern_share=shares,
                **critic.evidence([written[cell] for cell, _ in entries], forms),
            )
            return Weighed(cell_of, forms, is_shortlisted, evidence)

        size = int(np.clip(_FORMS_PER_BATCH // k, 1, _MOST_CELLS_PER_BATCH))
        # Cells of one bundle need many of the same weights, which the processor then has at hand.
        numbers = sorted(range(len(cells)), key=lambda number: written[number].bundle.key)
        batches = [numbers[first : first + size] for first in range(0, len(cells), size)]
        with ThreadPoolExecutor(thread_count()) as pool:
            yield from progress(pool.map(weigh_batch, batches), "batch", total=len(batches))

    def _searcher(self, by_direction: list[Cells], direction: int) -> Searcher:
        judge = new_judge(self.experts[direction], self.blend, by_direction[direction])
        return new_searcher(judge, self.memory.most_growth)

    @cached_property
    def _critic(self) -> Critic:
        return Critic(self.memory, self.encoding.alphabet.vowels)

    @cached_property
    def _inventory(self) -> Inventory:
        read, memory = self.notation.read, self.memory
        lemmas = [read(lemma, "") for lemma in memory.rows_of]
        pairs = zip(memory.forms, memory.cells, strict=True)
        return Inventory(lemmas + [read(form, cell.word) for form, cell in pairs])

    def _log_probabilities(self, weighed: Weighed, cells: Sequence[Cell]) -> np.ndarray:
        """Steps 3 and 4, for each form."""
        evidence = weighed.evidence
        values = np.array(evidence, float)
        is_known = [
            self.memory.has_bundle(cells[cell].bundle.key) for cell in weighed.cells.tolist()
        ]
        scores = np.where(
            is_known, self.blend.words @ values, self.blend.words_of_new_bundle @ values
        )
        shared_out = _share_out(weighed, scores)
        lemmas = [cells[cell].word for cell in weighed.cells.tolist()]
        by_chance = _logs_by_chance(lemmas, weighed.forms, self._inventory.n_characters)
        listed_shares = evidence.pattern_share * weighed.is_shortlisted
        has_patterns = np.bincount(weighed.cells, listed_shares)[weighed.cells] > 0
        with np.errstate(divide="ignore"):
            parts = [
                shared_out + np.log(1 - _BY_PATTERNS * has_patterns - _BY_CHANCE),
                np.log(_BY_PATTERNS * evidence.pattern_share),
                by_chance + math.log(_BY_CHANCE),
            ]
        return np.minimum(np.logaddexp.reduce(parts), 0)

    def _with_known_forms(self, cell: Cell, logs: Distribution) -> Distribution:
        """Step 5."""
        known, share = self.memory.attested(cell), _RECALLED
        if not known:
            n_rows = self.memory.n_rows_if_unchanged(cell.bundle.key)
            if n_rows < _FEWEST_UNCHANGED:
                return logs
            known, share = Counter([cell.word]), min(_RECALLED, n_rows / (n_rows + _DOUBTING_ROWS))
        logs = {form: log + math.log(1 - share) for form, log in logs.items()}
        for form, count in known.items():
            recalled = share * count / known.total()
            built = math.exp(logs.get(form, -math.inf))
            logs[form] = min(0, math.log(recalled + built))
        return logs


def _as_costs(analogues: dict[int, dict[str, float]]) -> dict[int, Costs]:
    return {
        cell: {form: -math.log(_BY_PATTERNS * share) for form, share in shares.items()}
        for cell, shares in analogues.items()
    }


def _combine_directions(logs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`WordEvidence.either` and `both`, from logs of shape (form, direction)."""
    either = np.maximum(np.logaddexp(*logs.T) - math.log(2), _LOWEST_LOG)
    both = np.logaddexp(logs, either[:, None] - MOST_OBJECTION).mean(axis=1)
    return either, both


def _share_out(weighed: Weighed, scores: np.ndarray) -> np.ndarray:
    """Step 3: each shortlist's probability is divided in proportion to exp(scores)."""
    evidence, is_shortlisted = weighed.evidence, weighed.is_shortlisted
    starts = np.flatnonzero(np.diff(weighed.cells, prepend=-1))
    sizes = np.diff(starts, append=len(scores))

    def over_shortlist(combine: np.ufunc, values: np.ndarray, neutral: float) -> np.ndarray:
        listed = np.where(is_shortlisted, values, neutral)
        return np.repeat(combine.reduceat(listed, starts), sizes)

    by_score = scores - over_shortlist(np.logaddexp, scores, -np.inf)
    by_score += over_shortlist(np.logaddexp, evidence.either, -np.inf)
    unattested = evidence.unattested_bigrams + evidence.unattested_trigrams
    n_slips = np.maximum(0, unattested - over_shortlist(np.minimum, unattested, np.inf))
    unlisted = np.minimum(by_score, evidence.either) - _SLIP_COST * n_slips
    return np.where(is_shortlisted, by_score, unlisted)


def _logs_by_chance(lemmas: Sequence[str], forms: Sequence[str], n_letters: int) -> np.ndarray:
    """The likeliest derivation of a transducer that has learnt nothing.

    At each step it copies half the time, and else deletes or inserts any letter.
    """
    n_copied = np.array(list(map(LCSseq.similarity, lemmas, forms)))
    n_read, n_written = (np.array(list(map(len, words))) for words in (lemmas, forms))
    n_deleted, n_inserted = n_read - n_copied, n_written - n_copied
    return -(
        (n_copied + 1) * math.log(2)
        + n_deleted * math.log(4)
        + n_inserted * np.log(4 * (n_letters + n_read))
    )
