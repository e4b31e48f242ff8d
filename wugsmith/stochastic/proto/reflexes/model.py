"""The model of missing reflexes.

The known words of a set are aligned. In each slot of the alignment, a small network chooses the
missing word's segment by the slot's precedents. It is fitted on the training words, each
predicted with its own set left out.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from wugsmith import limits
from wugsmith.data.cognates.sets import (
    Reflexes,
    Word,
    daughters_of,
    is_hole,
    segmentations,
    segmented,
)
from wugsmith.data.files.archive import Archive
from wugsmith.data.files.notes import counted, note
from wugsmith.data.inflection.spelling import Spelling
from wugsmith.errors import InputError
from wugsmith.eval.tasks.reflexes import ANCESTOR, REFLEXES
from wugsmith.progress import progress
from wugsmith.stochastic.proto.base import CognateModel, Ranking
from wugsmith.stochastic.proto.reflexes.family import Family, Words
from wugsmith.stochastic.proto.reflexes.lattice import Lattice, best_words, word_chances
from wugsmith.stochastic.proto.reflexes.network import Network, fit_network
from wugsmith.stochastic.proto.reflexes.options import MEASURES, find_options
from wugsmith.stochastic.proto.reflexes.symbols import GAP, Symbols

_TRIALS = 6_000  # The most training words that the network is fitted on.
_BATCH = 2_000  # The sets whose options are held in memory at once.
_LEAST_WIDTH = 32  # Derivations that are searched, however few words are asked for.


class Question(NamedTuple):
    """One missing word: its language, and the words of the other languages in its set."""

    language: str
    reflexes: Reflexes


class _Slots(NamedTuple):
    """What the model makes of one question."""

    lattice: Lattice
    symbols: Symbols
    words: Words


class ReflexPredictor(CognateModel[Question]):
    """Predicts the words that cognate sets lack from their other words. It needs no protoforms.

    `fill` and `predict_reflexes` take tables of cognate sets. For `predict`, `candidates` and
    `log_probabilities`, a row also has `language`, the name of the language to be predicted, and
    a protoform stands under `ancestor`.

    Args:
        seed: The same seed gives the same model.
    """

    kind = "proto/reflexes"
    task = REFLEXES

    def __init__(self, seed: int = 0) -> None:
        self.seed = limits.check_seed(seed)

    def fit(self, train: pd.DataFrame) -> Self:
        """Learn how the languages correspond.

        Args:
            train: Cognate sets, with a column for each language. Protoforms, if there are any,
                count as one more language. Sets with a single word hold nothing to learn.

        Returns:
            This model.

        Raises:
            InputError: If no set has words in two languages, or the table is past a limit.
        """
        table = segmented(_as_languages(train))
        self.ancestor, self.daughters = train.attrs.get("ancestor"), daughters_of(table)
        self.spelling = Spelling.of(table[self.daughters].to_numpy().ravel().tolist())
        sets = [self._words(reflexes) for reflexes in self.reflexes(table)]
        sets = [words for words in sets if sum(map(bool, words)) > 1]
        if not sets:
            raise InputError("no cognate set has words in two languages")
        self.family = Family(sets)
        self._fit_network()
        return self

    def fill(self, items: pd.DataFrame, everything: bool = False) -> pd.DataFrame:
        """Replace each `?` in a table of cognate sets by the likeliest word.

        The word is segmented only if its column is.

        Args:
            items: Cognate sets. `read_cognates` keeps each `?` with `keep_holes=True`.
            everything: Whether the other missing words are predicted too.

        Returns:
            A copy of the table. A set without any word stays as it is.

        Raises:
            InputError: If the model does not know one of the languages.
        """
        table = _as_languages(items)
        asked = self._missing(table, only_holes=not everything)
        rankings = self.rank(list(asked.values()), 1)
        styles = segmentations(table)
        columns = {name: table[name].tolist() for name in styles}
        for (row, language), [(word, _)] in zip(asked, rankings, strict=True):
            columns[language][row] = self.spelling.write(styles[language].join(word))
        if left := sum(is_hole(cell) for cells in columns.values() for cell in cells):
            note(f"leaving {counted(left, 'question mark')} in sets that have no word")
        return table.assign(**columns).set_axis(items.columns, axis=1)

    def predict_reflexes(
        self, items: pd.DataFrame, k: int = 1, only_holes: bool = False
    ) -> pd.DataFrame:
        """List the likeliest forms of each missing word.

        Args:
            items: Cognate sets. A language without a column is missing from all of them.
            k: The most forms to list for one word.
            only_holes: Whether to predict only the cells that hold `?`.

        Returns:
            Under each set's index label: `id` if the input has it, then `language`, `rank`,
            `form` and `probability`. Sets without any word have no rows.

        Raises:
            InputError: If the model does not know one of the languages, or `k` is out of range.
        """
        self._check_fitted()
        table = _as_languages(items)
        if not only_holes:
            absent = [name for name in self.daughters if name not in (*table, ANCESTOR)]
            table = table.assign(**dict.fromkeys(absent, ""))
        asked = self._missing(table, only_holes)
        rows = table[["id"] if "id" in table else []].iloc[[row for row, _ in asked]]
        rows = rows.assign(language=[language for _, language in asked])
        limits.check_candidates(k)
        return self._tabulated(rows, self.rank(list(asked.values()), k))

    def rank(self, sets: Sequence[Question], k: int) -> list[Ranking]:
        """Rank the words of inputs that are already checked. `predict` takes tables.

        Args:
            sets: What `inputs` gave.
            k: The most words for each.

        Returns:
            For each input, its words with their log probabilities, likeliest first.
        """
        rankings: dict[int, Ranking] = {}
        for number, slots in self._slots(sets):
            coded = best_words(slots.lattice, max(_LEAST_WIDTH, 2 * k))
            if not len(coded):  # Every segment is thought to be lost, so a cognate stands in.
                coded = np.array([slots.symbols.code(max(slots.words, key=len))], np.int32)
            logs = self._log_chances(slots, coded)
            best = np.argsort(-logs, kind="stable")[:k]
            words = map(slots.symbols.decode, coded[best].tolist())
            rankings[number] = list(zip(words, logs[best].tolist(), strict=True))
        return [rankings[number] for number in range(len(sets))]

    def score(self, sets: Sequence[Question], words: Sequence[Word]) -> np.ndarray:
        """Score words of inputs that are already checked. `log_probabilities` takes tables.

        Args:
            sets: What `inputs` gave.
            words: One word for each.

        Returns:
            The natural log of the probability of each.
        """
        logs = np.full(len(sets), -np.inf)
        for number, slots in self._slots(sets):
            word, own = words[number], set().union(*slots.words)
            if all(segment in own or (segment,) in self.family.symbols.numbers for segment in word):
                coded = np.array([slots.symbols.code(word)], np.int32)
                logs[number] = self._log_chances(slots, coded)[0]
        return logs

    def inputs(self, table: pd.DataFrame) -> list[Question | None]:
        """Turn a table into what `rank` and `score` take.

        Args:
            table: Segmented cognate sets, with the `language` to predict in each.

        Returns:
            The question in each row, or None where it has no other word.

        Raises:
            InputError: There is no column `language`, or the model does not know a language.
        """
        if "language" not in table:
            raise InputError("name the language to predict in a column 'language', or use fill")
        rows = zip(table.language.tolist(), self.reflexes(table), strict=True)
        return [self._question(language, reflexes) for language, reflexes in rows]

    def to_archive(self) -> Archive:
        self._check_fitted()
        state = {
            "seed": self.seed,
            "ancestor": self.ancestor,
            "daughters": self.daughters,
            "spelling": asdict(self.spelling),
            "sets": self.family.sets,
            "measures": MEASURES,
            "coverage": self.coverage,
        }
        return Archive(self.kind, state, self.network._asdict() | {"scores": self.family.scores})

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        """Unpack a model, as `wugsmith.load` does.

        Args:
            archive: What its file holds.

        Returns:
            The model.
        """
        state, model = archive.state, cls(archive.state["seed"])
        model.ancestor, model.daughters = state["ancestor"], state["daughters"]
        model.spelling, model.coverage = Spelling(**state["spelling"]), float(state["coverage"])
        sets = [tuple(map(tuple, words)) for words in state["sets"]]
        is_whole = all(len(w) == len(model.daughters) and sum(map(bool, w)) > 1 for w in sets)
        if not is_whole or tuple(state["measures"]) != MEASURES:
            raise ValueError("the sets or the measures are not this model's")
        model.family = Family(sets, archive.arrays["scores"])
        model.network = Network(**{name: archive.arrays[name] for name in Network._fields})
        return model

    def _fit_network(self) -> None:
        random = np.random.default_rng(self.seed)
        share = _TRIALS / sum(bool(word) for words in self.family.sets for word in words)
        measures, sizes, is_right = [], [], []
        hits = slots = 0
        for target in progress(range(len(self.daughters)), "language"):
            known = self.family.precedents(target)
            count = len(known.slots.starts) - 1
            trials = np.sort(random.permutation(count)[: int(np.ceil(share * count))])
            options = find_options(known, known.slots, trials, True, self.family.symbols.phonetics)
            own_sizes = np.diff(options.starts)
            right = options.outcomes == known.outcomes[np.isin(known.sets, trials)].repeat(
                own_sizes
            )
            is_hit = np.add.reduceat(right, options.starts[:-1]) > 0
            hits, slots = hits + is_hit.sum(), slots + len(is_hit)
            is_choice = is_hit & (own_sizes > 1)
            measures.append(options.measures[is_choice.repeat(own_sizes)])
            is_right.append(right[is_choice.repeat(own_sizes)])
            sizes.append(own_sizes[is_choice])
        self.network = fit_network(
            measures=np.concatenate(measures),
            sizes=np.concatenate(sizes),
            is_right=np.concatenate(is_right),
            prior=np.array([name == "estimate" for name in MEASURES], np.float32),
            seed=self.seed,
        )
        # How often the right outcome is among a slot's options.
        self.coverage = float((hits + 1) / (slots + 2))

    def _slots(self, questions: Sequence[Question]) -> Iterator[tuple[int, _Slots]]:
        """Each question's number and slots, one language after the other."""
        self._check_fitted()
        by_language = defaultdict(list)
        for number, question in enumerate(questions):
            by_language[question.language].append(number)
        for language, numbers in progress(by_language.items(), "language"):
            target = self.daughters.index(language)
            known = self.family.precedents(target)
            for start in range(0, len(numbers), _BATCH):
                batch = numbers[start : start + _BATCH]
                sets = [self._words(questions[number].reflexes) for number in batch]
                cues, symbols = self.family.describe(sets, target)
                options = find_options(known, cues, np.arange(len(sets)), False, symbols.phonetics)
                chances = np.exp(self.network.log_chances(options.measures, options.starts))
                segments = symbols.segments[options.outcomes]
                for row, number in enumerate(batch):
                    starts = options.starts[cues.starts[row] : cues.starts[row + 1] + 1]
                    lattice = Lattice(starts=starts, segments=segments, chances=chances)
                    yield number, _Slots(lattice=lattice, symbols=symbols, words=sets[row])

    def _log_chances(self, slots: _Slots, words: np.ndarray) -> np.ndarray:
        """Of coded words. As often as some slot lacks the right option, any word may be right."""
        covered = self.coverage ** (len(slots.lattice.starts) - 1)
        # The other words are drawn a segment at a time, and end as the sources do on average.
        ending = 1 / (1 + np.mean([len(word) for word in slots.words if word]))
        known = self.family.symbols.numbers
        unseen = {segment for word in slots.words for segment in word if (segment,) not in known}
        each = (1 - ending) / (len(known) + len(unseen))
        drawn = np.log(ending * (1 - covered)) + (words != GAP).sum(1) * np.log(each)
        with np.errstate(divide="ignore"):
            return np.logaddexp(np.log(covered * word_chances(slots.lattice, words)), drawn)

    def _missing(self, table: pd.DataFrame, only_holes: bool) -> dict[tuple[int, str], Question]:
        """The question for each missing cell, under its row's position and its language."""
        tidy = segmented(table)
        sets = self.reflexes(tidy)
        is_asked = {
            name: list(map(is_hole, table[name])) if only_holes else (tidy[name] == "").tolist()
            for name in daughters_of(table)
        }
        return {
            (row, language): question
            for row, reflexes in enumerate(sets)
            for language in is_asked
            if is_asked[language][row] and (question := self._question(language, reflexes))
        }

    def _question(self, language: str, reflexes: Reflexes) -> Question | None:
        self._check_language(language)
        others = tuple((name, word) for name, word in reflexes if name != language)
        return Question(language, others) if others else None

    def _words(self, reflexes: Reflexes) -> Words:
        """One word for each language. Of variants, it is the one most like the other languages'."""
        words = dict(reflexes)
        if len(words) < len(reflexes):
            names, forms = zip(*reflexes, strict=True)
            is_other = np.array(names)[:, None] != np.array(names)
            distances = (cdist(forms, forms, scorer=Levenshtein.distance) * is_other).sum(1)
            words = dict(reflexes[at] for at in np.argsort(distances, kind="stable")[::-1])
        return tuple(words.get(name, ()) for name in self.daughters)


def _as_languages(table: pd.DataFrame) -> pd.DataFrame:
    if not isinstance(table, pd.DataFrame):
        raise InputError("expected a DataFrame; read a file with data.read_cognates")
    return table.rename(columns={"form": ANCESTOR, "protoform": ANCESTOR})
