"""The affix-rule transducer: readable rules, which compile to Pynini machines."""

import math
import zlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
import pandas as pd

from wugsmith.data.files.archive import Archive
from wugsmith.data.files.table import StrPath
from wugsmith.data.files.writing import replacing
from wugsmith.data.inflection.forms import Rows
from wugsmith.data.inflection.spelling import compose, decompose, graphemes, is_word
from wugsmith.data.inflection.tags import parse_tags
from wugsmith.errors import InputError, quote
from wugsmith.fst.affix_notation import ANY, WHOLE
from wugsmith.progress import progress
from wugsmith.stochastic.inflection import affix_doubt
from wugsmith.stochastic.inflection.affix_changes import Cut, cut_words
from wugsmith.stochastic.inflection.affix_rules import Rules, Weights, symbol
from wugsmith.stochastic.inflection.analysis import ReversibleInflector
from wugsmith.stochastic.inflection.cells import Cell, Example, Ranking, examples_of, read_examples
from wugsmith.stochastic.inflection.slips import log_slip
from wugsmith.stochastic.inflection.sounds import is_accent

if TYPE_CHECKING:
    from wugsmith.fst.alphabet import Alphabet
    from wugsmith.fst.display import Machine
    from wugsmith.stochastic.inflection.affix_machines import Machines

_SHORTLIST, _SHORTLIST_PER_ANALYSIS = 100, 5  # Cells that are weighed as analyses of a form.
# Folds of the lemmas are held out in turn, until so many cells have been. Each gives only a few, as
# the cells of one lemma tend to be right or wrong together.
_FOLDS, _HELD_OUT, _FROM_EACH_FOLD = 8, 400, 140
_FEWEST_DEV = 200
_INTENDED = 5  # A form that no rule makes is a slip from one of so many likeliest forms.


class _Forms(NamedTuple):
    """What the rules make of a cell."""

    weights: Weights  # Of all that they write, even what is no word.
    total: float
    best: Weights  # The heaviest words, in order, with their shares of the total.
    signs: list[float]  # Of doubt.


class AffixTransducer(ReversibleInflector):
    """Prefix, suffix and stem-change rules with contexts, for each tag bundle.

    The rules' forms share the probability by the weight of the paths that write them. Some is kept
    back for other forms, the more so the less stands behind the rules. A bundle that training
    lacked, or none of whose rules apply, backs off to the nearest ones.
    """

    kind = "inflect/affix"
    _listing: dict[str, Any]  # The rules of a file of 0.1.0, which has no `_cuts`.

    def fit(self, train: Rows, dev: Rows | None = None, transfer: Rows | None = None) -> Self:
        """Learn the rules.

        Args:
            train: A DataFrame with `lemma`, `tags` and `form`, or tuples of the three. A
                DataFrame may also have `frequency`, and features of the lemma such as `gender`.
            dev: Held-out rows. From 200 rows they calibrate the probabilities, for which lemmas of
                `train` are otherwise held out. They are never learnt from.
            transfer: Must be None; only the other inflectors learn from a related language.

        Returns:
            This model.

        Raises:
            InputError: There are no rows, or a row is invalid.
        """
        if transfer is not None:
            raise InputError("the affix transducer cannot use another language; the edit one can")
        self._remember(train)
        self._cuts: list[Cut] | None = cut_words(self.rows)
        self._is_ipa = self._transcription.is_ipa
        self._rules = self._learn(range(len(self.rows)))
        self._doubt_weights: list[float] | None = self._calibrate(read_examples(dev))
        return self

    def rank(self, cells: Sequence[Cell], k: int) -> list[Ranking]:
        rankings = []
        for cell in progress(cells, "cell"):
            forms = self._forms(cell, self._rules, k)
            trust = 1 - self._doubt(cell, forms)
            rankings.append([(form, math.log(trust * p)) for form, p in forms.best.items()])
        return rankings

    def score(self, cells: Sequence[Cell], forms: Sequence[str]) -> np.ndarray:
        rows_of: dict[Cell, list[int]] = {}
        for row, cell in enumerate(cells):
            rows_of.setdefault(cell, []).append(row)
        logs = np.zeros(len(cells))
        for cell, rows in rows_of.items():
            made = self._forms(cell, self._rules, _INTENDED)
            doubt = self._doubt(cell, made)
            for row in rows:
                if weight := made.weights.get(forms[row]):
                    logs[row] = math.log((1 - doubt) * weight / made.total)
                else:
                    n_letters = len({*self._letters, *cell.word})
                    logs[row] = math.log(doubt) + log_slip(forms[row], made.best, n_letters)
        return logs

    def _guess_cells(self, forms: Sequence[str], k: int) -> list[list[Cell]]:
        size = _SHORTLIST + _SHORTLIST_PER_ANALYSIS * k
        return [self._machines.cells(form, size) for form in forms]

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

        def show(letters: str, side: str) -> str:
            text = letters[:: -1 if side == "suffix" else 1].replace(ANY, "?").replace(WHOLE, "#")
            return self.spelling.write(compose("◌" * is_accent(text[:1]) + text))

        rows = []
        for side in self._rules.edges:
            for tags, change, context, weight in self._rules.listed(side):
                old, new = (show(letters, side) for letters in change)
                rows.append((names[tags], side, old, new, show(WHOLE + context, side), weight))
        table = pd.DataFrame(rows, columns=["tags", "side", "old", "new", "context", "weight"])
        return table.sort_values("tags", kind="stable", ignore_index=True)

    def machine(self, tags: str | None = None, part: str | None = None) -> "Machine":
        """Build the rules into a log transducer from lemmas to forms.

        Its labels are Unicode code points, and it knows only the letters of the training data.
        Divide by a lemma's total weight to get each form's share of what the rules make.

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
        bundle = None if tags is None else parse_tags(self._as_learnt(tags))
        # The rules work on decomposed letters, and the user's words are in their own spelling.
        words = (compose(word) for lemma, _, form in self.rows for word in (lemma, form))
        written = {decompose(g): self.spelling.write(g) for g in graphemes(words)}
        return self._machines.forwards(bundle, part, written)

    @property
    def alphabet(self) -> "Alphabet":
        """The labels of the machines' letters and bundles."""
        return self._machines.alphabet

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
        state = self._memory()
        if self._cuts is None:
            return Archive(self.kind, {**state, "rules": self._listing})
        # The rules follow from each row's cut, and take far more room.
        numbers = {cut: number for number, cut in enumerate(dict.fromkeys(self._cuts))}
        state |= {"cuts": list(numbers), "cut_of_row": [numbers[cut] for cut in self._cuts]}
        return Archive(self.kind, {**state, "is_ipa": self._is_ipa, "doubt": self._doubt_weights})

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        state = archive.state
        model = cls()._recall(state)
        if "rules" in state:  # A file of 0.1.0 lists them, and has no calibration.
            model._cuts, model._doubt_weights, model._listing = None, None, state["rules"]
            model._rules = Rules.from_listing(state["rules"], list(model.bundles()))
            return model
        cuts = [Cut(tuple(prefix), tuple(suffix), *stem) for prefix, suffix, *stem in state["cuts"]]
        model._cuts = [cuts[n] for n, _ in zip(state["cut_of_row"], model.rows, strict=True)]
        model._is_ipa, model._doubt_weights = state["is_ipa"], list(map(float, state["doubt"]))
        model._rules = model._learn(range(len(model.rows)))
        return model

    def _learn(self, numbers: Sequence[int]) -> Rules:
        """From the training rows that have these numbers."""
        assert self._cuts is not None
        rows, cuts = [self.rows[n] for n in numbers], [self._cuts[n] for n in numbers]
        return Rules.learn(rows, cuts, self._letters if self._is_ipa else "")

    def _forms(self, cell: Cell, rules: Rules, k: int) -> _Forms:
        weights, has_backed_off = rules.apply(cell)
        heaviest_first = sorted(sorted(weights), key=weights.__getitem__, reverse=True)
        allow = self._segments.allow
        words = (f for f in heaviest_first if weights[f] and allow(cell.word, f) and is_word(f))
        best = list(islice(words, k))
        if not best:
            weights, best, has_backed_off = {cell.word: 1.0}, [cell.word], True
        total = sum(weights.values())
        shares = {form: weights[form] / total for form in best}
        signs = affix_doubt.signs(shares[best[0]], total, has_backed_off)
        return _Forms(weights, total, shares, signs)

    def _doubt(self, cell: Cell, forms: _Forms) -> float:
        is_attested = cell in self._attested.get(next(iter(forms.best)), ())
        if is_attested or self._doubt_weights is None:
            return affix_doubt.LEAST
        return affix_doubt.doubt(forms.signs, self._doubt_weights)

    def _calibrate(self, dev: list[Example]) -> list[float]:
        """The weights of the signs of doubt."""
        trials = [(self._rules, dev)] if len(dev) >= _FEWEST_DEV else self._held_out()
        signs, shares, is_right = [], [], []
        for rules, examples in trials:
            right: dict[Cell, set[str]] = {}
            for cell, form in examples:
                right.setdefault(cell, set()).add(form)
            for cell, own in right.items():
                forms = self._forms(cell, rules, 1)
                [(best, share)] = forms.best.items()
                signs.append(forms.signs)
                shares.append(share)
                is_right.append(best in own)
            if len(signs) >= _HELD_OUT:
                break
        if not signs:
            return list(affix_doubt.USUAL_WEIGHTS)
        return affix_doubt.fit_doubt(np.array(signs), np.array(shares), np.array(is_right))

    def _held_out(self) -> Iterator[tuple[Rules, list[Example]]]:
        """For each fold of the lemmas: the rules of the other folds, and its own rows."""
        folds = np.array([zlib.crc32(lemma.encode()) % _FOLDS for lemma, _, _ in self.rows])
        for fold in np.unique(folds) if np.ptp(folds) else ():
            rows = sorted(self.rows[n] for n in np.flatnonzero(folds == fold))
            some = rows[:: max(1, len(rows) // _FROM_EACH_FOLD)]
            yield self._learn(np.flatnonzero(folds != fold).tolist()), examples_of(some)

    @cached_property
    def _letters(self) -> str:
        return "".join(sorted(set("".join([lemma + form for lemma, _, form in self.rows]))))

    @cached_property
    def _machines(self) -> "Machines":
        # Predictions need neither Pynini nor numba, which are slow to import.
        from wugsmith.stochastic.inflection.affix_machines import Machines

        return Machines(self._rules, self._letters)
