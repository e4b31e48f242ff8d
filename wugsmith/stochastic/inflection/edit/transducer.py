"""The fitted parts, and the distribution that they define together.

1. In each direction, the two experts give each action a probability, and so each derivation.
2. A form's probability is the mean over the directions of the sum over its derivations.
3. The *shortlist* is the forms that a narrow beam finds. It keeps its total probability, but
   shares it out anew by evidence about whole words.
4. A cell that training had gives most of its probability to the forms that it had there.
"""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from wugsmith.data.inflection.spelling import is_word
from wugsmith.progress import progress
from wugsmith.stochastic.inflection.cells import Cell
from wugsmith.stochastic.inflection.edit import tagger
from wugsmith.stochastic.inflection.edit.blend import Blend
from wugsmith.stochastic.inflection.edit.derivations import FORWARD
from wugsmith.stochastic.inflection.edit.encoding import Cells, Encoding
from wugsmith.stochastic.inflection.edit.experts import Experts, new_judge
from wugsmith.stochastic.inflection.edit.memory import Memory
from wugsmith.stochastic.inflection.edit.search import Beam, Found, find_forms, new_searcher
from wugsmith.threads import thread_count

_SHORTLIST_BEAM = Beam(width=4, margin=4.5)
_LIST_MARGIN = 25.0  # Of the beam for a list of forms,
_SPARE_WIDTH = 2  # which is this much wider than the list, as derivations may spell the same form.
_NOT_RECALLED = 0.02  # The share of a known cell's probability that the rest of the model keeps.
_MOST_OBJECTION = 6.0  # Nats that one direction can hold against a form that the other likes.
_CELLS_PER_BATCH = 100  # A thread takes one batch at a time.

Distribution = dict[str, float]  # Forms, with their log probabilities.


@dataclass(frozen=True, eq=False)
class Transducer:
    encoding: Encoding
    experts: list[Experts]  # For each direction.
    tagger_weights: np.ndarray
    blend: Blend
    memory: Memory

    def distributions(
        self, cells: Sequence[Cell], k: int, targets: Sequence[str] = ()
    ) -> list[Distribution]:
        """For each cell, its k or more likeliest forms; and its target, if there are targets."""
        alphabet = self.encoding.alphabet
        by_direction = self.encoding.encode(cells, self.memory)
        encoded_targets = alphabet.encode(targets)
        list_beam = Beam(width=k + _SPARE_WIDTH if k > 1 else 0, margin=_LIST_MARGIN)
        beams = (_SHORTLIST_BEAM, list_beam)

        def inflect(batch: np.ndarray) -> list[Distribution]:
            searchers = tuple(
                new_searcher(new_judge(experts, self.blend, read), self.memory.most_growth, beams)
                for experts, read in zip(self.experts, by_direction, strict=True)
            )
            found = find_forms(searchers, batch, beams, encoded_targets)
            forms = alphabet.decode(found.forms)
            are_words = np.array(list(map(is_word, forms)), bool)
            logs = self._log_probabilities(found, are_words, by_direction[FORWARD])
            lists: dict[int, Distribution] = {cell: {} for cell in batch.tolist()}
            for cell, form, log in zip(found.cells.tolist(), forms, logs.tolist(), strict=True):
                if log > -math.inf:
                    lists[cell][form] = log
            return [self._with_known_forms(cells[cell], own) for cell, own in lists.items()]

        n_batches = math.ceil(len(cells) / _CELLS_PER_BATCH)
        batches = np.array_split(np.arange(len(cells)), n_batches)
        with ThreadPoolExecutor(thread_count()) as pool:
            done = progress(pool.map(inflect, batches), "batch", total=n_batches)
            return [distribution for batch in done for distribution in batch]

    def score(self, cells: Sequence[Cell], forms: Sequence[str]) -> np.ndarray:
        """The log probability of one form for each cell."""
        lists = zip(forms, self.distributions(cells, 1, forms), strict=True)
        return np.array([logs.get(form, -math.inf) for form, logs in lists])

    def _log_probabilities(self, found: Found, are_words: np.ndarray, cells: Cells) -> np.ndarray:
        """Steps 2 and 3, for each form that was found."""
        with np.errstate(divide="ignore"):
            by_direction = np.log(found.probabilities)
        logs = np.logaddexp(*by_direction.T) - math.log(2)
        logs[~are_words] = -math.inf

        listed = found.is_shortlisted & (logs > -math.inf)
        # The sum over directions accepts a form that either likes; their product needs both.
        either = logs[listed]
        floor = either[:, None] - _MOST_OBJECTION
        both = np.logaddexp(by_direction[listed], floor).mean(axis=1)
        expressed = tagger.log_expressed(self.tagger_weights, cells, found.cells, found.forms)
        lengths = np.diff(found.forms.starts)
        scores = (
            self.blend.agreement * (both + either) / 2
            + self.blend.tagger * expressed[listed]
            + self.blend.length * lengths[listed]
        )
        logs[listed] = _share_out(either, scores, found.cells[listed])
        return logs

    def _with_known_forms(self, cell: Cell, logs: Distribution) -> Distribution:
        """Step 4."""
        known = self.memory.attested(cell)
        if not known:
            return logs
        logs = {form: log + math.log(_NOT_RECALLED) for form, log in logs.items()}
        for form, count in known.items():
            recalled = (1 - _NOT_RECALLED) * count / known.total()
            built = math.exp(logs.get(form, -math.inf))
            logs[form] = min(0, math.log(recalled + built))
        return logs


def _share_out(logs: np.ndarray, scores: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """Keep each cell's total probability, but divide it in proportion to exp(scores)."""
    starts = np.flatnonzero(np.diff(cells, prepend=-1))
    sizes = np.diff(starts, append=len(cells))
    shifts = np.logaddexp.reduceat(logs, starts) - np.logaddexp.reduceat(scores, starts)
    return np.minimum(scores + np.repeat(shifts, sizes), 0)
