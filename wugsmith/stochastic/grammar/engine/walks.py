"""Following derivations forwards under one vector of weights: at random, or the likeliest."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from wugsmith import limits
from wugsmith.errors import InputError, quote
from wugsmith.stochastic.grammar.engine.chain import Chain, Node, by_stage
from wugsmith.stochastic.grammar.engine.stages import Generated

# To see if derivations end, so many are tried. They diverge if this share of them does not.
_TRIALS, _RUNAWAYS = 48, 0.15
# In a search for the k likeliest forms: how many nodes go on at each step, and how many of the
# candidates of a certain node are followed. Both are at least so many times k.
_BEAM, _BEAM_PER_FORM = 60, 3
_CANDIDATES, _CANDIDATES_PER_FORM = 1_000, 10
_FEWEST_CANDIDATES, _MOST_CANDIDATES = 8, 50_000
# Shares of the probability that leave no room for another word among the k; and for any at all.
_NEARLY_ALL, _ALL = 1 - 1e-6, 1 - 1e-13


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
    for options, count in zip(_listed(chain, nodes, weights), times, strict=True):
        names, chances = list(options), np.array(list(options.values()))
        outputs += [names[n] for n in rng.choice(len(names), count, p=chances / chances.sum())]
    return outputs


def _listed(chain: Chain, nodes: list[Node], weights: np.ndarray) -> list[Counter[str]]:
    number, tableaux = nodes[0].ahead[0], chain.tableaux(nodes)
    chances = chain.rule.chances(chain.stages[number], tableaux, weights[chain.columns[number]])
    each, found = iter(chances.tolist()), []
    for tableau in tableaux:
        found.append(Counter[str]())
        for output in tableau.outputs:
            found[-1][output] += next(each)
    return found


def _likeliest(
    chain: Chain, nodes: list[Node], most: np.ndarray, weights: np.ndarray
) -> list[Counter[str]]:
    """The probabilities of each node's outputs, from its `most` likeliest candidates or more."""
    stage, own = chain.stages[nodes[0].ahead[0]], weights[chain.columns[nodes[0].ahead[0]]]
    if not (chain.has_lattices and isinstance(stage, Generated)):
        return _listed(chain, nodes, weights)
    forms = [node.form for node in nodes]

    def search(part: slice) -> list[Counter[str]]:
        lattice = stage.lattice(forms[part])
        _, [share] = lattice.shares(stage.harmonies(own))
        paths, found = lattice.paths(share, most[part]), [Counter[str]() for _ in lattice.roots]
        each = zip(
            paths.owner.tolist(),
            paths.spell(lattice.symbol),
            np.exp(-paths.cost).tolist(),
            strict=True,
        )
        for owner, output, chance in each:
            found[owner][output] += chance
        return found

    return [options for batch in stage.in_batches(forms, search) for options in batch]


def likely_words(chain: Chain, form: str, weights: np.ndarray, k: int) -> Mapping[str, float]:
    """Words that are likely for an input, each with a lower bound on its probability.

    A beam follows the likeliest derivations. It is widened if they give too few words, as when
    each word has very many structures.
    """
    if chain.serial:
        check_convergence(chain, form, weights)
    candidates = max(_CANDIDATES, _CANDIDATES_PER_FORM * k)
    while True:
        words = _beam(chain, form, weights, k, candidates)
        is_enough = len(words) >= 2 * k or (words.total() > _NEARLY_ALL and len(words) >= k)
        is_all = not chain.has_lattices or words.total() > _ALL
        if is_enough or is_all or candidates >= _MOST_CANDIDATES:
            return words
        candidates *= 8


def _beam(chain: Chain, form: str, weights: np.ndarray, k: int, candidates: int) -> Counter[str]:
    beam = max(_BEAM, _BEAM_PER_FORM * k)
    walking, ends = Counter({Node(chain.start, form): 1.0}), Counter[str]()
    expanded: set[Node] = set()
    for _ in range(limits.SERIAL_STEPS + len(chain.stages)):
        going = dict(walking.most_common(beam * len(chain.orders)))
        walking = Counter()
        expanded.update(going)
        for nodes in by_stage(list(going)).values():
            masses = np.array([going[node] for node in nodes])
            most = (candidates * np.sqrt(masses / (masses.max() or 1))).clip(_FEWEST_CANDIDATES)
            for node, options in zip(nodes, _likeliest(chain, nodes, most, weights), strict=True):
                for output, chance in options.items():
                    reached = chain.after(node, output)
                    if not reached.ahead:
                        ends[chain.spelling.surface(output)] += going[node] * chance
                    elif chance or chain.rule.sums_lattices:
                        walking[reached] += going[node] * chance
        # A serial search is over once nothing under way could join the likeliest.
        bar = ends.most_common(2 * k)[-1][1] / 10 if chain.serial and len(ends) >= 2 * k else 0
        # Where the forms are few, it ends up going round in cycles and finding no new ones.
        if chain.serial and not bar and expanded.issuperset(walking):
            bar = min(filter(None, ends.values()), default=0) / 10
        if not walking or (chain.serial and max(walking.values()) <= bar):
            break
    words = Counter[str]()
    for surface, mass in ends.items():
        words[chain.spelling.pronounce(surface)] += mass
    return words
