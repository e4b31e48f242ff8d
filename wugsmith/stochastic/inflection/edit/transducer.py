"""The fitted parts, and the distribution that they define together.

1. In each direction, the two experts give each action a probability, and so each derivation.
2. A form's probability is the mean over the directions of the sum over its derivations.
3. The shortlist (what a narrow beam finds) shares out its total anew, by whole-word evidence.
4. A cell that is known gives most of its probability to its known forms.
"""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from wugsmith.data.inflection.spelling import is_word
from wugsmith.progress import progress
from wugsmith.stochastic.inflection.base import Cell
from wugsmith.stochastic.inflection.edit import tagger
from wugsmith.stochastic.inflection.edit.encoding import Encoding
from wugsmith.stochastic.inflection.edit.forest import Forest
from wugsmith.stochastic.inflection.edit.memory import Memory
from wugsmith.stochastic.inflection.edit.search import Beam, Experts, decode, searcher
from wugsmith.stochastic.inflection.edit.templates import Templates, compile_templates
from wugsmith.stochastic.inflection.edit.weights import Weights
from wugsmith.threads import thread_count

_WIDE_MARGIN = 25.0
_FORGETTING = 0.02  # The share of a known cell's probability that the rest of the model keeps.
_VETO = 6.0  # The most nats that one direction can hold against a form that the other likes.
_BATCH = 100


class Blend(NamedTuple):
    """How much each source of evidence counts."""

    maxent: float
    forest: float
    doubt: float  # The share of the votes that an action has when it gets none.
    agreement: float  # For the product of the directions, within the shortlist.
    tagger: float
    length: float  # For each letter: a model that pays for every step favours short forms.
    width: int  # Of the beam that finds the shortlist.
    margin: float


@dataclass(frozen=True, eq=False)
class Transducer:
    encoding: Encoding
    templates: Templates
    experts: list[tuple[Weights, Forest]]  # For each direction.
    tagger: np.ndarray
    blend: Blend
    memory: Memory

    def distributions(
        self, cells: Sequence[Cell], k: int, targets: Sequence[str] = ()
    ) -> list[dict[str, float]]:
        """Log probabilities of each cell's k or more likeliest forms, and of its target, if any."""
        words = self.encoding.words(cells, self.memory)
        experts = self.both()
        wanted, growth = self.encoding.letters.encode(targets), self.memory.growth
        beams = (
            Beam(int(self.blend.width), float(self.blend.margin), growth),
            Beam(k + 2 if k > 1 else 0, _WIDE_MARGIN, growth),
        )

        def work(batch: np.ndarray) -> list[dict[str, float]]:
            both = tuple(searcher(*pair, beams) for pair in zip(experts, words, strict=True))
            owners, forms, listed, probabilities = decode(both, batch, beams, wanted)
            expressed = tagger.log_expressed(self.tagger, tagger.pair(words[0], owners, forms))
            with np.errstate(divide="ignore"):
                directions = np.log(probabilities.reshape(-1, 2))
            logs = np.logaddexp(*directions.T) - math.log(2)
            spelt = self.encoding.letters.decode(forms)
            valid = np.array(list(map(is_word, spelt)), bool) & (logs > -math.inf)
            short = listed & valid
            agreed = np.logaddexp(directions[short], logs[short, None] - _VETO).mean(axis=1)
            evidence = self.blend.agreement * (agreed + logs[short]) / 2
            evidence += self.blend.tagger * expressed[short]
            evidence += self.blend.length * np.diff(forms.starts)[short]
            logs[short] = _share_out(logs[short], evidence, owners[short])
            found: dict[int, dict[str, float]] = {word: {} for word in batch.tolist()}
            for owner, form, log, ok in zip(
                owners.tolist(), spelt, logs.tolist(), valid, strict=True
            ):
                if ok:
                    found[owner][form] = log
            return [self._recall(cells[word], forms) for word, forms in found.items()]

        batches = np.array_split(np.arange(len(cells)), math.ceil(len(cells) / _BATCH))
        with ThreadPoolExecutor(thread_count()) as pool:
            done = progress(pool.map(work, batches), "batch", total=len(batches))
            return [forms for batch in done for forms in batch]

    def sharpened(self, factor: float) -> "Transducer":
        """The same ranking of each shortlist, with its probabilities further apart."""
        names = ("agreement", "tagger", "length")
        scaled = {name: factor * getattr(self.blend, name) for name in names}
        return replace(self, blend=self.blend._replace(**scaled))

    def both(self) -> list[Experts]:
        """The experts of each direction, as the search takes them."""
        both, templates = [], compile_templates(self.templates)
        for weights, forest in self.experts:
            shares = np.linspace(0, 1, len(forest.roots) + 1) + self.blend.doubt
            trust = (self.blend.forest * np.log(shares)).astype(np.float32)
            both.append(Experts(templates, weights, forest, np.float32(self.blend.maxent), trust))
        return both

    def _recall(self, cell: Cell, logs: dict[str, float]) -> dict[str, float]:
        known = self.memory.attested(cell)
        if not known:
            return logs
        logs = {form: log + math.log(_FORGETTING) for form, log in logs.items()}
        for form, count in known.items():
            recalled = (1 - _FORGETTING) * count / known.total()
            logs[form] = min(0, math.log(recalled + math.exp(logs.get(form, -math.inf))))
        return logs


def _share_out(logs: np.ndarray, evidence: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """Keep each owner's total probability, but divide it in proportion to exp(evidence)."""
    starts = np.flatnonzero(np.diff(owners, prepend=-1))
    scale = np.logaddexp.reduceat(logs, starts) - np.logaddexp.reduceat(evidence, starts)
    return np.minimum(evidence + np.repeat(scale, np.diff(starts, append=len(owners))), 0)
