"""Between a task's symbols and the ids that networks read."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

PAD, START, END, UNKNOWN = range(4)
IN_LANGUAGE = 4  # A symbol's marks: itself, two positions, its label, and itself under the label.
_PLACES = 6  # Positions further than this from an edge of the word are not told apart.


class Source(NamedTuple):
    """Words, each under a label such as its language, and an unordered set of tags."""

    words: Sequence[tuple[str, Sequence[str]]]
    tags: Sequence[str] = ()


class Example(NamedTuple):
    """The ids of one source and its target. In a batch, each has a first axis of rows."""

    source: np.ndarray  # (source,): symbols, each word between START and END
    marks: np.ndarray  # (source, marks): what the network is shown of each symbol
    tags: np.ndarray  # (tags,)
    target: np.ndarray  # (target,): symbols, then END
    written: np.ndarray  # (target,): what the network is shown of the symbol before each


class Vocabulary:
    """Ids go to the symbols of targets first, then to other symbols, then to marks and tags.

    A symbol unseen in training takes an id past these, by its place in its own source. The
    network is shown UNKNOWN for it, and can still copy it.
    """

    def __init__(self, outputs: list[str], inputs: list[str], marks: list[str]) -> None:
        self.lists = {"outputs": outputs, "inputs": inputs, "marks": marks}
        self._symbols = {symbol: id_ for id_, symbol in enumerate(outputs + inputs, UNKNOWN + 1)}
        self._names = {id_: symbol for symbol, id_ in self._symbols.items()}
        self.outputs = UNKNOWN + 1 + len(outputs)
        self.symbols = self.outputs + len(inputs)
        self._marks = {mark: id_ for id_, mark in enumerate(marks, self.symbols + 2 * _PLACES)}
        self.size = self.symbols + 2 * _PLACES + len(marks)

    @classmethod
    def of(cls, sources: Sequence[Source], targets: Iterable[Sequence[str]]) -> "Vocabulary":
        outputs = {symbol for target in targets for symbol in target}
        pairs = {(label, s) for source in sources for label, word in source.words for s in word}
        marks = {f"tag\t{tag}" for source in sources for tag in source.tags}
        marks |= {f"label\t{label}" for label, _ in pairs if label}
        marks |= {f"in\t{label}\t{symbol}" for label, symbol in pairs if label}
        return cls(sorted(outputs), sorted({s for _, s in pairs} - outputs), sorted(marks))

    def encode(self, source: Source, target: Sequence[str] = ()) -> Example:
        unseen = {symbol: id_ for id_, symbol in enumerate(self._unseen(source), self.symbols)}
        known, mark = self._symbols.get, self._marks.get

        def ids(word: Sequence[str]) -> list[int]:
            return [known(symbol) or unseen.get(symbol, UNKNOWN) for symbol in word]

        rows = []
        for label, word in source.words:
            whose, last = mark(f"label\t{label}", PAD), len(word) + 1
            for place, (id_, symbol) in enumerate(
                zip([START, *ids(word), END], ["", *word, ""], strict=True)
            ):
                before = self.symbols + min(place, _PLACES - 1)
                after = self.symbols + _PLACES + min(last - place, _PLACES - 1)
                own = (whose, mark(f"in\t{label}\t{symbol}", PAD)) if label else ()
                rows.append((id_, before, after, *own))
        marks = np.array(rows, np.int32)
        symbols, wanted = marks[:, 0].copy(), np.array([START, *ids(target), END], np.int32)
        marks[:, 0] = self.shown(symbols)
        tags = np.array([mark(f"tag\t{tag}", PAD) for tag in source.tags] or [PAD], np.int32)
        return Example(symbols, marks, tags, wanted[1:], self.shown(wanted[:-1]))

    def shown(self, symbols: np.ndarray) -> np.ndarray:
        return np.where(symbols < self.symbols, symbols, UNKNOWN)

    def decode(self, source: Source, ids: Iterable[int]) -> tuple[str, ...]:
        return tuple(self._names.get(i) or self._unseen(source)[i - self.symbols] for i in ids)

    def _unseen(self, source: Source) -> list[str]:
        return sorted({s for _, word in source.words for s in word if s not in self._symbols})
