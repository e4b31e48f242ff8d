"""`WugModel`: what users see of the rules."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from wugsmith.data.files.archive import Archive
from wugsmith.data.files.notes import note
from wugsmith.data.inflection.forms import Rows
from wugsmith.data.inflection.spelling import compose, is_word
from wugsmith.data.inflection.tags import Bundle, parse_tags
from wugsmith.errors import InputError, choose, quote
from wugsmith.progress import progress
from wugsmith.stochastic.inflection.base import Inflector
from wugsmith.stochastic.inflection.cells import Cell, Ranking, examples_of, letters_of, ranked
from wugsmith.stochastic.inflection.nearest import NearestBundles
from wugsmith.stochastic.inflection.slips import log_slip
from wugsmith.stochastic.inflection.wug.changes import StructuralChange
from wugsmith.stochastic.inflection.wug.edge import Edge, Pair
from wugsmith.stochastic.inflection.wug.grammar import Derivation, Grammar
from wugsmith.stochastic.inflection.wug.inventory import Inventory
from wugsmith.stochastic.inflection.wug.notation import write_change, write_context
from wugsmith.stochastic.inflection.wug.rules import Rule

if TYPE_CHECKING:
    from wugsmith.fst.display import Machine

_SLIPS = 0.01  # The probability of all the forms that no rule makes.
_LISTED = 0.98  # That of the forms that the lexicon has for a real word, as in the edit transducer.
_WORDS_SHOWN = 5
_REMEMBERED = 2_000  # Cells whose forms are kept, as a table mostly asks about each several times.
_REASONS = ["rule", "hits", "scope", "confidence", "words"]


class WugModel(Inflector):
    """How people would rate and produce the forms of a nonce word.

    A form's `score`, from 0 to 1, tracks ratings: it is high where a reliable rule makes the form,
    and where the most similar real words do the same. Its `probability` tracks production.
    """

    kind = "inflect/wug"

    def fit(self, train: Rows, dev: Rows | None = None, transfer: Rows | None = None) -> Self:
        """Learn the rules of a lexicon. Each word counts once, however frequent it is.

        Args:
            train: A DataFrame with `lemma`, `tags` and `form`, or tuples of the three, best in
                IPA. A DataFrame may also have features of the lemma, such as `gender`.
            dev: Unused, as the settings are the same for every language.
            transfer: Must be None.

        Returns:
            This model.

        Raises:
            InputError: There are no rows, or a row is invalid.
        """
        if transfer is not None:
            raise InputError("the wug model cannot use another language; the edit transducer can")
        self._remember(train)
        self._inventory = Inventory.of([w for lemma, _, form in self.rows for w in (lemma, form)])
        encode = self._inventory.encode
        pairs: dict[Bundle, set[Pair]] = defaultdict(set)
        for lemma, tags, form in self.rows:
            pairs[parse_tags(tags)].add((encode(lemma), encode(form)))
        self._grammars = {
            bundle: Grammar.fit(sorted(pairs[bundle]), self._inventory)
            for bundle in progress(self.bundles(), "bundle")
        }
        return self

    def judge(self, items: Rows, explain: bool = False) -> pd.DataFrame:
        """Judge a given form for each row.

        Args:
            items: A DataFrame with `lemma`, `tags` and `form`, or tuples of the three.
            explain: Whether to add the `rule` that best supports each form, with its `hits`,
                `scope` and `confidence`, and the most similar real `words` that follow it.

        Returns:
            The input's columns, `score` and `probability`, under each row's own index label.
            A form that no rule makes has the score 0, and a small probability.

        Raises:
            InputError: The model is not fitted, a row is invalid, or no tag is known.
        """
        table = self._inputs(items, ["form"])
        probabilities = np.exp(self._score_rows(table))
        judged = table.assign(score=self._scores(table), probability=probabilities)
        return self._explained(judged) if explain else judged

    def best(self, items: Rows, k: int = 10, explain: bool = False) -> pd.DataFrame:
        """List the likeliest forms of each row, with their scores.

        Args:
            items: A DataFrame with `lemma` and `tags`, or tuples of the two.
            k: The most forms for each row, up to 1,000.
            explain: As for `judge`.

        Returns:
            The input's columns, then `rank`, `form`, `score` and `probability`.

        Raises:
            InputError: As for `judge`, or `k` is out of range.
        """
        table = self.predict(items, k)
        table.insert(list(table).index("probability"), "score", self._scores(table))
        return self._explained(table) if explain else table

    def goodness(self, items: Any) -> np.ndarray:
        """Say how good each row's form would sound to a speaker.

        Args:
            items: As for `judge`.

        Returns:
            The `score` of each row.

        Raises:
            InputError: As for `judge`.
        """
        return self._scores(self._inputs(items, ["form"]))

    def evidence(self, lemma: str, tags: str, form: str) -> pd.DataFrame:
        """List the real words in the scope of the rule that best supports a form.

        Args:
            lemma: The nonce word.
            tags: The cell, as in `V;PST`.
            form: One of its forms.

        Returns:
            The columns `lemma`, `form` and `follows`, which is False for an exception. The most
            similar words come first. There are none if no rule makes the form.

        Raises:
            InputError: As for `judge`.
        """
        table = self._inputs([(lemma, tags, form)], ["form"])
        [(cell, derivation)] = self._best_derivations(table)
        rows = []
        if derivation:
            grammar = self._grammar(cell.bundle)
            distances = grammar.main.distances(self._inventory.encode(cell.word))
            scope = grammar.main.scope(derivation.main.change, derivation.main.rule)
            for word, follows in sorted(scope, key=lambda site: distances[site[0]]):
                rows.append((*map(self._spelt, grammar.main.pairs[word]), follows))
        return pd.DataFrame(rows, columns=["lemma", "form", "follows"])

    def rules(self) -> pd.DataFrame:
        """List every rule.

        Returns:
            The columns `tags`, `edge` (`end` or `beginning`), `rule`, `hits`, `scope`,
            `confidence` and a few `words` that follow it. Each edge's most confident come first.

        Raises:
            InputError: The model is not fitted.
        """
        self._check_fitted()
        rows = []
        for bundle, tags in self.bundles().items():
            for edge in self._grammars[bundle]:
                shortest_first = np.argsort([len(lemma) for lemma, _ in edge.pairs], kind="stable")
                rules = [(change, rule) for change, own in edge.rules.items() for rule in own]
                for change, rule in sorted(rules, key=lambda entry: -entry[1].confidence):
                    reasons = self._reasons(edge, change, rule, shortest_first)
                    rows.append({"tags": tags, "edge": edge.name, **reasons})
        return pd.DataFrame(rows)

    def machine(self, tags: str, edge: str | None = None) -> "Machine":
        """Compile the rules of one bundle and one edge to a Pynini transducer.

        Args:
            tags: The bundle.
            edge: `"end"` or `"beginning"`. By default, the one that has more changes.

        Returns:
            A tropical transducer, whose symbol table names the lexicon's segments. The best path
            from a lemma to a form costs minus the log of its best rule's confidence.

        Raises:
            InputError: The model is not fitted, the tags or the edge are unknown, or the machine
                would have more than a million states.
        """
        from wugsmith.stochastic.inflection.wug.machine import compile_edge  # Imports Pynini.

        self._check_fitted()
        self._check_tags([tags])
        grammar = self._grammar(parse_tags(tags))
        edges = {own.name: own for own in grammar}
        return compile_edge(choose(edges, edge or grammar.main.name, "word edge"), self._inventory)

    def rank(self, cells: Sequence[Cell], k: int) -> list[Ranking]:
        lists = [ranked(self._shares(cell), k) for cell in progress(cells, "cell")]
        return [[(form, math.log(p * (1 - _SLIPS))) for form, p in own] for own in lists]

    def score(self, cells: Sequence[Cell], forms: Sequence[str]) -> np.ndarray:
        logs = []
        for cell, form in zip(progress(cells, "form"), map(self._tidied, forms), strict=True):
            shares = self._shares(cell)
            if form in shares:
                logs.append(math.log(shares[form] * (1 - _SLIPS)))
            else:
                encode = self._inventory.encode
                intended = {encode(other): share for other, share in shares.items()}
                n_segments = len(self._inventory.segments) + len(encode(cell.word))
                logs.append(math.log(_SLIPS) + log_slip(encode(form), intended, n_segments))
        return np.array(logs)

    def to_archive(self) -> Archive:
        state = self._memory()
        state["inventory"] = self._inventory.to_state()
        state["grammars"] = [[edge.to_state() for edge in own] for own in self._grammars.values()]
        return Archive(self.kind, state)

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        model = cls()._recall(archive.state)
        model._inventory = Inventory.from_state(archive.state["inventory"])
        grammars = [
            Grammar(*(Edge.from_state(edge, model._inventory) for edge in edges))
            for edges in archive.state["grammars"]
        ]
        model._grammars = dict(zip(model.bundles(), grammars, strict=True))
        return model

    def _inputs(self, items: Any, more: Sequence[str] = ()) -> pd.DataFrame:
        table = super()._inputs(items, more)
        words = {word for name in ("lemma", *more) for word in letters_of(table[name].tolist())}
        split = self._inventory.segmentation.split
        for segment in sorted({segment for word in words for segment in split(word)}):
            if (apart := self._tidied(segment)) != segment and segment.strip():
                together, apart = (quote(compose(text)) for text in (segment, apart))
                note(f"reading {together} as {apart}, which is how the lexicon spaces it")
        return table

    def _grammar(self, bundle: Bundle) -> Grammar:
        return self._grammars.get(bundle) or self._grammars[next(iter(self._nearest.to(bundle, 1)))]

    def _derive(self, cell: Cell) -> dict[str, Derivation]:
        if cell not in self._derived:
            if len(self._derived) >= _REMEMBERED:
                self._derived.clear()
            coded = self._grammar(cell.bundle).derive(self._inventory.encode(cell.word))
            forms = ((self._inventory.decode(form), own) for form, own in coded.items())
            self._derived[cell] = {form: own for form, own in forms if is_word(form)}
        return self._derived[cell]

    def _real_forms(self, cell: Cell) -> set[str]:
        """Those that the lexicon has, if the lemma is no nonce word."""
        return set(map(self._tidied, self._attested.get(cell, ())))

    def _shares(self, cell: Cell) -> dict[str, float]:
        """A distribution over the forms that the rules make. Without any, the lemma stays."""
        weights = {form: derivation.weight for form, derivation in self._derive(cell).items()}
        weights = weights or {self._tidied(cell.word): 1.0}
        real = self._real_forms(cell)
        scale = (1 - _LISTED if real else 1) / sum(weights.values())
        shares = {form: weight * scale for form, weight in weights.items()}
        return shares | {form: shares.get(form, 0) + _LISTED / len(real) for form in sorted(real)}

    def _scores(self, table: pd.DataFrame) -> np.ndarray:
        """Where a feature of the lemma is not given, its values are weighed by their chances."""
        scores = np.zeros(len(table))
        forms = map(self._tidied, letters_of(table.form.tolist()))
        for row, (cells, form) in enumerate(zip(self._mixtures(table), forms, strict=True)):
            for cell, log in cells.items():
                derivation = self._derive(cell).get(form)
                by_rule = derivation.score if derivation else 0.0
                scores[row] += math.exp(log) * (1.0 if form in self._real_forms(cell) else by_rule)
        return scores

    def _best_derivations(self, table: pd.DataFrame) -> Iterable[tuple[Cell, Derivation | None]]:
        """For each row, in the likeliest of its cells whose rules make the form."""
        forms = map(self._tidied, letters_of(table.form.tolist()))
        for cells, form in zip(self._mixtures(table), forms, strict=True):
            cell = next((cell for cell in cells if form in self._derive(cell)), next(iter(cells)))
            yield cell, self._derive(cell).get(form)

    def _explained(self, table: pd.DataFrame) -> pd.DataFrame:
        rows = []
        for cell, derivation in self._best_derivations(table):
            if derivation is None:
                rows.append({"rule": "", "hits": 0, "scope": 0, "confidence": 0.0, "words": ""})
                continue
            grammar, main, other = self._grammar(cell.bundle), derivation.main, derivation.other
            distances = grammar.main.distances(self._inventory.encode(cell.word))
            nearest_first = np.argsort(distances, kind="stable")
            row = self._reasons(grammar.main, main.change, main.rule, nearest_first)
            if any(edit.old or edit.new for edit in other.change):
                row["rule"] += "; " + self._written(grammar.other, other.change, other.rule)
            rows.append(row)
        return table.assign(**{name: [row[name] for row in rows] for name in _REASONS})

    def _reasons(
        self, edge: Edge, change: StructuralChange, rule: Rule, order: np.ndarray
    ) -> dict[str, Any]:
        words = islice(edge.hits(change, rule, order), _WORDS_SHOWN)
        return {
            "rule": self._written(edge, change, rule),
            "hits": rule.hits,
            "scope": rule.scope,
            "confidence": rule.confidence,
            "words": ", ".join(self._spelt(edge.pairs[word][0]) for word in words),
        }

    def _written(self, edge: Edge, change: StructuralChange, rule: Rule) -> str:
        what = write_change(change, edge.name, self._inventory)
        where = write_context(change, rule, edge.name, self._inventory)
        return self.spelling.write(compose(f"{what} / {where}"))

    def _spelt(self, coded: str) -> str:
        return self.spelling.write(compose(self._inventory.decode(coded)))

    def _tidied(self, word: str) -> str:
        """With single separators, as the rules write it."""
        return self._inventory.decode(self._inventory.encode(word))

    @cached_property
    def _attested(self) -> dict[Cell, list[str]]:
        forms = defaultdict(list)
        for cell, form in examples_of(self.rows):
            forms[cell].append(form)
        return forms

    @cached_property
    def _derived(self) -> dict[Cell, dict[str, Derivation]]:
        return {}

    @cached_property
    def _nearest(self) -> NearestBundles:
        return NearestBundles(list(self._grammars))
