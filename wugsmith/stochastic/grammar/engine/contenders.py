"""The candidates that can win, found without listing the others (Riggle 2004).

One candidate **dominates** another if it does better on some constraint and worse on none. A
dominated candidate loses under every ranking and under all weights above 0. If a path can win,
so can each of its ends among the ends that leave the same node. So one pass over a lattice, which
keeps the undominated violations at each node, finds them all.
"""

from collections.abc import Sequence

import lazy_loader
import numpy as np

from wugsmith import limits
from wugsmith.errors import InputError, quote
from wugsmith.fst.arrays import firsts, spans
from wugsmith.stochastic.grammar.engine.chain import Chain
from wugsmith.stochastic.grammar.engine.choice import ChoiceRule
from wugsmith.stochastic.grammar.engine.lattices import Lattice
from wugsmith.stochastic.grammar.engine.stages import Generated, Stage, Tableau

pruning = lazy_loader.load("wugsmith.stochastic.grammar.engine.pruning", suppress_warning=True)

# So many tableaux are remembered, for searches that come to a form again and again.
_REMEMBERED = 50_000


class TooManyError(Exception):
    """Some node has more undominated vectors than the limit."""


def undominated(lattice: Lattice, costs: Sequence[np.ndarray], ranked: bool = False) -> Lattice:
    """The paths that no other from the same root dominates. Tied paths are all kept.

    Args:
        lattice: Every root must have a path.
        costs: Tables with a vector for each row of the arcs, such as its violations. Each table
            decides among the paths that tie on all earlier ones.
        ranked: Whether to keep only the paths that win under some ranking, which are fewer.
    """
    forms = len(lattice.roots)
    form_of_root = np.arange(forms)
    for vectors in costs:
        # Row -1 stands for no violations.
        vectors = np.ascontiguousarray(np.vstack([vectors, np.zeros(vectors.shape[1])]))
        arrays = (lattice.first, lattice.target, lattice.row, vectors)
        copies, first, target, origin = pruning.prune(*arrays, ranked, limits.CONTENDERS)
        if not len(copies):
            raise TooManyError
        # Each node, and so each root, has become one copy for each of its vectors.
        owners, roots = spans(copies, lattice.roots)
        form_of_root = form_of_root[owners]
        copied = Lattice(roots, first, target, lattice.row[origin], lattice.symbol[origin], origin)
        lattice = copied.keeping(np.ones(len(target), dtype=bool))

    # A form's one new root has the arcs of all its roots.
    owners, of_roots = spans(lattice.first, lattice.roots)
    arcs = np.concatenate([np.arange(len(lattice.target)), of_roots])
    roots = len(lattice.first) - 1 + np.arange(forms)
    ends = lattice.first[-1] + firsts(form_of_root[owners], forms)[1:]
    by_arc = (lattice.target[arcs], lattice.row[arcs], lattice.symbol[arcs], arcs)
    joined = Lattice(roots, np.concatenate([lattice.first, ends]), *by_arc)
    return joined.keeping(np.ones(len(arcs), dtype=bool))


class Contenders(Stage):
    """A generated stage, with only its undominated candidates, which it lists.

    Attributes:
        whole: The stage with all its candidates.
        ranked: Whether only those are kept that win under some ranking.
    """

    def __init__(self, whole: Generated, ranked: bool = False) -> None:
        super().__init__(whole.names, whole.title)
        self.whole, self.ranked = whole, ranked
        self._tableaux: dict[str, Tableau] = {}

    def tableaux(self, forms: Sequence[str]) -> list[Tableau]:
        new = [form for form in dict.fromkeys(forms) if form not in self._tableaux]
        batches = self.whole.in_batches(new, lambda part: self._list(new[part]))
        self._tableaux.update(zip(new, (t for batch in batches for t in batch), strict=True))
        found = [self._tableaux[form] for form in forms]
        if len(self._tableaux) > _REMEMBERED:
            self._tableaux.clear()
        return found

    def sizes(self, forms: Sequence[str]) -> np.ndarray:
        return np.array([len(tableau.outputs) for tableau in self.tableaux(forms)])

    def changes(self) -> set[tuple[object, object]]:
        return self.whole.changes()

    def units(self) -> np.ndarray:
        return self.whole.units()

    def faithful_weights(self) -> np.ndarray:
        return self.whole.faithful_weights()

    def _pruned(self, lattice: Lattice) -> Lattice:
        return undominated(lattice, [self.whole.machine.violations.table], self.ranked)

    def _list(self, forms: Sequence[str]) -> list[Tableau]:
        try:
            lattice = self._pruned(self.whole.lattice(forms))
        except TooManyError:
            if len(forms) > 1:
                return [tableau for form in forms for tableau in self._list([form])]
            raise self._refusal(forms[0]) from None
        sizes = np.exp(lattice.log_sizes().clip(max=700)).round()
        if sizes.max() > limits.CONTENDERS:
            raise self._refusal(forms[sizes.argmax()])
        paths = lattice.paths(None, limits.CONTENDERS)
        violations = paths.add(lattice.row, self.whole.machine.violations.table)
        return self._grouped(forms, paths.owner, paths.spell(lattice.symbol), violations)

    def _refusal(self, form: str) -> InputError:
        return InputError(
            f"{quote(self.whole.spelling.spell(form))} is past the limit of "
            f"{limits.CONTENDERS:,} candidates that can win; narrow GEN, or add a constraint "
            "against each change that it makes"
        )


def with_contenders(chain: Chain, rule: ChoiceRule | None = None, ranked: bool = False) -> Chain:
    """The same chain under a rule by which only contenders win. Listed stages stay as they are."""
    wholes = [s.whole if isinstance(s, Contenders) else s for s in chain.own_stages]
    stages = [Contenders(s, ranked) if isinstance(s, Generated) else s for s in wholes]
    return Chain(chain.spelling, stages, chain.orders, chain.serial, rule)
