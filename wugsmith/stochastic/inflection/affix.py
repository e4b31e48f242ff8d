"""The affix-rule transducer: readable rules, compiled to Pynini machines that do the predicting."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import pynini

from wugsmith.data.files.archive import Archive
from wugsmith.data.files.table import StrPath
from wugsmith.data.files.writing import replacing
from wugsmith.data.inflection.forms import Rows
from wugsmith.data.inflection.spelling import compose, decompose, graphemes, is_word
from wugsmith.data.inflection.tags import Bundle, parse_tags
from wugsmith.errors import InputError
from wugsmith.fst.affix import ANY, OTHER, WHOLE, AffixRule, apply_rules, compile_rules, join_edges
from wugsmith.fst.alphabet import Alphabet
from wugsmith.fst.display import Machine
from wugsmith.fst.lattice import best_strings, log_total
from wugsmith.progress import progress
from wugsmith.stochastic.inflection.affix_rules import learn_rules, symbol
from wugsmith.stochastic.inflection.base import Cell, Inflector, Ranking
from wugsmith.stochastic.inflection.sounds import is_accent

_UNCHANGED = "[]"  # The last resort: a bundle whose only rule changes nothing.
_NEIGHBOURS, _FEATURE_COST = 3, 3.0  # For backing off; the cost is in nats.


class AffixTransducer(Inflector):
    """Prefix, suffix and stem-change rules with contexts, for each tag bundle.

    A form's probability is its share of the weight of all the paths that read the lemma. A
    bundle that training lacked, or none of whose rules apply, backs off to the nearest ones.
    """

    kind = "inflect/affix"

    def fit(self, train: Rows, dev: Rows | None = None, transfer: Rows | None = None) -> Self:
        """`dev` goes unused, as there are no settings to choose."""
        if transfer is not None:
            raise InputError("the affix transducer cannot use another language; the edit one can")
        self._remember(train)
        lemmas, tags, forms = zip(*self.rows, strict=True)
        return self._compile(*learn_rules(lemmas, list(map(parse_tags, tags)), forms))

    def rank(self, cells: Sequence[Cell], k: int) -> list[Ranking]:
        return [self._rank(cell, k) for cell in progress(cells, "cell")]

    def score(self, cells: Sequence[Cell], forms: Sequence[str]) -> np.ndarray:
        scores = np.full(len(cells), -math.inf)
        for row, (cell, form) in enumerate(zip(cells, forms, strict=True)):
            if self._unknown(form) == self._unknown(cell.word):
                lattice = self._lattice(cell)
                paths = pynini.compose(lattice, self._word(form))
                scores[row] = min(log_total(paths) - log_total(lattice), 0)
        return scores

    def guess_cells(self, forms: Sequence[str], k: int) -> list[list[Cell]]:
        bundles = {self.alphabet.label(symbol(bundle)): bundle for bundle in self._bundles}
        guesses = []
        for form in forms:
            paths = best_strings(pynini.compose(self._word(form), self._backwards), 100 + 5 * k)
            cells = [Cell(self._spell(path[1:], form), bundles[path[0]]) for path, _ in paths]
            guesses.append([cell for cell in cells if is_word(cell.word)])
        return guesses

    def rules(self) -> pd.DataFrame:
        """Every rule: `tags side old new context weight`, with `?` for any one copied letter.

        `context` is how the word ends (or begins), with `#` for a word edge.
        """
        names = {symbol(bundle): text for bundle, text in self.bundles().items()}

        def show(letters: Iterable[str], side: str) -> str:
            text = "".join(letters)[:: -1 if side == "suffix" else 1]
            text = text.replace(ANY, "?").replace(WHOLE, "#")
            return self.spelling.write(compose("◌" * is_accent(text[:1]) + text))

        rows = []
        for side, rules in self._rules.items():
            for tags, change, context, weight in rules:
                old, new = (show((pair[n] for pair in change), side) for n in (0, 1))
                rows.append((names[tags], side, old, new, show(WHOLE + context, side), weight))
        table = pd.DataFrame(rows, columns=["tags", "side", "old", "new", "context", "weight"])
        return table.sort_values("tags", kind="stable", ignore_index=True)

    def machine(self, tags: str | None = None) -> Machine:
        """A log transducer from lemmas to forms, whose labels are Unicode code points.

        Without `tags`, it first reads a bundle's symbol, which its symbol table names. It knows
        only the letters of the training data. Divide by a lemma's total to get probabilities.
        """
        self._check_fitted()
        self._check_tags([] if tags is None else [tags])
        words = (compose(word) for lemma, _, form in self.rows for word in (lemma, form))
        written = {decompose(g): self.spelling.write(g) for g in graphemes(words)}
        spell = self.alphabet.rewriter(written)
        read = pynini.invert(spell)
        if tags is None:
            read = self._choice(dict.fromkeys(map(symbol, self._bundles), 0.0)) + read
        core = self._transducer(parse_tags(tags)) if tags is not None else self._forwards()
        machine = (read @ core @ spell).rmepsilon().arcsort("ilabel")
        names = Alphabet([*self.alphabet.symbols, *"".join(written.values())]).symbol_table()
        return Machine.of(machine.set_input_symbols(names).set_output_symbols(names))

    def export(self, path: StrPath, tags: str | None = None) -> None:
        """Write `machine(tags)` for OpenFst's tools."""
        content = self.machine(tags).write_to_string()
        with replacing(path) as stream:
            stream.write(content)

    def to_archive(self) -> Archive:
        return Archive(self.kind, {**self._memory(), "rules": self._rules})

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        suffixes, prefixes = (
            [
                AffixRule(tags, tuple(map(tuple, change)), context, weight)
                for tags, change, context, weight in archive.state["rules"][side]
            ]
            for side in ("suffix", "prefix")
        )
        return cls()._recall(archive.state)._compile(suffixes, prefixes)

    def _compile(self, suffixes: list[AffixRule], prefixes: list[AffixRule]) -> Self:
        for derived in ("_backwards", "_classes", "_feature_matrix"):
            self.__dict__.pop(derived, None)
        self._rules = {"suffix": suffixes, "prefix": prefixes}
        self._bundles = list(self.bundles())
        self._known = set(self._bundles)
        self._letters = "".join(sorted(set("".join(lemma + form for lemma, _, form in self.rows))))
        self.alphabet = Alphabet([*self._letters, OTHER, _UNCHANGED, *map(symbol, self._bundles)])
        unchanged = AffixRule(_UNCHANGED, (), "", 1.0)
        self._suffixes, self._prefixes = (
            compile_rules([*rules, unchanged], self._letters, self.alphabet)
            for rules in (suffixes, prefixes)
        )
        return self

    def _rank(self, cell: Cell, k: int) -> Ranking:
        lattice = self._lattice(cell)
        total = log_total(lattice)
        best = [
            (self._spell(path, cell.word), weight) for path, weight in best_strings(lattice, k + 2)
        ]
        # OpenFst's weights have seven digits, and a list must not sum to more than 1.
        total = max(total, np.logaddexp.reduce([weight for _, weight in best]))
        ranking = [(form, min(weight - total, 0)) for form, weight in best if is_word(form)]
        return ranking[:k] or [(cell.word, -math.inf)]

    def _lattice(self, cell: Cell) -> pynini.Fst:
        words = self._word(cell.word[::-1])
        for rules in (self._suffixes, self._prefixes):
            for tags in self._back_off(cell.bundle):
                changed = apply_rules(words, tags, rules)
                if changed.num_states() > 1:
                    break
            words = changed
        return pynini.reverse(words)

    def _transducer(self, bundle: Bundle) -> pynini.Fst:
        return join_edges(next(iter(self._back_off(bundle))), self._suffixes, self._prefixes)

    def _forwards(self) -> pynini.Fst:
        """From a bundle's symbol and a lemma to a form."""
        branches = (
            pynini.cross(self._choice({symbol(bundle): 0}), self._word(""))
            + self._transducer(bundle)
            for bundle in self._bundles
        )
        return pynini.union(*branches).arcsort("ilabel")

    @cached_property
    def _backwards(self) -> pynini.Fst:
        return self._forwards().invert().arcsort("ilabel")

    def _back_off(self, bundle: Bundle) -> Iterable[pynini.Fst]:
        if bundle in self._known:
            yield self.alphabet.acceptor([symbol(bundle)])
        features, matrix = self._feature_matrix
        mine = [features[f] for f in bundle.features if f in features]
        distances = matrix.sum(axis=0) - 2 * matrix[mine].sum(axis=0)
        distances = distances + 100 * (self._classes != bundle.part_of_speech)
        nearest = np.argsort(distances, kind="stable")[: _NEIGHBOURS + (bundle in self._known)]
        costs = _FEATURE_COST * (distances - distances.min())
        yield self._choice({symbol(self._bundles[n]): costs[n] for n in nearest})
        yield self.alphabet.acceptor([_UNCHANGED])

    @cached_property
    def _classes(self) -> np.ndarray:
        return np.array([bundle.part_of_speech for bundle in self._bundles])

    @cached_property
    def _feature_matrix(self) -> tuple[dict[str, int], np.ndarray]:
        features: dict[str, int] = {}
        places = [
            (features.setdefault(f, len(features)), n)
            for n, b in enumerate(self._bundles)
            for f in b.features
        ]
        matrix = np.zeros((len(features), len(self._bundles)), np.int16)
        matrix[tuple(zip(*places, strict=True))] = 1
        return features, matrix

    def _choice(self, costs: dict[str, float]) -> pynini.Fst:
        choice = pynini.Fst("log")
        choice.add_states(2)
        for name, cost in costs.items():
            label = self.alphabet.label(name)
            choice.add_arc(0, pynini.Arc(label, label, pynini.Weight("log", cost), 1))
        return choice.set_start(0).set_final(1)

    def _word(self, letters: str) -> pynini.Fst:
        return self.alphabet.acceptor(c if c in self._letters else OTHER for c in letters)

    def _unknown(self, letters: str) -> list[str]:
        return [letter for letter in letters if letter not in self._letters]

    def _spell(self, labels: Sequence[int], source: str) -> str:
        """Unknown letters are only ever copied, so they come back in the same order."""
        unknown = iter(self._unknown(source))
        return "".join(
            next(unknown) if c == OTHER else c for c in map(self.alphabet.symbol, labels)
        )
