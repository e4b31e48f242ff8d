"""Aligned observations as evidence: each input is a row of sites, with GEN's options at each.

This is for the search alone. It keeps one alignment of each form, and counts an insertion beside a
deletion in both orders. The grammar engine, which does neither, makes the final fit.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from wugsmith.fst.phonology.evaluator import counter_of
from wugsmith.fst.phonology.gen import Gen
from wugsmith.fst.phonology.inventory import Inventory
from wugsmith.fst.phonology.operations import Insert
from wugsmith.fst.phonology.pairs import NULL, Pairs
from wugsmith.stochastic.grammar.learning.alignment import Pair
from wugsmith.stochastic.grammar.learning.automaton import Counters
from wugsmith.stochastic.grammar.learning.processes import Process
from wugsmith.stochastic.grammar.learning.sites import SILENT, Sites
from wugsmith.stochastic.grammar.learning.spelling import Form
from wugsmith.stochastic.grammar.learning.strings import Strings, starts
from wugsmith.stochastic.grammar.learning.weights import Evidence

Alignment = tuple[Pair, ...]
_NO_INSERTION = Pair(NULL, NULL)


def evidence_of(
    counters: Counters, processes: Sequence[Process], alignments: Mapping[Alignment, float]
) -> Evidence:
    """The choice among the candidates that these processes make. Alignments come with counts."""
    inventory = counters.pairs.inventory
    options = _options(inventory, processes)
    numbers = {pair: number for number, pair in enumerate(options)}
    low = {pair.underlying: number for pair, number in reversed(numbers.items())}
    high = {pair.underlying: number + 1 for pair, number in numbers.items()}
    operations = [process.operation for process in processes]
    per_gap = max((own.most for own in operations if isinstance(own, Insert)), default=0)

    rows: dict[Form, int] = {}
    paths, contests = [], []
    for alignment in alignments:
        padded = _padded(alignment, per_gap)
        paths.append([numbers[pair] for pair in padded])
        contests.append(rows.setdefault(tuple(pair.underlying for pair in padded), len(rows)))
    lengths = np.array([len(row) for row in rows], dtype=np.int64)
    writes = [inventory.segments.index(own) if own else SILENT for _, own in options]
    sites = Sites(
        writes=np.array(writes, dtype=np.int32),
        low=np.array([low[symbol] for row in rows for symbol in row], dtype=np.int64),
        high=np.array([high[symbol] for row in rows for symbol in row], dtype=np.int64),
        first_site=starts(lengths),
        first_contest=np.arange(len(rows) + 1, dtype=np.int64),
        length=lengths,
    )
    pairs = Pairs(inventory, options[1:])
    faithfulness = {}
    for constraint in (own for process in processes for own in process.faithfulness):
        arcs = counter_of(constraint, pairs)
        from_start = arcs.source == arcs.start
        faithfulness[constraint] = np.bincount(
            arcs.upper[from_start], arcs.weight[from_start], len(options)
        )
    counts = np.array(list(alignments.values()), dtype=float)
    return Evidence(counters, sites, faithfulness, Strings.of(paths), np.array(contests), counts)


def _options(inventory: Inventory, processes: Sequence[Process]) -> list[Pair]:
    """GEN's pairs, by their underlying segment. The first is for a gap that stays empty."""
    pairs = Gen(inventory, *(process.operation for process in processes)).transducer().pairs.pairs
    symbols = {NULL, *inventory.segments}
    return sorted({_NO_INSERTION, *(Pair(*pair) for pair in pairs if symbols.issuperset(pair))})


def _padded(alignment: Alignment, per_gap: int) -> list[Pair]:
    """With `per_gap` sites for insertion in each gap."""
    padded: list[Pair] = []
    room = per_gap
    for pair in alignment:
        padded += [_NO_INSERTION] * room * bool(pair.underlying) + [pair]
        room = per_gap if pair.underlying else room - 1
    return padded + [_NO_INSERTION] * room
