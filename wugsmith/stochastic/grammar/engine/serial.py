"""The intermediate forms that matter to a derivation in Harmonic Serialism.

With free insertion there are infinitely many. For one input and one observed form, a working set
starts as a single derivation between them. Each round then solves the chain on that set, which
tells how often a derivation of the observed form passes through each member, and admits the
candidates just outside that promise most. It stops when what they promise is within tolerance.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

import numpy as np
from rapidfuzz.distance import Indel, LCSseq
from rapidfuzz.process import cdist
from scipy import sparse

from wugsmith.fst.phonology.evaluator import NOTHING
from wugsmith.stochastic.grammar.engine.chain import Chain, Node
from wugsmith.stochastic.grammar.engine.graph import Markov
from wugsmith.stochastic.grammar.engine.reach import OUTSIDE, Focus, ListedStep, Reach
from wugsmith.stochastic.grammar.engine.stages import Tableau, generated_in

# A pair's working set has at most this many forms, divided by the square of the input's length,
# as a tableau's size grows so: 6,000 forms for ten segments.
_MOST_WORK = 600_000
_FEWEST_FORMS, _SHORT_WORD = 200, 5
# A new member is taken to be worth this share of its promise, even if no good way on is known yet.
_OPTIMISM = 0.05
# However little the last round gained, the next is expected to keep this share of its promise.
_LEAST_YIELD = 0.03
_INPUTS_AT_ONCE = 16


def working_reaches(chain: Chain, wanted: Mapping[str, Sequence[str]], focus: Focus) -> list[Reach]:
    """For each input, the derivations that matter to the surface forms that are wanted of it."""
    reaches, inputs, bounds = [], list(wanted), _Bounds(chain)
    for start in range(0, len(inputs), _INPUTS_AT_ONCE):
        some, pool = inputs[start : start + _INPUTS_AT_ONCE], _Pool(chain, focus.weights)
        searches = {
            form: [
                _Search(pool, bounds, form, surface, vector, focus)
                for surface in wanted[form]
                for vector in range(len(focus.weights))
            ]
            for form in some
        }
        # The searches take their rounds together, so that many tableaux are listed at once.
        active = [search for own in searches.values() for search in own]
        while active := [search for search in active if len(search.newcomers)]:
            pool.expand(number for search in active for number in search.newcomers.tolist())
            for search in active:
                search.take_round()
        reaches += [pool.reach(form, own) for form, own in searches.items()]
    return reaches


class _Pool:
    """The forms that have been met, by number, and the tableaux of those that were admitted."""

    def __init__(self, chain: Chain, weights: np.ndarray) -> None:
        self.chain, self.stage, self.weights = chain, chain.stages[0], weights
        self.numbers: dict[str, int] = {}
        self.forms: list[str] = []
        self.tableaux: dict[int, Tableau] = {}
        self.targets: dict[int, np.ndarray] = {}
        self.chances: dict[int, np.ndarray] = {}  # (weight vectors, candidates)
        self._places = np.zeros(0, dtype=np.int64)

    def number(self, forms: Iterable[str]) -> np.ndarray:
        numbers = self.numbers
        found = np.array([numbers.setdefault(form, len(numbers)) for form in forms], dtype=np.int64)
        self.forms += reversed(list(islice(reversed(numbers), len(numbers) - len(self.forms))))
        return found

    def expand(self, numbers: Iterable[int]) -> None:
        new = [number for number in dict.fromkeys(numbers) if number not in self.tableaux]
        if not new:
            return
        tableaux = self.stage.tableaux([self.forms[number] for number in new])
        targets = self.number(output for tableau in tableaux for output in tableau.outputs)
        chances = np.array([self.chain.rule.chances(self.stage, tableaux, w) for w in self.weights])
        stop = 0
        for number, tableau in zip(new, tableaux, strict=True):
            start, stop = stop, stop + len(tableau.outputs)
            self.tableaux[number] = tableau
            self.targets[number], self.chances[number] = targets[start:stop], chances[:, start:stop]

    def places(self, numbers: np.ndarray, among: np.ndarray) -> np.ndarray:
        """Where each of these forms stands among some others, or OUTSIDE."""
        if len(self._places) < len(self.forms):
            self._places = np.full(2 * len(self.forms), OUTSIDE)
        self._places[among] = np.arange(len(among))
        found = self._places[numbers]
        self._places[among] = OUTSIDE
        return found

    def reach(self, form: str, searches: Sequence["_Search"]) -> Reach:
        """The union of an input's working sets."""
        reach = Reach.of(self.chain, form)
        kept = [number for search in searches for number in search.kept()]
        members = np.array(list(dict.fromkeys(kept and [self.numbers[form], *kept])), dtype=int)
        for number in members.tolist():
            reach.number(self.chain, Node(self.chain.start, self.forms[number]))
        surfaces = {search.surface for search in searches}
        for source, number in enumerate(members.tolist()):
            own, targets = self.forms[number], self.places(self.targets[number], members)
            is_wanted = self.chain.spelling.surface(own) in surfaces
            end = reach.number(self.chain, Node((), own)) if is_wanted else OUTSIDE
            targets[targets == source] = end
            # The outputs' names are no longer needed, and take most of the memory.
            tableau = self.tableaux[number]._replace(outputs=[])
            reach.listed.append(ListedStep(0, source, tableau, targets))
        for search in searches:
            if search.vector == 0:
                reach.missed[search.surface] = search.missed
        return reach


class _Bounds:
    """A quick test that proves, of many forms, that they can never become a given one.

    Symbols that can turn into each other are one kind. A kind that is never inserted must be
    there already, and one that is never deleted must stay.
    """

    def __init__(self, chain: Chain) -> None:
        stage = generated_in(chain.stages[0])
        assert stage
        self._surface = stage.spelling.surface
        base, size = stage.machine.base, stage.machine.symbols
        read, write = (
            np.where(stage.spelling.is_hidden[side], NOTHING, side)
            for side in (base.read, base.write)
        )
        swaps = (read != NOTHING) & (write != NOTHING)
        related = sparse.coo_array(
            (np.ones(swaps.sum()), (read[swaps], write[swaps])), (size, size)
        )
        kind = 1 + sparse.csgraph.connected_components(related, directed=False)[1]
        kind[NOTHING] = kind[stage.spelling.is_hidden] = 0

        def keeping_all_but(kinds: np.ndarray) -> dict[int, int | None]:
            dropped = {0, *kinds.tolist()}
            return {n: None if own in dropped else own for n, own in enumerate(kind.tolist())}

        self._never_inserted = keeping_all_but(kind[write[read == NOTHING]])
        self._never_deleted = keeping_all_but(kind[read[write == NOTHING]])

    def may_become(self, forms: Sequence[str], surface: str) -> list[bool]:
        needed, room = (
            surface.translate(self._never_inserted),
            surface.translate(self._never_deleted),
        )
        return [
            _is_within(needed, form.translate(self._never_inserted))
            and _is_within(form.translate(self._never_deleted), room)
            for form in map(self._surface, forms)
        ]


def _is_within(part: str, whole: str) -> bool:
    return not part or LCSseq.similarity(part, whole) == len(part)


class _Search:
    """The working set of one input and one surface form, under one vector of weights.

    A candidate's *promise* is a guess at the share of the surface form's derivations that pass
    through it: its source's share, times the chance of the step. A step toward the surface form
    promises all of its source's share, as such steps can often be taken in any order.
    """

    def __init__(
        self, pool: _Pool, bounds: _Bounds, form: str, surface: str, vector: int, focus: Focus
    ) -> None:
        self.pool, self.bounds, self.surface, self.vector = pool, bounds, surface, vector
        self.tolerance = focus.tolerance
        longest = max(len(form), len(surface), _SHORT_WORD)
        self.most = max(focus.effort * _MOST_WORK / longest**2, _FEWEST_FORMS, 4 * longest)
        self.newcomers = pool.number([form] if bounds.may_become([form], surface)[0] else [])
        self.members, self.hopeless = self.newcomers[:0], self.newcomers[:0]
        self.promised = np.ones(len(self.newcomers))
        # By member: how far it is from the surface form, whether it is that, and its share.
        self.own_distance, self.is_goal, self.share = np.zeros(0), np.zeros(0, bool), np.zeros(0)
        # By candidate: its source among the members, its form, chance and distance.
        self.source, self.target = self.members, self.members
        self.chance, self.distance = np.zeros(0), np.zeros(0)
        self.probability, self.missed = 0.0, 0.0
        self.width, self.nearest = 1, np.inf

    def take_round(self) -> None:
        """Admit the newcomers, whose tableaux must be ready, and choose the next ones."""
        last_promise, before = self.promised[len(self.members) :].sum(), self.probability
        self._admit()
        place = self.pool.places(self.target, self.members)
        visits, worth = self._solve(place)
        is_open = (place == OUTSIDE) & (self.pool.places(self.target, self.hopeless) == OUTSIDE)
        if not self.probability:
            self._seek(np.flatnonzero(is_open), visits)
            return
        self.share = visits * worth / self.probability
        hope = np.maximum(self.share, np.where(worth > 0, _OPTIMISM, 1) * self.promised).clip(max=1)
        is_toward = self.distance < self.own_distance[self.source]
        promise = hope[self.source] * np.where(is_toward, 1, self.chance)
        gained = (1 - before / self.probability) / last_promise if before else 1
        self._grow(self.target[is_open], promise[is_open], float(np.clip(gained, _LEAST_YIELD, 1)))

    def _admit(self) -> None:
        pool, numbers = self.pool, self.newcomers.tolist()
        targets = [pool.targets[number] for number in numbers]
        sources = len(self.members) + np.arange(len(numbers))
        forms = [pool.forms[number] for number in numbers]
        outputs = [output for number in numbers for output in pool.tableaux[number].outputs]
        is_goal = [pool.chain.spelling.surface(form) == self.surface for form in forms]
        self.members = np.concatenate([self.members, self.newcomers])
        self.own_distance = np.concatenate([self.own_distance, self._distances(forms)])
        self.is_goal = np.concatenate([self.is_goal, is_goal])
        self.source = np.concatenate([self.source, sources.repeat(list(map(len, targets)))])
        self.target = np.concatenate([self.target, *targets])
        self.chance = np.concatenate(
            [self.chance, *(pool.chances[n][self.vector] for n in numbers)]
        )
        self.distance = np.concatenate([self.distance, self._distances(outputs)])

    def _distances(self, forms: list[str]) -> np.ndarray:
        return cdist([self.surface], forms, scorer=Indel.distance)[0]

    def _solve(self, place: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How often each member is visited, and its chance of ending as the surface form."""
        size, stops = len(self.members), place == self.source
        inside = np.flatnonzero((place != OUTSIDE) & ~stops)
        source, target, chance = self.source[inside], place[inside], self.chance[inside]
        visits = Markov(source, target, size).visits(chance, np.eye(1, size)[0])
        if not self.is_goal.any():
            return visits, np.zeros(size)
        ending = np.bincount(self.source[stops], self.chance[stops], size) * self.is_goal
        self.probability = float(visits @ ending)
        return visits, Markov(target, source, size).visits(chance, ending)

    def _seek(self, steps: np.ndarray, visits: np.ndarray) -> None:
        """Before any derivation is known, take the nearest forms; more of them if that stalls."""
        nearest = self.own_distance.min()
        self.width, self.nearest = 2 if nearest < self.nearest else 4 * self.width, nearest
        flow = visits[self.source[steps]] * self.chance[steps]
        in_order = self.target[steps[np.lexsort((-flow, self.distance[steps]))]]
        ranked = in_order[np.sort(np.unique(in_order, return_index=True)[1])]
        self._choose(ranked, np.zeros(len(ranked)), self.width)

    def _grow(self, targets: np.ndarray, promises: np.ndarray, expected_yield: float) -> None:
        numbers, which = np.unique(targets, return_inverse=True)
        promise = np.bincount(which, promises, len(numbers))
        order = np.argsort(-promise, kind="stable")
        left = expected_yield * np.cumsum(promise[order][::-1])[::-1]
        self.missed = float(left[0] / (1 + left[0])) if len(left) else 0.0
        # Half of the tolerance is kept for `kept`. Aiming lower than the rest saves a round.
        wanted = order[left > self.tolerance / 4] if self.missed > self.tolerance / 2 else order[:0]
        self._choose(numbers[wanted], promise[wanted], max(len(self.members), _FEWEST_FORMS))

    def _choose(self, ranked: np.ndarray, promise: np.ndarray, width: int) -> None:
        """Make newcomers of the first forms that are not hopeless."""
        width = int(min(width, self.most - len(self.members)))
        chosen: list[int] = []
        start = 0
        while len(chosen) < width and start < len(ranked):
            places = np.arange(start, min(start + width - len(chosen), len(ranked)))
            forms = [self.pool.forms[number] for number in ranked[places].tolist()]
            has_hope = np.array(self.bounds.may_become(forms, self.surface))
            self.hopeless = np.concatenate([self.hopeless, ranked[places[~has_hope]]])
            chosen += places[has_hope].tolist()
            start = places[-1] + 1
        if width > 0 and not chosen:
            self.missed = min(self.missed, self.tolerance / 2)
        self.newcomers = ranked[chosen]
        self.promised = np.concatenate([self.promised, promise[chosen]])

    def kept(self) -> list[int]:
        """The members, less the many whose shares together are within tolerance."""
        if not self.probability:
            return []
        order = np.argsort(self.share)
        lost = np.cumsum(self.share[order])
        is_kept = lost > self.tolerance / 2
        self.missed += float(lost[~is_kept].max(initial=0))
        return self.members[np.sort(order[is_kept])].tolist()
