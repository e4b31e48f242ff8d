"""Factorial typology: all the languages that the rankings or weights of some constraints give."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TypeAlias, overload

import pandas as pd

from wugsmith import limits
from wugsmith.errors import InputError, quote
from wugsmith.stochastic.grammar.base import Grammar
from wugsmith.stochastic.grammar.categorical.rankings import Condition, Rankings
from wugsmith.stochastic.grammar.categorical.regions import Region
from wugsmith.stochastic.grammar.categorical.solution import Solution
from wugsmith.stochastic.grammar.categorical.sources import Given, GrammarSource
from wugsmith.stochastic.grammar.categorical.theory import Theory, full_name
from wugsmith.stochastic.grammar.engine.chain import Chain, Node
from wugsmith.stochastic.grammar.engine.stages import Listed
from wugsmith.stochastic.grammar.fitting.tables import as_table

# The winners of one input, and those of each input.
Outputs: TypeAlias = tuple[str, ...]
Pattern: TypeAlias = tuple[Outputs, ...]

TIE = " ~ "
# Serial and stratal grammars may reach one language by many derivations. On average, so many.
_REGIONS_PER_LANGUAGE = 2


def typology(
    grammar: GrammarSource,
    inputs: Iterable[str] | pd.DataFrame | None = None,
    *,
    theory: str = "ot",
    serial: bool = False,
    overt: bool = False,
    limit: int | None = None,
) -> "Typology":
    """Find every language that some ranking, or some weights, give for a list of inputs.

    Args:
        grammar: A `Parallel`, `Stratal` or `HarmonicSerialism` grammar; or tableaux, as a file, a
            DataFrame or what `read_tableaux` gives.
        inputs: The inputs. By default, those of all tableaux.
        theory: `ot` for rankings, or `hg` for the positive weights of Harmonic Grammar.
        serial: Whether the tableaux are steps of Harmonic Serialism.
        overt: Whether languages that differ only in hidden structure count as one.
        limit: The most languages. By default 10,000, or with weights, which take longer, 2,000.

    Returns:
        The languages, each with a ranking or weights.

    Raises:
        InputError: If an input cannot be read, a serial derivation does not converge, or there
            are more languages than the limit.
    """
    given = Given.of(grammar, serial)
    with given.named_in_errors():
        chain, words = given.grammar.chain, inputs_of(given.grammar, inputs)
        ranked = Theory(chain, theory)
        if limit is None:
            limit = limits.RANKED_LANGUAGES if theory == "ot" else limits.WEIGHTED_LANGUAGES
        patterns: dict[Pattern, list[Region]] = {(): [ranked.every]}
        echoes = _Echoes(ranked, overt)
        for place, word in enumerate(words):
            form = chain.spelling.parse(word)
            try:
                if echoes.is_new(form):
                    patterns = _divided(ranked, patterns, word, form, overt, limit)
            except _TooManyError as error:
                raise InputError(
                    f"the typology is past the limit of {error} by input {place + 1} of "
                    f"{len(words)}, {quote(word)}; use fewer inputs or constraints, or raise the "
                    "limit"
                ) from None
    patterns = {echoes.whole(pattern): regions for pattern, regions in patterns.items()}
    languages = [
        Language(given.grammar, ranked, dict(zip(words, pattern, strict=True)), patterns[pattern])
        for pattern in sorted(patterns)
    ]
    return Typology(words, languages, overt)


class _TooManyError(Exception):
    """The argument says of what."""


class _Echoes:
    """Spares a parallel grammar the inputs that only repeat the choice of an earlier one.

    Most words of a lexicon do. Their outputs follow from that one's.
    """

    def __init__(self, theory: Theory, overt: bool) -> None:
        self._theory, self._overt = theory, overt
        self._firsts: dict[Hashable, tuple[int, list[Outputs]]] = {}
        # For each input, the place of its first among the new ones, and its own outputs by those.
        self._sources: list[tuple[int, dict[Outputs, Outputs]]] = []

    def is_new(self, form: str) -> bool:
        chain, outputs = self._theory.chain, []
        key: Hashable = len(self._firsts)
        if not chain.serial and len(chain.stages) == 1:
            choice = self._theory.choices.at(Node(chain.start, form))
            outputs = [_named(chain, own, self._overt) for own in choice.outputs]
            kinds: dict[Outputs, int] = {}
            key = choice.contest, *(kinds.setdefault(own, len(kinds)) for own in outputs)
        is_new = key not in self._firsts
        place, of_first = self._firsts.setdefault(key, (len(self._firsts), outputs))
        self._sources.append((place, dict(zip(of_first, outputs, strict=True))))
        return is_new

    def whole(self, pattern: Pattern) -> Pattern:
        """The outputs of all inputs, from those of the new ones."""
        return tuple(own.get(pattern[place], pattern[place]) for place, own in self._sources)


def _named(chain: Chain, forms: Iterable[str], overt: bool) -> Outputs:
    names = {chain.spelling.pronounce(own) if overt else full_name(chain, own) for own in forms}
    return tuple(sorted(names))


def inputs_of(grammar: Grammar, inputs: Iterable[str] | pd.DataFrame | None) -> list[str]:
    """The inputs that were given, each once; or else those of the grammar's tableaux."""
    if inputs is not None:
        return list(dict.fromkeys(map(str, as_table(inputs)["input"])))
    if not isinstance(stage := grammar.chain.stages[0], Listed):
        raise InputError("give the inputs whose outputs make up a language")
    return list(dict.fromkeys(stage.inputs))


def _divided(
    theory: Theory,
    patterns: Mapping[Pattern, list[Region]],
    word: str,
    form: str,
    overt: bool,
    limit: int,
) -> dict[Pattern, list[Region]]:
    """Divide each language by one more input. Their number never falls, so a limit shows early."""
    chain, size = theory.chain, 0
    # Under weights each of these takes a test against all others, and most are a language.
    contest = theory.choices.at(Node(chain.start, form)).contest
    if not theory.every.is_ranked and len(contest.undominated) > limit:
        raise _TooManyError(f"{limit:,} contenders")
    divided: dict[Pattern, list[Region]] = {}
    for pattern, regions in patterns.items():
        for part, derivation in (own for whole in regions for own in theory.outcomes(whole, form)):
            if derivation.is_runaway or (chain.serial and not derivation.converges()):
                raise theory.divergence(word, part.example())
            outputs = _named(chain, derivation.ends(), overt)
            divided.setdefault((*pattern, outputs), []).append(part)
            size += 1
            if len(divided) > limit:
                raise _TooManyError(f"{limit:,} languages")
            if size > _REGIONS_PER_LANGUAGE * limit:
                raise _TooManyError(f"{_REGIONS_PER_LANGUAGE * limit:,} sets of derivations")
    return divided


class Language(Solution):
    """One language of a typology, with a ranking or weights that give it.

    Attributes:
        outputs: For each input, its winner, or all its winners if they tie.
    """

    def __init__(
        self,
        grammar: Grammar,
        theory: Theory,
        outputs: dict[str, tuple[str, ...]],
        regions: list[Region],
    ) -> None:
        """Hold one language that `typology` found.

        Args:
            grammar: The candidates and constraints.
            theory: How they choose a winner.
            outputs: The winners of each input.
            regions: The sets of rankings or weights that give them.
        """
        super().__init__(grammar, theory)
        self.outputs, self._regions = outputs, regions

    def _region(self) -> Region:
        return self._regions[0]

    def _words(self) -> list[str]:
        return list(self.outputs)

    def _always_met(self, conditions: list[Condition]) -> list[Condition]:
        regions = [region for region in self._regions if isinstance(region, Rankings)]
        return [own for own in conditions if all(region.entails(own) for region in regions)]

    def __repr__(self) -> str:
        pairs = (f"/{word}/ → {TIE.join(forms)}" for word, forms in self.outputs.items())
        return "\n".join([self.ranking, *pairs])


class Typology(Sequence[Language]):
    """A list of languages.

    Attributes:
        inputs: The inputs.
        languages: The languages, in the alphabetical order of their outputs.
        overt: Whether the outputs are without hidden structure.
    """

    def __init__(self, inputs: list[str], languages: list[Language], overt: bool) -> None:
        self.inputs, self.languages, self.overt = inputs, languages, overt

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each language: the outputs of each `/input/`, and its `ranking`."""
        patterns = [tuple(language.outputs.values()) for language in self]
        return _by_input(self.inputs, patterns).assign(ranking=[own.ranking for own in self])

    def __len__(self) -> int:
        return len(self.languages)

    def __iter__(self) -> Iterator[Language]:
        return iter(self.languages)

    @overload
    def __getitem__(self, place: int) -> Language: ...
    @overload
    def __getitem__(self, place: slice) -> list[Language]: ...
    def __getitem__(self, place: int | slice) -> Language | list[Language]:
        return self.languages[place]

    def __repr__(self) -> str:
        return self.table.to_string(max_rows=60, show_dimensions="truncate")

    def _repr_html_(self) -> str:
        return self.table.to_html(max_rows=60, show_dimensions="truncate")


def compare_typologies(
    grammars: Mapping[str, GrammarSource | Typology],
    inputs: Iterable[str] | pd.DataFrame | None = None,
    *,
    theory: str = "ot",
    overt: bool = True,
    limit: int | None = None,
) -> pd.DataFrame:
    """Show which languages only one of some grammars predicts, such as only the serial one.

    Args:
        grammars: By name, grammars or tableaux as for `typology`, or typologies themselves.
        inputs: The inputs. By default, those of the first typology.
        theory: As for `typology`.
        overt: Whether to compare what is heard. If not, hidden structure must agree too. This
            does not apply to typologies that are given.
        limit: As for `typology`.

    Returns:
        A row for each language that any predicts, with the unshared ones first. `only` names the
        grammar that alone predicts it, and is empty otherwise. Then come the outputs of each
        `/input/`, and under each grammar's name its ranking, which is empty if it has none.

    Raises:
        InputError: If there are fewer than two grammars or their inputs differ, or as `typology`
            does.
    """
    if not isinstance(grammars, Mapping) or len(grammars) < 2 or "only" in grammars:
        raise InputError("name two grammars or more, as in {'serial': ..., 'parallel': ...}")
    words = None if inputs is None else list(dict.fromkeys(map(str, as_table(inputs)["input"])))
    rankings: dict[Pattern, dict[str, str]] = {}
    kinds: set[bool] = set()
    for name, found in grammars.items():
        if not isinstance(found, Typology):
            found = typology(found, words, theory=theory, overt=overt, limit=limit)
        words = words or found.inputs
        if set(found.inputs) != set(words):
            raise InputError(f"the typology {quote(name)} is of other inputs")
        kinds.add(found.overt)
        if len(kinds) > 1:
            raise InputError("only some of the typologies are overt; give each the same `overt`")
        for language in found:
            pattern = tuple(language.outputs[word] for word in words)
            rankings.setdefault(pattern, {})[name] = language.ranking

    def order(pattern: Pattern) -> tuple[object, ...]:
        return len(rankings[pattern]), [name not in rankings[pattern] for name in grammars], pattern

    patterns = sorted(rankings, key=order)
    table = _by_input(words or [], patterns)
    predicting = [list(rankings[pattern]) for pattern in patterns]
    table.insert(0, "only", [names[0] if len(names) == 1 else "" for names in predicting])
    for name in grammars:
        table[name] = [rankings[pattern].get(name, "") for pattern in patterns]
    return table


def _by_input(words: Sequence[str], patterns: Sequence[Pattern]) -> pd.DataFrame:
    rows = [[TIE.join(forms) for forms in pattern] for pattern in patterns]
    table = pd.DataFrame(rows, columns=[f"/{word.strip('/')}/" for word in words])
    return table.rename_axis("language")
