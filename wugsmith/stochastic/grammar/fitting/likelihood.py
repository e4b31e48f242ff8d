"""The likelihood of a table of observations, under any weights."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from wugsmith.stochastic.grammar.engine.chain import Chain
from wugsmith.stochastic.grammar.engine.graph import scatter
from wugsmith.stochastic.grammar.engine.guesses import Guesses
from wugsmith.stochastic.grammar.engine.network import IMPOSSIBLE, Network, Response, reaches_for
from wugsmith.stochastic.grammar.engine.reach import Focus, Reach
from wugsmith.stochastic.grammar.fitting.tables import distinct_columns, numbers


class Evaluation(NamedTuple):
    """Log-probabilities (cells, draws), with functions of a weighting of them.

    `gradient` gives one for the weights and one for the lapse rate. `information` is as in
    `Scored`, with shape (contexts, constraints, constraints).
    """

    values: np.ndarray
    gradient: Callable[[np.ndarray], tuple[np.ndarray, float]]
    information: Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class _Block:
    """Some inputs, which are scored together in all of their contexts."""

    network: Network
    contexts: np.ndarray
    cells: slice
    places: np.ndarray  # For each cell, its place in the flattened results (rows, contexts).
    from_cells: sparse.csc_array


class Likelihood:
    """Log-probabilities of rows whose weights may differ by *context*: by speaker, say.

    Rows that are sure to get the same value share a *cell*. With a `lapse`, each response may
    also be a guess, whose probability is the column `chance`, or else uniform over GEN's forms.

    Attributes:
        cell: Each row's cell.
        missed: For each row, the estimated share of its probability that the sums leave out.
        context: Each cell's context.
        is_possible: Whether each cell has any probability.
        is_exact: Whether no working set was needed.
        is_listed: Whether no lattice was needed either.
    """

    def __init__(
        self, chain: Chain, table: pd.DataFrame, contexts: np.ndarray, lapse: bool, focus: Focus
    ) -> None:
        inputs, responses = _parsed(chain, table)
        rows_of: dict[str, list[int]] = {}
        for row, form in enumerate(inputs):
            rows_of.setdefault(form, []).append(row)
        wanted = {
            form: list(dict.fromkeys(responses[row] for row in rows))
            for form, rows in rows_of.items()
        }
        surfaces = {form: list(dict.fromkeys(sum(own, ()))) for form, own in wanted.items()}
        reaches = reaches_for(chain, surfaces, focus)
        self.is_exact = not any(reach.missed for reach in reaches.values())
        self.is_listed = self.is_exact and not any(reach.summed for reach in reaches.values())
        self.missed, correction = np.zeros((2, len(table)))
        for row, (form, response) in enumerate(
            () if self.is_exact else zip(inputs, responses, strict=True)
        ):
            reach = reaches[form]
            self.missed[row] = max((reach.missed.get(own, 0) for own in response), default=0)
            correction[row] = max((reach.corrections.get(own, 0) for own in response), default=0)

        chance = np.zeros(len(table))
        if lapse and "chance" in table:
            chance = numbers(table, "chance")
        elif lapse:
            guesses = Guesses(chain)
            for form, rows in rows_of.items():
                chance[rows] = guesses.share(form, (responses[row] for row in rows))

        self._blocks: list[_Block] = []
        self.cell, cells, count = np.empty(len(table), dtype=int), [], 0
        for forms in _blocks(rows_of, reaches, contexts):
            network = Network(chain, reaches, {form: wanted[form] for form in forms})
            rows = [row for form in forms for row in rows_of[form]]
            outputs = [network.outputs[inputs[row], responses[row]] for row in rows]
            by_row = [outputs, contexts[rows], chance[rows], correction[rows]]
            by_cell, cell_of_row = distinct_columns(by_row)
            cells.append(by_cell)
            self.cell[rows], own = count + cell_of_row, slice(count, count + by_cell.shape[1])
            count = own.stop
            if network.rows:
                output, context = by_cell[:2].astype(int)
                used, local = np.unique(context, return_inverse=True)
                # An impossible response reads row 0, and is masked afterwards.
                places = output.clip(0) * len(used) + local
                from_cells = scatter(places, network.rows * len(used))
                self._blocks.append(_Block(network, used, own, places, from_cells))
        output, context, self._chance, self._correction = np.hstack(cells)
        self.context, self._is_generated = context.astype(int), output != IMPOSSIBLE
        self.is_possible = self._is_generated | (self._chance > 0)
        self.is_convex = not lapse and all(block.network.is_convex for block in self._blocks)
        self.size = 1 + sum(block.network.size * len(block.contexts) for block in self._blocks)

    def __call__(self, weights: np.ndarray, lapse: float = 0.0) -> Evaluation:
        """Evaluate under weights of shape (constraints, contexts, draws)."""
        constraints, _, draws = weights.shape
        grammar, results = np.zeros((len(self.context), draws)), []
        for block in self._blocks:
            batch = weights[:, block.contexts].reshape(constraints, len(block.contexts) * draws)
            results.append(block.network.log_probabilities(batch))
            grammar[block.cells] = results[-1].values.reshape(-1, draws)[block.places]
        grammar += self._correction[:, None]
        grammar[~self._is_generated] = -np.inf
        values, grammars_share = grammar, self._is_generated[:, None]
        if lapse:
            with np.errstate(divide="ignore", invalid="ignore"):
                grammar = grammar + np.log1p(-lapse)
                values = np.logaddexp(grammar, np.log(lapse * self._chance)[:, None])
                grammars_share = np.exp(grammar - values)

        def demand_on(block: _Block, flow: np.ndarray) -> np.ndarray:
            return (block.from_cells @ flow[block.cells]).reshape(block.network.rows, -1)

        def gradient(demand: np.ndarray) -> tuple[np.ndarray, float]:
            flow, to_weights = demand * grammars_share, np.zeros_like(weights)
            for block, result in zip(self._blocks, results, strict=True):
                own = result.gradient(demand_on(block, flow))
                to_weights[:, block.contexts] += own.reshape(constraints, -1, draws)
            meant, guessed = flow.sum(), demand.sum() - flow.sum()
            return to_weights, guessed / lapse - meant / (1 - lapse) if lapse else 0

        def information(counts: np.ndarray) -> np.ndarray:
            flow = counts * grammars_share
            total = np.zeros((weights.shape[1], constraints, constraints))
            for block, result in zip(self._blocks, results, strict=True):
                by_draw = result.information(demand_on(block, flow))
                total[block.contexts] += by_draw.reshape(-1, draws, *total.shape[1:]).sum(axis=1)
            return total

        return Evaluation(values, gradient, information)


def _parsed(chain: Chain, table: pd.DataFrame) -> tuple[list[str], list[Response]]:
    """Each row's input, and the surface forms that its response may be."""
    spelling = chain.spelling
    words, heard = table["input"].tolist(), list(map(_options, table["form"].tolist()))
    inputs = {word: spelling.parse(str(word)) for word in dict.fromkeys(words)}
    responses = {
        options: tuple(dict.fromkeys(s for word in options for s in spelling.readings(str(word))))
        for options in dict.fromkeys(heard)
    }
    return [inputs[word] for word in words], [responses[options] for options in heard]


def _options(cell: Any) -> tuple[Any, ...]:
    if isinstance(cell, set | frozenset):
        return tuple(sorted(cell))
    return tuple(cell) if isinstance(cell, tuple | list) else (cell,)


def _blocks(
    rows_of: dict[str, list[int]], reaches: dict[str, Reach], contexts: np.ndarray
) -> Iterator[list[str]]:
    """Inputs in groups. A group is scored in all of its contexts, so most should be needed.

    Inputs whose derivations have one shape cost no more than one of them, and so go together.
    """
    most_waste, free_waste = 0.3, 50
    by_shape: dict[Hashable, list[str]] = {}
    for form in rows_of:
        by_shape.setdefault(reaches[form].shape, []).append(form)
    block: list[str] = []
    seen: set[int] = set()
    shapes, needed, of_row = 0, 0, contexts.tolist()
    for forms in by_shape.values():
        own = {of_row[row] for form in forms for row in rows_of[form]}
        scored = (shapes + 1) * (len(seen) + len(own - seen))
        if block and scored > (1 + most_waste) * (needed + len(own)) + free_waste:
            yield block
            block, seen, shapes, needed = [], set(), 0, 0
        block += forms
        seen |= own
        shapes, needed = shapes + 1, needed + len(own)
    yield block
