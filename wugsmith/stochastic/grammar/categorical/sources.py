"""A grammar from whatever a user has: a grammar, or tableaux in any layout."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypeAlias

from wugsmith.data.grammar.tableaux import Tableaux, read_tableaux
from wugsmith.errors import InputError
from wugsmith.stochastic.grammar.base import Grammar
from wugsmith.stochastic.grammar.listed import ListedGrammar, Source

GrammarSource: TypeAlias = Grammar | Source


class Given(NamedTuple):
    """A grammar, and the tableaux that it was made from, if any."""

    grammar: Grammar
    tableaux: Tableaux | None

    @classmethod
    def of(cls, source: GrammarSource, serial: bool = False) -> "Given":
        """With `serial`, tableaux are the steps of Harmonic Serialism."""
        if isinstance(source, Grammar):
            if serial and not source.chain.serial:
                raise InputError("serial=True is for tableaux; use HarmonicSerialism(gen, ...)")
            source.with_weights({}, "ot")  # This refuses rules, which have no constraints.
            return cls(source, None)
        tableaux = source if isinstance(source, Tableaux) else read_tableaux(source)
        if (tableaux.violations < 0).any() and not (tableaux.violations > 0).any():
            raise InputError(
                f"{tableaux.name}: every violation is negative, and would be read as a reward; "
                "write them without their minus signs"
            )
        return cls(ListedGrammar(tableaux, serial), tableaux)

    @contextmanager
    def named_in_errors(self) -> Iterator[None]:
        """Begin each message with the name of the file."""
        try:
            yield
        except InputError as error:
            if self.tableaux is None or str(error).startswith(f"{self.tableaux.name}:"):
                raise
            raise InputError(f"{self.tableaux.name}: {error}") from None
