"""Observations as users bring them, and their likelihood under any weights."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from wugsmith.data.grammar.observations import Observations, named
from wugsmith.errors import InputError, quote
from wugsmith.fst.phonology.inventory import Form
from wugsmith.stochastic.grammar.chain import Chain
from wugsmith.stochastic.grammar.graph import scatter
from wugsmith.stochastic.grammar.network import Network, Response


def as_table(observations: Observations, *required: str) -> pd.DataFrame:
    observations = named(observations)
    if not len(observations):
        raise InputError("there are no observations")
    for column in ("input", *required):
        if column not in observations:
            raise InputError(f"the observations need a column named {quote(column)}")
        if (missing := observations[column].isna()).any():
            raise InputError(f"row {missing.idxmax()} of the observations has no {column}")
    return observations


def numbers(table: pd.DataFrame, column: str) -> np.ndarray:
    values = pd.to_numeric(table[column], errors="coerce").to_numpy(float)
    if len(bad := np.flatnonzero(~np.isfinite(values))):
        cell = quote(table[column].iloc[bad[0]])
        raise InputError(f"row {table.index[bad[0]]}: {column} is {cell}, which is not a number")
    return values


def counts(table: pd.DataFrame) -> np.ndarray:
    values = numbers(table, "count") if "count" in table else np.ones(len(table))
    if (values < 0).any():
        raise InputError(f"row {table.index[values.argmin()]}: a count cannot be negative")
    return values


class Likelihood:
    """Log-probabilities of rows whose weights may differ by *context*: by speaker, say.

    Rows that are sure to get the same value share a *cell*. With a `lapse`, each response may
    also be a guess, whose probability is the column `chance`, or else uniform over GEN's forms.
    """

    def __init__(
        self, chain: Chain, table: pd.DataFrame, contexts: np.ndarray, lapse: bool = False
    ) -> None:
        parse, surface = chain.notation.parse, chain.notation.surface
        words, forms = table["input"].tolist(), list(map(_options, table["form"].tolist()))
        inputs = {word: parse(str(word)) for word in set(words)}
        responses = {
            cell: tuple(dict.fromkeys(surface(parse(str(form))) for form in cell))
            for cell in set(forms)
        }
        rows: dict[Form, list[int]] = {}
        for row, word in enumerate(words):
            rows.setdefault(inputs[word], []).append(row)
        chance = np.zeros(len(table))
        if lapse and "chance" in table:
            chance = numbers(table, "chance")
        elif lapse:
            for form, members in rows.items():
                reach = chain.explore(form)
                heard = {surface(reach.nodes[end][1]) for end in reach.ends}
                for row in members:
                    chance[row] = len(heard.intersection(responses[forms[row]])) / len(heard)

        self._blocks, self.is_convex = [], not lapse
        self.cell = np.empty(len(table), dtype=int)
        cells = [np.empty((3, 0))]
        for block in _blocks(rows, contexts):
            wanted: dict[Form, list[Response]] = {
                form: list(dict.fromkeys(responses[forms[row]] for row in rows[form]))
                for form in block
            }
            network = Network(chain, wanted)
            members = [row for form in block for row in rows[form]]
            nodes = [network.outputs[inputs[words[row]], responses[forms[row]]] for row in members]
            distinct, inverse = distinct_columns([nodes, contexts[members], chance[members]])
            self.cell[members] = inverse + sum(part.shape[1] for part in cells)
            cells.append(distinct)
            used, local = np.unique(distinct[1].astype(int), return_inverse=True)
            # An impossible response reads the start node, and is masked afterwards.
            places = distinct[0].astype(int).clip(0) * len(used) + local
            self._blocks.append((network, used, places, scatter(places, network.rows * len(used))))
            self.is_convex &= network.is_convex
        node, context, self._chance = np.concatenate(cells, axis=1)
        self.context, self._is_generated = context.astype(int), node >= 0
        self.is_possible = self._is_generated | (self._chance > 0)
        self.size = sum(network.size * len(used) for network, used, *_ in self._blocks)

    def __call__(
        self, weights: np.ndarray, lapse: float = 0.0
    ) -> tuple[np.ndarray, Callable[[np.ndarray], tuple[np.ndarray, float]]]:
        """From weights (constraints, contexts, draws) to log-probabilities (cells, draws).

        The function returned takes a gradient back to the weights and to the lapse rate.
        """
        constraints, _, draws = weights.shape
        parts, backwards = [], []
        for network, used, places, _ in self._blocks:
            totals, back = network.log_probabilities(
                weights[:, used].reshape(constraints, len(used) * draws)
            )
            parts.append(totals.reshape(-1, draws)[places])
            backwards.append(back)
        grammar = np.where(self._is_generated[:, None], np.concatenate(parts), -np.inf)
        result, share = grammar, np.ones(1)
        if lapse:
            with np.errstate(divide="ignore", invalid="ignore"):
                grammar = grammar + np.log1p(-lapse)
                result = np.logaddexp(grammar, np.log(lapse * self._chance)[:, None])
                share = np.exp(grammar - result)

        def backward(gradient: np.ndarray) -> tuple[np.ndarray, float]:
            flow, to_weights, start = gradient * share, np.zeros_like(weights), 0
            for (network, used, places, spread), back in zip(self._blocks, backwards, strict=True):
                seeds = spread @ flow[start : (start := start + len(places))]
                seeds = seeds.reshape(network.rows, -1)
                to_weights[:, used] += back(seeds).reshape(constraints, -1, draws)
            kept = flow.sum()
            return to_weights, (gradient.sum() - kept) / lapse - kept / (1 - lapse) if lapse else 0

        return result, backward


def distinct_columns(rows: Sequence[Any]) -> tuple[np.ndarray, np.ndarray]:
    """As `np.unique(rows, axis=1, return_inverse=True)`, but unsorted and much faster."""
    array = np.array(rows, dtype=float)
    codes = np.zeros(array.shape[1], dtype=int)
    for row in array:
        codes = pd.factorize(codes * len(row) + pd.factorize(row)[0])[0]
    return array[:, np.unique(codes, return_index=True)[1]], codes


def _options(cell: Any) -> tuple[Any, ...]:
    if isinstance(cell, set | frozenset):
        return tuple(sorted(cell))
    return tuple(cell) if isinstance(cell, tuple | list) else (cell,)


def _blocks(rows: dict[Form, list[int]], contexts: np.ndarray) -> Iterator[list[Form]]:
    """Inputs in groups. A group is scored in all of its contexts, so most should be needed."""
    block: list[Form] = []
    seen: set[int] = set()
    needed, of_row = 0, contexts.tolist()
    for form, members in rows.items():
        own = {of_row[row] for row in members}
        if block and (len(block) + 1) * len(seen | own) > 1.3 * (needed + len(own)) + 50:
            yield block
            block, seen, needed = [], set(), 0
        block.append(form)
        seen |= own
        needed += len(own)
    yield block
