"""Following derivations forwards at random, under one vector of weights."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from wugsmith import limits
from wugsmith.errors import InputError, quote
from wugsmith.stochastic.grammar.engine.chain import Chain, Node, by_stage
from wugsmith.stochastic.grammar.engine.stages import Generated

# To see if derivations end, so many are tried. They diverge if this share of them does not.
_TRIALS, _RUNAWAYS = 48, 0.15


def draw(
    chain: Chain, forms: Sequence[str], weights: np.ndarray, rng: np.random.Generator
) -> list[str]:
    """The last form of one random derivation from each of some inputs, which may repeat."""
    if chain.serial:
        for form, times in Counter(forms).items():
            if times > _TRIALS:
                check_convergence(chain, form, weights)
    drawn = _walk(chain, forms, weights, rng, limits.WORD_LENGTH)
    if None in drawn:
        raise _divergence(chain, forms[drawn.index(None)])
    return [form for form in drawn if form is not None]


def check_convergence(chain: Chain, form: str, weights: np.ndarray) -> None:
    """Refuse an input whose serial derivations often grow or go on past the limits."""
    drawn = _walk(chain, [form] * _TRIALS, weights, np.random.default_rng(0), limits.SERIAL_GROWTH)
    if drawn.count(None) > _RUNAWAYS * _TRIALS:
        raise _divergence(chain, form)


def check_each_converges(chain: Chain, forms: Sequence[str], weights: np.ndarray) -> None:
    """All are tried together. One with any runaway is judged alone, as if there were no others."""
    suspects = forms
    if len(forms) > 1:
        trials = [form for form in forms for _ in range(_TRIALS)]
        ends = _walk(chain, trials, weights, np.random.default_rng(0), limits.SERIAL_GROWTH)
        suspects = [form for form, end in zip(trials, ends, strict=True) if end is None]
    for form in dict.fromkeys(suspects):
        check_convergence(chain, form, weights)


def _divergence(chain: Chain, form: str) -> InputError:
    return InputError(
        f"the derivations of {quote(chain.spelling.spell(form))} do not converge under these "
        "weights: they keep growing or changing; give faithfulness more weight, or narrow GEN"
    )


def _walk(
    chain: Chain, forms: Sequence[str], weights: np.ndarray, rng: np.random.Generator, growth: int
) -> list[str | None]:
    """As `draw`, with None for a derivation that grows by over `growth` or does not stop."""
    ends: list[str | None] = [None] * len(forms)
    walkers: dict[Node, list[int]] = {}
    for walker, form in enumerate(forms):
        walkers.setdefault(Node(chain.start, form), []).append(walker)
    for _ in range(limits.SERIAL_STEPS + len(chain.stages)):
        following: dict[Node, list[int]] = {}
        for nodes in by_stage(list(walkers)).values():
            times = [len(walkers[node]) for node in nodes]
            outputs = iter(_choose(chain, nodes, times, weights, rng))
            for node in nodes:
                for walker in walkers[node]:
                    reached = chain.after(node, next(outputs))
                    if not reached.ahead:
                        ends[walker] = reached.form
                    elif not chain.serial or len(reached.form) <= len(forms[walker]) + growth:
                        following.setdefault(reached, []).append(walker)
        if not (walkers := following):
            break
    return ends


def _choose(
    chain: Chain, nodes: list[Node], times: list[int], weights: np.ndarray, rng: np.random.Generator
) -> list[str]:
    """Random outputs, so many `times` at each of some nodes that have the same stage next."""
    stage, own = chain.stages[nodes[0].ahead[0]], weights[chain.columns[nodes[0].ahead[0]]]
    if chain.has_lattices and isinstance(stage, Generated):
        forms = [node.form for node in nodes]

        def walk(part: slice) -> list[str]:
            lattice = stage.lattice(forms[part])
            _, [share] = lattice.shares(stage.harmonies(own))
            owner = np.repeat(np.arange(len(lattice.roots)), times[part])
            return lattice.walks(share, owner, rng).spell(lattice.symbol)

        return [output for batch in stage.in_batches(forms, walk) for output in batch]
    outputs = []
    for options, count in zip(listed_options(chain, nodes, weights), times, strict=True):
        names, chances = list(options), np.array(list(options.values()))
        outputs += [names[n] for n in rng.choice(len(names), count, p=chances / chances.sum())]
    return outputs


def listed_options(chain: Chain, nodes: list[Node], weights: np.ndarray) -> list[Counter[str]]:
    """The probability of each output at each of some nodes that have the same stage next."""
    number, tableaux = nodes[0].ahead[0], chain.tableaux(nodes)
    chances = chain.rule.chances(chain.stages[number], tableaux, weights[chain.columns[number]])
    each, found = iter(chances.tolist()), []
    for tableau in tableaux:
        found.append(Counter[str]())
        for output in tableau.outputs:
            found[-1][output] += next(each)
    return found
