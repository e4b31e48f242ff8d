"""The intermediate forms that matter to a stratal or rule-ordered derivation.

An input has too many to list, but once both ends are known, few of them carry any weight. All
stages are run in one lattice, from the input to the observed form, with a `Normaliser` in place
of each exact normaliser. The likeliest paths of that lattice name the intermediate forms. Those
are then scored exactly, and the share of the lattice that they leave out is reported.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from wugsmith.fst.phonology.evaluator import NOTHING
from wugsmith.stochastic.grammar.engine.chain import Chain, Node
from wugsmith.stochastic.grammar.engine.choice import Jump
from wugsmith.stochastic.grammar.engine.lattices import Lattice
from wugsmith.stochastic.grammar.engine.reach import Focus, ListedStep, Reach, SummedStep
from wugsmith.stochastic.grammar.engine.stages import Generated

# A pair's derivations hold at most so many symbols: 3,000 derivations of a ten-segment word.
_MOST_SYMBOLS = 30_000
# Between stages, arcs that are less likely than a floor are dropped. A pair that is itself too
# unlikely for one floor is tried again with the next.
_FLOORS = (1e-9, 1e-14, 1e-30, 0.0)
_PAIRS_AT_ONCE = 32


@dataclass(frozen=True)
class _Found:
    """The likeliest derivations of one pair, each as its intermediate forms."""

    derivations: list[tuple[str, ...]]
    log_total: float  # Roughly the log-probability of the pair.
    covered: float  # The log of the derivations' share of that.


@dataclass(frozen=True)
class _Cascade:
    """A lattice whose paths are derivations, with each arc's score and its symbol at each stage."""

    lattice: Lattice
    score: np.ndarray
    tapes: list[np.ndarray]

    def carried_to(self, lattice: Lattice, added: np.ndarray | float = 0.0) -> "_Cascade":
        """The same, along the arcs of a lattice that was made from this one."""
        score = np.append(self.score, 0)[lattice.origin] + added
        tapes = [np.append(tape, np.int32(NOTHING))[lattice.origin] for tape in self.tapes]
        return _Cascade(lattice, score, tapes)

    def reading(self, tape: int) -> Lattice:
        return replace(self.lattice, symbol=self.tapes[tape])

    def shares(self) -> tuple[Lattice, np.ndarray, np.ndarray]:
        """The lattice with a row for each arc, each root's log sum, and each arc's share."""
        scored = self.lattice.with_rows(np.arange(len(self.score)))
        totals, [share] = scored.shares(self.score[:, None])
        return scored, totals[:, 0], share

    def above(self, floor: float) -> "_Cascade":
        scored, _, share = self.shares()
        _, flow = scored.flows(share[None], np.ones((len(scored.roots), 1)), len(share))
        return self.carried_to(self.lattice.keeping(flow[:, 0] >= floor))


def working_reaches(chain: Chain, wanted: Mapping[str, Sequence[str]], focus: Focus) -> list[Reach]:
    """For each input, the derivations that matter to the surface forms that are wanted of it."""
    reaches = {form: Reach.of(chain, form) for form in wanted}
    pairs = [(form, surface) for form, surfaces in wanted.items() for surface in surfaces]
    steps: dict[str, dict[SummedStep, None]] = {form: {} for form in wanted}
    if len(chain.orders) > 1:
        for form, reach in reaches.items():
            [tableau] = chain.tableaux([Node(chain.start, form)])
            targets = tuple(reach.number(chain, Node(o, form)) for o in chain.orders.values())
            reach.listed.append(ListedStep(chain.start[0], 0, tableau, targets))

    is_exact = len(chain.start) == 1 and len(chain.own_stages) == 1
    for number, weights in enumerate(focus.weights[: 1 if is_exact else None]):
        by_order = [_Search(chain, o, weights, focus).run(pairs) for o in chain.orders.values()]
        for (form, surface), found in zip(pairs, zip(*by_order, strict=True), strict=True):
            reach = reaches[form]
            for order, own in zip(chain.orders.values(), found, strict=True):
                for between in own.derivations:
                    steps[form].update(_steps(chain, reach, order, (form, *between, surface)))
            covered = min(own.covered for own in found)
            if not is_exact and number == 0:
                reach.missed[surface] = missed = max(-float(np.expm1(covered)), 0)
                if missed > focus.tolerance and len(found) == len(focus.weights) == 1:
                    reach.corrections[surface] = -covered
    for form, reach in reaches.items():
        reach.summed = list(steps[form])
    return list(reaches.values())


def _steps(
    chain: Chain, reach: Reach, order: tuple[int, ...], forms: tuple[str, ...]
) -> dict[SummedStep, None]:
    nodes = [reach.number(chain, Node(order[n:], form)) for n, form in enumerate(forms)]
    jumps = (Jump(forms[n], forms[n + 1], heard=n + 1 == len(order)) for n in range(len(order)))
    return dict.fromkeys(map(SummedStep, order, nodes, nodes[1:], jumps))


class _Search:
    def __init__(
        self, chain: Chain, order: tuple[int, ...], weights: np.ndarray, focus: Focus
    ) -> None:
        self.stages = [stage for n in order if isinstance(stage := chain.stages[n], Generated)]
        self.weights = [weights[chain.columns[number]] for number in order]
        self.focus = focus
        self.log_totals: list[dict[str, float]] = [{} for _ in order]

    def run(self, pairs: Sequence[tuple[str, str]]) -> list[_Found]:
        found: dict[tuple[str, str], _Found] = {}
        waiting = list(pairs)
        for floor in _FLOORS if len(self.stages) > 1 else [0.0]:
            found.update(zip(waiting, self._at_floor(waiting, floor), strict=True))
            is_lowest = floor < _FLOORS[0]
            waiting = [
                pair
                for pair in waiting
                if not found[pair].derivations
                or (not is_lowest and np.exp(found[pair].log_total) * self.focus.tolerance < floor)
            ]
        return [found[pair] for pair in pairs]

    def _at_floor(self, pairs: Sequence[tuple[str, str]], floor: float) -> list[_Found]:
        inputs, surfaces = [form for form, _ in pairs], [surface for _, surface in pairs]
        batches = self.stages[0].in_batches(
            inputs,
            lambda part: self._search(inputs[part], surfaces[part], floor),
            size=_PAIRS_AT_ONCE * (8 if len(self.stages) == 1 else 1),
        )
        return [found for batch in batches for found in batch]

    def _search(self, inputs: list[str], surfaces: list[str], floor: float) -> list[_Found]:
        if len(self.stages) == 1:
            roots = self.stages[0].lattice(inputs, surfaces).roots
            return [_Found([()] if root >= 0 else [], 0, 0) for root in roots]
        cascade = self._cascade(inputs, surfaces, floor)
        scored, totals, share = cascade.shares()
        lengths = np.array([max(len(form), 1) for form in inputs])
        most = np.ceil(self.focus.effort * _MOST_SYMBOLS / lengths)
        paths = scored.paths(share, most, coverage=1 - self.focus.tolerance)
        between = zip(*(paths.spell(tape) for tape in cascade.tapes[:-1]), strict=True)
        derivations: list[dict[tuple[str, ...], None]] = [{} for _ in inputs]
        for owner, forms in zip(paths.owner.tolist(), between, strict=True):
            derivations[owner][forms] = None
        covered = np.where(np.isfinite(totals), -np.inf, 0)
        np.logaddexp.at(covered, paths.owner, -paths.cost)
        first_totals = self.stages[0].lattice(inputs).shares(self._harmonies(0))[0][:, 0]
        each = zip(derivations, totals - first_totals, covered, strict=True)
        return [_Found(list(own), total, share) for own, total, share in each]

    def _cascade(self, inputs: list[str], surfaces: list[str], floor: float) -> _Cascade:
        lattice = self.stages[0].lattice(inputs)
        cascade = _Cascade(lattice, self._harmonies(0)[lattice.row, 0], [lattice.symbol])
        for place, stage in enumerate(self.stages[1:], 1):
            if floor:
                cascade = cascade.above(floor)
            goals = surfaces if place + 1 == len(self.stages) else ()
            lattice = cascade.reading(-1).through(stage.machine, goals, stage.spelling.is_hidden)
            cascade = cascade.carried_to(lattice, np.append(self._harmonies(place), 0)[lattice.row])
            cascade.tapes.append(lattice.symbol)
            cascade = self._normalised(cascade, place)
        return cascade

    def _normalised(self, cascade: _Cascade, place: int) -> _Cascade:
        """Divide by the latest stage's normaliser, which depends on the tape before its own."""
        normaliser = self.stages[place].normaliser
        lattice = cascade.reading(-2).through(normaliser)
        used = np.flatnonzero(np.bincount(lattice.row + 1)[1:])
        log_ratios = np.zeros(len(normaliser.row) + 1)
        log_ratios[used] = normaliser.log_ratios(used, self.weights[place], self.log_totals[place])
        return cascade.carried_to(lattice, -log_ratios[lattice.row])

    def _harmonies(self, place: int) -> np.ndarray:
        return self.stages[place].harmonies(self.weights[place])
