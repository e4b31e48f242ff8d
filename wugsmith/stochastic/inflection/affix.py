"""The affix-rule transducer: readable rules, compiled to Pynini machines that do the predicting."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import pynini

from wugsmith import limits
from wugsmith.data.files.archive import Archive
from wugsmith.data.files.table import StrPath
from wugsmith.data.files.writing import replacing
from wugsmith.data.inflection.forms import Rows
from wugsmith.data.inflection.spelling import compose, decompose, graphemes, is_word
from wugsmith.data.inflection.tags import Bundle, parse_tags
from wugsmith.errors import InputError, quote
from wugsmith.fst.affix import (
    ANY,
    OTHER,
    WHOLE,
    AffixRule,
    apply_rules,
    compile_rules,
    join_edges,
    prefix_machine,
    suffix_machine,
    too_large,
)
from wugsmith.fst.alphabet import Alphabet
from wugsmith.fst.display import Machine
from wugsmith.fst.lattice import best_strings, log_total
from wugsmith.progress import progress
from wugsmith.stochastic.inflection.affix_rules import learn_rules, symbol
from wugsmith.stochastic.inflection.analysis import ReversibleInflector
from wugsmith.stochastic.inflection.cells import Cell, Ranking
from wugsmith.stochastic.inflection.sounds import is_accent

_UNCHANGED = "[]"  # The last resort: a bundle whose only rule changes nothing.
_NEIGHBOURS = 3  # The bundles to back off to.
_FEATURE_COST = 3.0  # In nats, for each feature in which a neighbour differs.
_OTHER_CLASS = 100  # Another part of speech is further away than any number of features.
_SHORTLIST, _SHORTLIST_PER_ANALYSIS = 100, 5  # Cells that are weighed as analyses of a form.
_SPARE = 2  # More strings are asked for than are needed, as some spell no word.


class AffixTransducer(ReversibleInflector):
    """Prefix, suffix and stem-change rules with contexts, for each tag bundle.

    A form's probability is its share of the weight of all the paths that read the lemma. A
    bundle that training lacked, or none of whose rules apply, backs off to the nearest ones.
    """

    kind = "inflect/affix"

    def fit(self, train: Rows, dev: Rows | None = None, transfer: Rows | None = None) -> Self:
        """Learn the rules.

        Args:
            train: A DataFrame with `lemma`, `tags` and `form`, or tuples of the three. A
                DataFrame may also have `frequency`, and features of the lemma such as `gender`.
            dev: Unused, as there are no settings to choose.
            transfer: Must be None; only the other inflectors learn from a related language.

        Returns:
            This model.

        Raises:
            InputError: There are no rows, a row is invalid, or the rules need too many states.
        """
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

    def _guess_cells(self, forms: Sequence[str], k: int) -> list[list[Cell]]:
        """Undo the prefix rules and then the suffix rules. Their composition may be huge."""
        bundles = {self.alphabet.label(symbol(bundle)): bundle for bundle in self._bundles}
        undo_prefixes, undo_suffixes = self._backwards
        guesses = []
        for form in forms:
            lattice = self._word(form) @ undo_prefixes @ undo_suffixes
            paths = best_strings(lattice, _SHORTLIST + _SHORTLIST_PER_ANALYSIS * k)
            cells = [Cell(self._spell(lemma, form), bundles[tags]) for (tags, *lemma), _ in paths]
            guesses.append([cell for cell in cells if is_word(cell.word)])
        return guesses

    def rules(self) -> pd.DataFrame:
        """List every rule.

        Returns:
            The columns `tags`, `side`, `old`, `new`, `context` and `weight`. A `?` is any one
            letter, which is copied. `context` is how the word ends (for a prefix, begins), with
            `#` for a word edge.

        Raises:
            InputError: The model is not fitted.
        """
        self._check_fitted()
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

    def machine(self, tags: str | None = None, part: str | None = None) -> Machine:
        """Build the rules into a log transducer from lemmas to forms.

        Its labels are Unicode code points, and it knows only the letters of the training data.
        Divide by a lemma's total weight to get probabilities.

        Args:
            tags: One bundle. Without it, the machine first reads a symbol for the bundle, which
                its symbol table names.
            part: `"suffixes"` or `"prefixes"`, for half of the machine. The first feeds the
                second, and both stay small where their composition would be too large.

        Returns:
            The machine.

        Raises:
            InputError: The model is not fitted, the tags or the part are unknown, or the machine
                would have more than a million states.
        """
        self._check_fitted()
        if part not in (None, "suffixes", "prefixes"):
            raise InputError(f"{quote(part)} is not a part; choose from suffixes, prefixes")
        self._check_tags([] if tags is None else [tags])
        bundles = self._bundles if tags is None else [parse_tags(self._as_learnt(tags))]
        edges = [self._edges(bundle) for bundle in bundles]
        if part is None:
            branches = join_edges(edges)
        else:
            branches = [
                suffixes if part == "suffixes" else prefixes for suffixes, prefixes in edges
            ]
        machine = branches[0] if tags is not None else self._by_bundle(branches, part == "suffixes")

        # The rules work on decomposed letters, and the user's words are in their own spelling.
        words = (compose(word) for lemma, _, form in self.rows for word in (lemma, form))
        written = {decompose(g): self.spelling.write(g) for g in graphemes(words)}
        spell = self.alphabet.rewriter(written)
        if part != "prefixes":
            read = pynini.invert(spell).arcsort("olabel")
            if tags is None:
                read = self._choice(dict.fromkeys(map(symbol, self._bundles), 0.0)) + read
            machine = read @ machine.arcsort("ilabel")
        if part != "suffixes":
            machine = machine @ spell
        if machine.rmepsilon().num_states() > limits.MACHINE_STATES:
            raise too_large()
        machine.arcsort("ilabel")
        names = Alphabet([*self.alphabet.symbols, *"".join(written.values())]).symbol_table()
        return Machine.of(machine.set_input_symbols(names).set_output_symbols(names))

    def export(self, path: StrPath, tags: str | None = None, part: str | None = None) -> None:
        """Write `machine(tags, part)` for OpenFst's tools.

        Args:
            path: The file to write.
            tags: One bundle, as for `machine`.
            part: `"suffixes"` or `"prefixes"`, as for `machine`.

        Raises:
            InputError: As for `machine`.
            OSError: The file cannot be written.
        """
        content = self.machine(tags, part).write_to_string()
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
            (self._spell(path, cell.word), weight)
            for path, weight in best_strings(lattice, k + _SPARE)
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

    def _edges(self, bundle: Bundle) -> tuple[pynini.Fst, pynini.Fst]:
        """A bundle's suffix rules and its prefix rules, each as a machine of its own."""
        tags = next(self._back_off(bundle))
        return suffix_machine(tags, self._suffixes), prefix_machine(tags, self._prefixes)

    def _by_bundle(self, branches: Sequence[pynini.Fst], pass_on: bool) -> pynini.Fst:
        """Read a bundle's symbol, write it if `pass_on`, and then take that bundle's branch."""
        machines = []
        for bundle, branch in zip(self._bundles, branches, strict=True):
            entrance = self.alphabet.acceptor([symbol(bundle)])
            if not pass_on:
                entrance = pynini.arcmap(entrance, map_type="output_epsilon")
            machines.append(entrance + branch)
        return pynini.union(*machines).arcsort("ilabel")

    @cached_property
    def _backwards(self) -> tuple[pynini.Fst, pynini.Fst]:
        """From a form to a bundle's symbol and a word; and from those to the symbol and a lemma."""
        branches = [suffix_machine(next(self._back_off(b)), self._suffixes) for b in self._bundles]
        suffixes = self._by_bundle(branches, pass_on=True)
        return pynini.invert(self._prefixes).arcsort("ilabel"), suffixes.invert().arcsort("ilabel")

    def _back_off(self, bundle: Bundle) -> Iterator[pynini.Fst]:
        """Whose rules to try, in turn: the bundle's own, its neighbours', and no change."""
        is_known = bundle in self._known
        if is_known:
            yield self.alphabet.acceptor([symbol(bundle)])
        rows, matrix = self._feature_matrix
        shared = matrix[[rows[feature] for feature in bundle.features if feature in rows]]
        # The number of features in which two bundles differ, less a constant.
        distances = matrix.sum(axis=0) - 2 * shared.sum(axis=0)
        distances = distances + _OTHER_CLASS * (self._classes != bundle.part_of_speech)
        nearest = np.argsort(distances, kind="stable")[: _NEIGHBOURS + is_known]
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
