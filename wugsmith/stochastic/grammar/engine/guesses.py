"""What a speaker says in a lapse: any of the surface forms that GEN offers, all equally often."""

from collections.abc import Iterable
from functools import reduce

import numpy as np
import pynini

from wugsmith import limits
from wugsmith.errors import InputError, quote
from wugsmith.fst.arrays import Arcs
from wugsmith.fst.phonology.evaluator import END, NOTHING, Base
from wugsmith.stochastic.grammar.engine.chain import Chain
from wugsmith.stochastic.grammar.engine.reach import whole_reaches
from wugsmith.stochastic.grammar.engine.spelling import Segments
from wugsmith.stochastic.grammar.engine.stages import generated_in
from wugsmith.stochastic.grammar.engine.theories import with_all_candidates

# A serial chain's own forms are used if it has no more steps than this. Else, as they may be
# endless, they give way to those of one parallel step with the same operations.
_SERIAL_STEPS = 20_000
_SERIAL_FORMS = 2_000


class Forms:
    """A set of surface forms, as a deterministic automaton without cycles."""

    def __init__(self, acceptor: pynini.Fst) -> None:
        arcs = Arcs.of(pynini.determinize(acceptor.rmepsilon()).topsort())
        self._is_final = np.isfinite(arcs.final).tolist()
        self._moves: list[dict[str, int]] = [{} for _ in self._is_final]
        for source, label, target in np.transpose([arcs.source, arcs.upper, arcs.target]).tolist():
            self._moves[source][chr(label)] = target
        self._counts = [0] * len(self._moves)
        for state in reversed(range(len(self._moves))):
            onward = sum(self._counts[target] for target in self._moves[state].values())
            self._counts[state] = self._is_final[state] + onward
        self.size = self._counts[0] if self._counts else 0

    def __contains__(self, form: str) -> bool:
        state = 0
        for letter in form:
            if letter not in self._moves[state]:
                return False
            state = self._moves[state][letter]
        return self._is_final[state]

    def __getitem__(self, rank: int) -> str:
        state, form = 0, ""
        while rank or not self._is_final[state]:
            rank -= self._is_final[state]
            for letter, target in self._moves[state].items():
                if rank < self._counts[target]:
                    state, form = target, form + letter
                    break
                rank -= self._counts[target]
        return form


class Guesses:
    """The surface forms of each input."""

    def __init__(self, chain: Chain) -> None:
        self._chain = chain = with_all_candidates(chain)
        generated = list(filter(None, map(generated_in, chain.own_stages)))
        self._gens = [_transducer(stage.guesses or stage.machine.base) for stage in generated]

    def share(self, form: str, responses: Iterable[Iterable[str]]) -> list[float]:
        """For each response to an input, the chance that a guess is one of its forms."""
        forms = self._forms(form)
        size = forms.size if isinstance(forms, Forms) else len(forms)
        return [sum(surface in forms for surface in response) / size for response in responses]

    def draw(self, form: str, n: int, rng: np.random.Generator) -> list[str]:
        """Random guesses."""
        forms = self._forms(form)
        if not isinstance(forms, Forms):
            return [forms[rank] for rank in rng.integers(len(forms), size=n)]
        # Their number may be far past that of a machine integer.
        length = forms.size.bit_length() // 8 + 8
        return [forms[int.from_bytes(rng.bytes(length)) % forms.size] for _ in range(n)]

    def every_form(self, form: str) -> list[str]:
        """All surface forms of an input, if they can be listed."""
        if self._chain.serial and self._gens:
            found = self._listed(form, limits.LISTED_CANDIDATES)
        elif isinstance(forms := self._forms(form), Forms):
            is_few = forms.size <= limits.LISTED_CANDIDATES
            found = [forms[rank] for rank in range(forms.size)] if is_few else None
        else:
            found = forms
        if found is None:
            raise InputError(
                f"the forms of {quote(self._chain.spelling.spell(form))} are past the limit of "
                f"{limits.LISTED_CANDIDATES:,} that can be listed; ask for its `candidates`"
            )
        return found

    def _listed(self, form: str, most: float) -> list[str] | None:
        [reach] = whole_reaches(self._chain, [form], [most])
        return list(reach.ends) if reach else None

    def _forms(self, form: str) -> Forms | list[str]:
        if not self._gens:
            return self._listed(form, np.inf) or []
        spelling = self._chain.spelling
        assert isinstance(spelling, Segments)
        self._chain.stages[next(iter(self._chain.orders.values()))[0]].sizes([form])  # Checks it.
        letters = np.array([*map(ord, spelling.split_base(form)[0])], dtype=int)
        places = np.arange(len(letters) + 1)
        word = Arcs.acceptor(places[:-1], letters, places[1:], places == len(letters)).machine()
        outputs = [reduce(self._through, order, word) for order in self._chain.orders.values()]
        silenced = [(number, NOTHING) for number in np.flatnonzero(spelling.is_hidden).tolist()]
        forms = Forms(pynini.union(*outputs).relabel_pairs(silenced, silenced))
        if self._chain.serial and forms.size <= _SERIAL_FORMS:
            return self._listed(form, _SERIAL_STEPS) or forms
        return forms

    def _through(self, forms: pynini.Fst, stage: int) -> pynini.Fst:
        outputs = pynini.compose(forms, self._gens[stage]).project("output")
        return pynini.determinize(outputs.rmepsilon()).minimize()


def _transducer(base: Base) -> pynini.Fst:
    is_end = base.read == END
    final = np.full(1 + max(base.source.max(), base.target.max()), np.inf)
    final[base.source[is_end]] = 0
    arcs = Arcs(base.source, base.read, base.write, np.zeros(len(is_end)), base.target, final)
    return arcs.take(~is_end).machine()
