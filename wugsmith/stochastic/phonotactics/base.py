"""What every model of phonotactics can do, once it has a distribution over words."""

import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pynini

from wugsmith import limits
from wugsmith.data.features import feature_matrix
from wugsmith.data.files.notes import listed, note
from wugsmith.data.segments import Segmentation
from wugsmith.errors import InputError, in_row, quote
from wugsmith.eval.tasks.base import Items, counts_of
from wugsmith.eval.tasks.phonotactics import PHONOTACTICS
from wugsmith.fst.arrays import Arcs
from wugsmith.model import Model, Ranking
from wugsmith.stochastic.grammar.learning.inventories import check_size
from wugsmith.stochastic.grammar.learning.spelling import Form, Splitter
from wugsmith.stochastic.grammar.learning.strings import Strings
from wugsmith.stochastic.phonotactics.distribution import Distribution

if TYPE_CHECKING:
    from wugsmith.fst.display import Machine

# Stimuli are drawn at each of these temperatures, so as to reach bad words too.
_TEMPERATURES = (1.0, 1.5, 2.5, 5.0, 1000.0)
_DRAWS = 20_000


@dataclass(frozen=True)
class Lexicon:
    """The words that a model was fitted to.

    Attributes:
        segments: Those of the chart, or else those of the words.
        has_chart: Whether a chart named them.
        separator: What stood between the segments of a word.
        words: Each distinct word, as numbers of segments.
        counts: How often each occurred.
    """

    segments: list[str]
    has_chart: bool
    separator: str
    words: Strings
    counts: np.ndarray

    @classmethod
    def of(cls, items: Items, chart: Sequence[str] = ()) -> "Lexicon":
        table = PHONOTACTICS.gold(items)
        counts = counts_of(table)
        words, counts = table["word"][counts > 0], counts[counts > 0]
        if not len(words):
            raise InputError("there are no words to learn from")
        splitter = Splitter.of(words.astype(str), chart)
        if not (chart or splitter.segmentation.is_segmented):
            for word in words[words.astype(str).str.strip().str.contains(" ")][:1]:
                note(f"reading words that have spaces in them, such as {quote(word)}, without them")
        totals: dict[Form, float] = {}
        for row, form, count in zip(words.index, splitter.split_all(words), counts, strict=True):
            if not form:
                raise in_row(row, "the word is empty")
            totals[form] = totals.get(form, 0.0) + count
        forms = sorted(totals)
        segments = list(chart) or sorted({segment for form in forms for segment in form})
        check_size(segments, forms)
        numbers = {segment: number for number, segment in enumerate(segments)}
        return cls(
            segments=segments,
            has_chart=bool(chart),
            separator=splitter.segmentation.separator,
            words=Strings.of([[numbers[segment] for segment in form] for form in forms]),
            counts=np.array([totals[form] for form in forms]),
        )

    def state(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("segments", "has_chart", "separator")}

    def arrays(self) -> dict[str, np.ndarray]:
        return {"words": self.words.items, "first": self.words.first, "counts": self.counts}

    @classmethod
    def restored(cls, state: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> "Lexicon":
        words = Strings(arrays["words"].astype(np.int32), arrays["first"].astype(np.int64))
        # Kernels do not check their indices.
        is_ordered = (words.lengths > 0).all() and words.first[0] == 0
        is_known = 0 <= words.items.min() <= words.items.max() < len(state["segments"])
        if not (is_ordered and is_known and words.first[-1] == len(words.items)):
            raise ValueError("the words do not fit the segments")
        return cls(**state, words=words, counts=arrays["counts"])


class PhonotacticModel(Model):
    """A distribution over words. It has no input, so `candidates()` and `sample(n=5)` take none."""

    task = PHONOTACTICS
    _lexicon: Lexicon

    @abstractmethod
    def _distribute(self) -> Distribution:
        """The distribution that the fit stands for."""

    @cached_property
    def _distribution(self) -> Distribution:
        self._check_fitted()
        return self._distribute()

    @cached_property
    def _splitter(self) -> Splitter:
        own = self._lexicon
        return Splitter(Segmentation(own.separator), own.segments, own.has_chart)

    def _is_fitted(self) -> bool:
        return hasattr(self, "_lexicon")

    def _numbered(self, words: pd.Series) -> tuple[Strings, np.ndarray]:
        """The words, and how many segments of each are new, and so read as the nearest known."""
        segments, forms = self._lexicon.segments, self._splitter.split_all(words)
        numbers = {segment: number for number, segment in enumerate(segments)}
        new = sorted({segment for form in forms for segment in form} - numbers.keys())
        if new:
            note(f"the words that the model learnt from do not have {listed(new)}")
            distances = np.abs(feature_matrix(new)[:, None] - feature_matrix(segments)).sum(axis=2)
            numbers |= zip(new, distances.argmin(axis=1).tolist(), strict=True)
        strangers = [sum(map(form.count, new)) for form in forms]
        return Strings.of([[numbers[own] for own in form] for form in forms]), np.array(strangers)

    def _spelt(self, word: Sequence[int]) -> str:
        form = tuple(self._lexicon.segments[number] for number in word)
        text = self._lexicon.separator.join(form)
        return text if self._splitter.split(text) == form else " ".join(form)

    def _score_rows(self, rows: pd.DataFrame) -> np.ndarray:
        words, strangers = self._numbered(rows["word"])
        return np.where(strangers > 0, -np.inf, self._distribution.log_probabilities(words))

    def _rank_rows(self, inputs: pd.DataFrame, k: int) -> list[Ranking]:
        ranking = [(self._spelt(word), log) for word, log in self._distribution.likeliest(k)]
        return [ranking] * len(inputs)

    def _draw_rows(self, inputs: pd.DataFrame, rng: np.random.Generator) -> list[str]:
        return list(map(self._spelt, self._distribution.draw(len(inputs), rng)))

    def goodness(self, items: Items) -> np.ndarray:
        """Score words: higher is better.

        The score is the log probability. Without a chart, a word may have a segment that the
        model never saw, and so no probability. That segment is then scored as the nearest one that
        it knows, less the log of the number of segments in its data.

        Args:
            items: Words, or a DataFrame with the column `word`.

        Returns:
            A score for each.

        Raises:
            InputError: If the model is not fitted, or a word has a segment that the chart lacks.
        """
        rows = self._ready()._inputs(items, ["word"])
        return self._goodness(*self._numbered(rows["word"])) if len(rows) else np.zeros(0)

    def _goodness(self, words: Strings, strangers: np.ndarray) -> np.ndarray:
        seen = self._lexicon.counts @ self._lexicon.words.lengths
        return self._distribution.log_probabilities(words) - strangers * math.log1p(seen)

    def stimuli(
        self,
        n: int = 20,
        *,
        low: float = -math.inf,
        high: float = 0.0,
        length: int | None = None,
        seed: int = 0,
    ) -> pd.DataFrame:
        """List nonce words of a chosen goodness: different words, none of them in the data.

        Without bounds on the score, they are drawn as the model would draw them.

        Args:
            n: How many, up to 1,000.
            low: The least score.
            high: The greatest score.
            length: Their number of segments; by default any.
            seed: The same seed gives the same words.

        Returns:
            `word` and `score`, best first. A note says so if fewer were found.

        Raises:
            InputError: If the model is not fitted, or an argument is out of range.
        """
        limits.check_candidates(n)
        if not low < high:
            raise InputError(f"the least score, {low}, must be below the greatest, {high}")
        if length is not None and not 1 <= length <= limits.WORD_LENGTH:
            raise InputError(f"the length must be from 1 to {limits.WORD_LENGTH}, not {length}")
        distribution, rng = self._distribution, np.random.default_rng(limits.check_seed(seed))
        real = set(map(tuple, self._lexicon.words.listed()))
        found: dict[tuple[int, ...], float] = {}
        for temperature in _TEMPERATURES:
            drawn = distribution.draw(_DRAWS, rng, temperature, length)
            scores = distribution.log_probabilities(Strings.of(drawn))
            for word, score in zip(map(tuple, drawn), scores.tolist(), strict=True):
                if len(found) < n and low <= score <= high and word not in real:
                    found[word] = score
            if len(found) == n:
                break
        else:
            note(f"only {len(found)} nonce words with such a score were found")
        table = pd.DataFrame({"word": list(map(self._spelt, found)), "score": found.values()})
        return table.sort_values("score", ascending=False, kind="stable", ignore_index=True)

    def reweigh(self, predictions: pd.DataFrame, strength: float = 1.0) -> pd.DataFrame:
        """Move the probability within another model's lists toward the forms that sound best.

        A form is compared with an ordinary word of its own length, so short forms gain nothing.

        Args:
            predictions: What any model's `predict` or `candidates` gave: `form`, `probability`,
                and `rank` if there are several lists.
            strength: The power to which the phonotactic probability is raised.

        Returns:
            The same rows, ranked anew. Each list keeps its total probability.

        Raises:
            InputError: If a column is missing, or a form has a segment that the chart lacks.
        """
        table = self._ready().task.table(predictions, ["form", "probability"])
        if not len(table):
            return table
        words, strangers = self._numbered(table["form"])
        own = self._lexicon
        total = own.counts @ self._distribution.log_probabilities(own.words)
        per_segment = total / (own.counts @ own.words.lengths)
        # An empty form has no probability, but must not void a list that holds nothing else.
        scores = np.maximum(self._goodness(words, strangers), -1e6) - per_segment * words.lengths
        before = pd.Series(table["probability"].to_numpy(float))
        lists = np.cumsum(table["rank"].to_numpy() == 1) if "rank" in table else 0 * before
        logs = np.log(before.clip(lower=1e-300)) + strength * scores
        shares = np.exp(logs - logs.groupby(lists).transform("max"))
        after = (
            shares * before.groupby(lists).transform("sum") / shares.groupby(lists).transform("sum")
        )
        reweighed = table.assign(probability=after.to_numpy()).iloc[np.lexsort((-after, lists))]
        return reweighed.assign(rank=table["rank"].to_numpy()) if "rank" in table else reweighed

    def to_fst(self) -> "Machine":
        """Build the whole model into a cyclic Pynini acceptor, to compose with other machines.

        Returns:
            A deterministic log acceptor of all words, with the segments as its symbols. A word's
            weight is its penalty, which for an n-gram model is minus its log probability.

        Raises:
            InputError: If the model is not fitted.
        """
        from wugsmith.fst.display import Machine

        following, penalties = self._distribution.following, self._distribution.penalties
        source, segment = np.indices(following.shape).reshape(2, -1)
        arcs = Arcs.acceptor(source, segment + 1, following.ravel(), np.ones(len(following), bool))
        weighted = arcs.having(weight=penalties[:, :-1].ravel(), final=penalties[:, -1])
        symbols = pynini.SymbolTable()
        for symbol in ("<eps>", *self._lexicon.segments):
            symbols.add_symbol(symbol)
        machine = pynini.arcmap(weighted.machine(), map_type="to_log")
        return Machine.of(machine.set_input_symbols(symbols).set_output_symbols(symbols))
