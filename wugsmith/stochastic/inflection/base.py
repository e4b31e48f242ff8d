"""What the models of inflection share: everything but the distribution itself."""

import math
import re
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd

from wugsmith import limits
from wugsmith.data.files.archive import Archive
from wugsmith.data.files.table import StrPath
from wugsmith.data.inflection.forms import Rows, as_table, check_cell, word_column
from wugsmith.data.inflection.spelling import Spelling, compose, decompose
from wugsmith.data.inflection.tags import Bundle, parse_tags
from wugsmith.data.segments import segment
from wugsmith.errors import InputError, quote
from wugsmith.fst.display import Machine
from wugsmith.fst.lattice import weighted_strings

if TYPE_CHECKING:
    from wugsmith.stochastic.inflection.analysis import Analyser

COLUMNS = ["lemma", "tags", "form"]
_TIED = re.compile(".?[\u035c\u0361].?")


class Cell(NamedTuple):
    """A place in a paradigm. Here and in `Ranking`, words are decomposed."""

    word: str
    bundle: Bundle


Row = tuple[str, str, str]  # Lemma and form decomposed; between them, the tags as written.
Example = tuple[Cell, str]  # With its form.
Ranking = list[tuple[str, float]]  # Forms and log probabilities, likeliest first.


def letters_of(words: Iterable[str]) -> list[str]:
    return [decompose(word.strip()) for word in words]


def ranked(scores: dict[str, float], k: int) -> Ranking:
    return sorted(scores.items(), key=lambda entry: (-entry[1], entry[0]))[:k]


def _probabilities(ranking: Ranking, rescale: bool) -> list[float]:
    logs = [score for _, score in ranking]
    if not rescale:
        return list(map(math.exp, logs))
    shares = [math.exp(score - logs[0]) if score < logs[0] else 1.0 for score in logs]
    return (np.array(shares) / sum(shares)).tolist()


class FormModel(ABC):
    """A distribution over forms, given a word to start from and the tags wanted."""

    kind: ClassVar[str]
    spelling: Spelling
    columns: list[str]  # Those of the training table, in its order.

    @abstractmethod
    def _inputs(self, items: Rows, more: Sequence[str] = ()) -> pd.DataFrame:
        """The checked input columns, and then those in `more`."""

    @abstractmethod
    def _rank_rows(self, inputs: pd.DataFrame, k: int) -> list[Ranking]: ...

    @abstractmethod
    def log_probabilities(self, items: Rows) -> np.ndarray:
        """The natural log of the probability of each row's `form`."""

    @abstractmethod
    def to_archive(self) -> Archive: ...

    def predict(self, items: Rows, k: int = 1, rescale: bool = False) -> pd.DataFrame:
        """The k likeliest forms of each row, under its index label.

        Columns: the input's, then `rank`, `form` and `probability`. With `rescale`, the
        probabilities in each list sum to 1.
        """
        limits.check_candidates(k)
        inputs = self._inputs(items)
        words = inputs[word_column(inputs)].tolist()
        rankings = self._rank_rows(inputs, k) if words else []
        spelling = self.spelling.following(words)
        table = inputs.iloc[np.repeat(np.arange(len(inputs)), list(map(len, rankings)) or 0)]
        return table.assign(
            rank=[rank for ranking in rankings for rank in range(1, len(ranking) + 1)],
            form=[spelling.write(compose(form)) for ranking in rankings for form, _ in ranking],
            probability=[p for ranking in rankings for p in _probabilities(ranking, rescale)],
        )

    def submission(self, items: Rows) -> pd.DataFrame:
        """Each row's likeliest form, in the training table's order of columns."""
        table = self.predict(items)
        if "source_tags" in table:
            return table[["source_tags", "source", "tags", "form"]]
        return table[[word_column(table) if c == "lemma" else c for c in self.columns]]

    def candidates(self, word: str, tags: str, k: int = 10, rescale: bool = False) -> pd.DataFrame:
        """The k likeliest forms of one cell."""
        table = self.predict([(word, tags)], k, rescale)
        return table[["form", "probability"]].reset_index(drop=True)

    def log_probability(self, word: str, tags: str, form: str) -> float:
        return float(self.log_probabilities([(word, tags, form)])[0])

    def sample(self, word: str, tags: str, n: int = 1, seed: int | None = None) -> list[str]:
        """Draw n forms from the longest list of candidates, in proportion to their probability."""
        if not (isinstance(n, Integral) and n >= 0):
            raise InputError(f"cannot draw {n!r} forms")
        table = self.candidates(word, tags, limits.CANDIDATES, rescale=True)
        draws = np.random.default_rng(seed).choice(len(table), n, p=table.probability)
        return table.form.iloc[draws].tolist()

    def acceptor(self, word: str, tags: str, k: int = 100) -> Machine:
        """The k likeliest forms as a log acceptor, whose labels are Unicode code points."""
        table = self.candidates(word, tags, k)
        tree = weighted_strings(
            (list(map(ord, form)), math.log(probability))
            for form, probability in zip(table.form, table.probability, strict=True)
            if probability > 0
        )
        return Machine.of(tree)

    def save(self, path: StrPath) -> None:
        self.to_archive().write(path)

    def _check_fitted(self) -> None:
        if not hasattr(self, "spelling"):
            raise InputError(f"this {type(self).__name__} has not been fitted; call fit first")


class Inflector(FormModel):
    """A model that starts from the lemma. It keeps its training rows, as a lexicon."""

    rows: list[Row]

    def __init__(self, seed: int = 0) -> None:
        self.seed = limits.check_seed(seed)

    @abstractmethod
    def rank(self, cells: Sequence[Cell], k: int) -> list[Ranking]:
        """The k likeliest forms of each cell."""

    @abstractmethod
    def score(self, cells: Sequence[Cell], forms: Sequence[str]) -> np.ndarray:
        """The log probability of one form for each cell."""

    def guess_cells(self, forms: Sequence[str], k: int) -> list[list[Cell]]:
        """Cells that each form may fill: a shortlist for its k likeliest analyses."""
        return self._analyser.guess_cells(forms, k)

    def log_probabilities(self, items: Rows) -> np.ndarray:
        table = self._inputs(items, ["form"])
        if not len(table):
            return np.zeros(0)
        cells, forms = cells_of(table), letters_of(table.form)
        return np.where(list(map(self._can_spell, cells, forms)), self.score(cells, forms), -np.inf)

    def paradigm(self, lemma: str, tags: Iterable[str] | None = None, k: int = 1) -> pd.DataFrame:
        """Inflect a lemma for `tags`, or for every trained bundle of a part of speech.

        `tags` may be the part of speech itself, such as `"V"`. By default it is the lemma's
        own, if training had the lemma, and else all of them.
        """
        self._check_fitted()
        check_cell(lemma, "lemma")
        if tags is None or isinstance(tags, str):
            word = decompose(lemma.strip())
            own = [row[1] for row in self.rows if row[0] == word] if tags is None else [tags]
            wanted = set(map(parse_tags, own))
            tags = [
                text
                for bundle, text in self.bundles().items()
                if not wanted or any(_same_class(bundle, other) for other in wanted)
            ]
            if not tags:
                raise InputError(f"training had no tags with the part of speech of {own[0]!r}")
        return self.predict([(lemma, text) for text in tags], k).reset_index(drop=True)

    def analyze(self, forms: str | Iterable[str], k: int = 10) -> pd.DataFrame:
        """The k likeliest analyses of each form: `form rank lemma tags probability`."""
        self._check_fitted()
        return self._analyser.analyze(self, [forms] if isinstance(forms, str) else list(forms), k)

    def lemmatize(self, forms: str | Iterable[str], k: int = 1) -> pd.DataFrame:
        """The k likeliest lemmas of each form, whatever its tags: `form rank lemma probability`."""
        limits.check_candidates(k)
        analyses = self.analyze(forms, min(max(30, 5 * k), limits.CANDIDATES))
        sums = analyses.groupby([analyses.index, "form", "lemma"]).probability.sum()
        table = sums.sort_values(ascending=False, kind="stable").reset_index(["form", "lemma"])
        table = table.sort_index(kind="stable")
        table.insert(1, "rank", table.groupby(level=0).cumcount() + 1)
        return table[table["rank"] <= k]

    @cached_property
    def _analyser(self) -> "Analyser":
        from wugsmith.stochastic.inflection.analysis import Analyser

        return Analyser(self.rows)

    def bundles(self) -> dict[Bundle, str]:
        """Each bundle of the training data, with the first way it was written there."""
        written: dict[Bundle, str] = {}
        for tags in dict.fromkeys(tags for _, tags, _ in self.rows):
            written.setdefault(parse_tags(tags), tags)
        return dict(sorted(written.items(), key=lambda entry: entry[0].key))

    def __repr__(self) -> str:
        if not hasattr(self, "rows"):
            return f"<{type(self).__name__}, not fitted>"
        return f"<{type(self).__name__}: {len(self.rows):,} rows, {len(self.bundles()):,} bundles>"

    def _inputs(self, items: Rows, more: Sequence[str] = ()) -> pd.DataFrame:
        self._check_fitted()
        columns = ["lemma", "tags", *more]
        table = as_table(items, columns)[columns]
        self._check_tags(table.tags.unique().tolist())
        return table

    def _check_tags(self, asked: list[str]) -> None:
        """With no feature that it knows, a model has nothing to go on."""
        strange = [tags for tags in asked if self._features.isdisjoint(parse_tags(tags).features)]
        if strange:
            cause = f"training had no feature of the tags {quote(strange[0])}"
            if len(strange) == len(asked):
                raise InputError(f"{cause}; it had tags such as {quote(self.rows[0][1])}")
            warnings.warn(f"{cause}, so their forms are guesses", stacklevel=4)
        elif unknown := {f for tags in asked for f in parse_tags(tags).features} - self._features:
            listed = ", ".join(map(quote, sorted(unknown)[:5]))
            warnings.warn(
                f"features that training never had change nothing: {listed}", stacklevel=4
            )

    def _can_spell(self, cell: Cell, form: str) -> bool:
        """Letters must not make up a new segment, where spaces or tie bars show the segments."""
        if (tied := _TIED.findall(form)) and set(tied) - self._tied - set(_TIED.findall(cell.word)):
            return False
        return not self._segments or set(form.split()) - self._segments <= set(cell.word.split())

    @cached_property
    def _tied(self) -> set[str]:
        return set(_TIED.findall("\n".join(word for row in self.rows for word in row[::2])))

    @cached_property
    def _segments(self) -> set[str]:
        """The segments of the training words if spaces separate them, and else none."""
        words = [word for lemma, _, form in self.rows for word in (lemma, form)]
        if 2 * sum(" " in word for word in words) <= len(words):
            return set()
        pieces = [piece for word in words for piece in word.split()]
        whole = {piece for piece in set(pieces) if len(segment(piece)) == 1}
        return set(pieces) if 2 * sum(piece in whole for piece in pieces) > len(pieces) else set()

    @cached_property
    def _features(self) -> set[str]:
        return {feature for bundle in self.bundles() for feature in bundle.features}

    def _rank_rows(self, inputs: pd.DataFrame, k: int) -> list[Ranking]:
        cells = cells_of(inputs)
        rankings, waiting = {}, list(dict.fromkeys(cells))
        # A list that loses forms to `_can_spell` is made again, longer.
        for size in (k, min(4 * k + 4, limits.CANDIDATES)):
            lists = dict(zip(waiting, self.rank(waiting, size) if waiting else [], strict=True))
            for cell, ranking in lists.items():
                rankings[cell] = [entry for entry in ranking if self._can_spell(cell, entry[0])][:k]
            waiting = [cell for cell in waiting if len(rankings[cell]) < len(lists[cell])]
        return [rankings[cell] or [(cell.word, -math.inf)] for cell in cells]

    def _remember(self, train: Rows) -> None:
        table = as_table(train, COLUMNS)
        if not len(table):
            raise InputError("there are no rows to learn from")
        for derived in ("_analyser", "_segments", "_tied", "_features"):
            self.__dict__.pop(derived, None)
        self.rows = decomposed_rows(table)
        self.columns = [column for column in table if column in COLUMNS]
        self.spelling = Spelling.of(table.form.tolist() + table.lemma.tolist())

    def _memory(self) -> dict[str, Any]:
        self._check_fitted()
        return {"rows": self.rows, "columns": self.columns, "spelling": asdict(self.spelling)}

    def _recall(self, state: dict[str, Any]) -> Self:
        self.rows = [(lemma, tags, form) for lemma, tags, form in state["rows"]]
        self.columns, self.spelling = state["columns"], Spelling(**state["spelling"])
        return self


def decomposed_rows(table: pd.DataFrame) -> list[Row]:
    lemmas, forms = letters_of(table.lemma.tolist()), letters_of(table.form.tolist())
    return list(zip(lemmas, table.tags.tolist(), forms, strict=True))


def examples_of(rows: Sequence[Row]) -> list[Example]:
    return [(Cell(lemma, parse_tags(tags)), form) for lemma, tags, form in rows]


def read_examples(rows: Rows | None) -> list[Example]:
    """A user's development or transfer rows, if there are any."""
    return [] if rows is None else examples_of(decomposed_rows(as_table(rows, COLUMNS)))


def cells_of(table: pd.DataFrame) -> list[Cell]:
    return list(map(Cell, letters_of(table.lemma.tolist()), map(parse_tags, table.tags.tolist())))


def _same_class(bundle: Bundle, wanted: Bundle) -> bool:
    """A part of speech in the user's own style is just a feature."""
    if wanted.part_of_speech or len(wanted.features) > 1:
        return word_class(bundle) == word_class(wanted)
    return wanted.features[0] in bundle.features


def word_class(bundle: Bundle) -> str:
    """Participles, converbs and masdars (`V.PTCP`) belong to the paradigm of the verb."""
    return bundle.part_of_speech.removeprefix("pos=").split(";")[0].split(".")[0]
