"""Rankings and typologies, against trying every ranking on every candidate."""

import runpy
from functools import cache
from itertools import combinations, permutations, product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog

import wugsmith as ws
from wugsmith.errors import InputError
from wugsmith.stochastic.grammar import (
    Change,
    Custom,
    Delete,
    Dep,
    Gen,
    HarmonicSerialism,
    Ident,
    Insert,
    Inventory,
    ListedGrammar,
    Markedness,
    Max,
    NoCoda,
    OrderedRules,
    Parallel,
    Stratal,
    Syllabify,
    compare_typologies,
    harmonic_bounds,
    rank,
    read_tableaux,
    typology,
)
from wugsmith.stochastic.grammar.categorical.theory import full_name
from wugsmith.stochastic.grammar.engine.chain import Node

INVENTORY = Inventory("t d a i")
PATTERNS = ["C C", "C #", "[-son +voi] #", "V [-voi] V", "V V", "# V", "[-son +voi]", "V #"]
KINDS = ["listed", "hidden", "steps", "parallel", "stratal", "serial"]
CODAS = [Markedness("C #", name="NoCoda"), Max(), Dep()]


def tableaux(rows, names):
    return pd.DataFrame(rows, columns=["input", "output", "frequency", *names])


def random_grammar(kind, seed):
    rng = np.random.default_rng(seed)
    if kind in ("listed", "hidden", "steps"):
        words, names = ["a", "b", "c", "d"], ["A", "B", "C", "D"]
        if kind == "steps":
            marks = {word: rng.integers(3, size=3) for word in [*words, "e"]}
            pairs = [(a, b) for a in words for b in marks if a == b or rng.random() < 0.6]
            rows = [(a, b, 0, *marks[b], a != b) for a, b in pairs]
        else:
            rows = [(w, f"{w}{n}", 0, *rng.integers(3, size=4)) for w in words for n in range(5)]
        table = tableaux(rows, names).astype({"D": int})
        if kind == "hidden":
            heard = table["input"] + rng.choice(list("xyz"), len(table))
            table = table.assign(hidden=table["output"], output=heard)
        return ListedGrammar(read_tableaux(table), kind == "steps"), words
    changes = [(Delete(), Max()), (Insert("i"), Dep()), (Change("voi"), Ident("voi"))]
    chosen = [changes[n] for n in rng.choice(3, 1 if kind == "stratal" else 2, replace=False)]
    marked = [Markedness(str(own)) for own in rng.choice(PATTERNS, 2, replace=False)]
    gen = Gen(INVENTORY, *(operation for operation, _ in chosen))
    architecture = {"parallel": Parallel, "stratal": Stratal, "serial": HarmonicSerialism}[kind]
    grammar = architecture(gen, marked + [constraint for _, constraint in chosen])
    return grammar, ["atd", "ata", "ad", "aa"]


class BruteForce:
    """It lists all candidates at every step, and compares them as tuples."""

    def __init__(self, grammar):
        self.chain = grammar.chain
        self.candidates = cache(self._candidates)

    def _candidates(self, node):
        [tableau] = self.chain.tableaux([node])
        return tableau.outputs, self.chain.stages[node.ahead[0]].differences.table[tableau.rows]

    def rankings(self):
        by_stage = (permutations(range(len(own))) for own in self.chain.columns)
        return [np.concatenate(heights) + 1.0 for heights in product(*by_stage)]

    def ends(self, word, values, theory="ot"):
        waiting, seen = [Node(self.chain.start, self.chain.spelling.parse(word))], set()
        while waiting:
            if (node := waiting.pop()) not in seen and (seen.add(node) or node.ahead):
                outputs, violations = self.candidates(node)
                own = values[self.chain.columns[node.ahead[0]]]
                costs = violations[:, np.argsort(-own)] if theory == "ot" else violations @ own
                costs = costs.round(8).tolist()
                best = min(costs)
                winners = [out for out, cost in zip(outputs, costs, strict=True) if cost == best]
                waiting += [self.chain.after(node, output) for output in winners]
        return {node.form for node in seen if not node.ahead}

    def language(self, words, values, theory="ot"):
        ends = (self.ends(word, values, theory) for word in words)
        return tuple(tuple(sorted(full_name(self.chain, end) for end in own)) for own in ends)

    def heard(self, words, values, theory="ot"):
        pronounce = self.chain.spelling.pronounce
        return {(w, pronounce(end)) for w in words for end in self.ends(w, values, theory)}


def always_above(names, rankings):
    is_above = np.all([heights[:, None] > heights for heights in rankings], axis=0)
    pairs = {(names[a], names[b]) for a, b in np.argwhere(is_above)}
    return {(a, b) for a, b in pairs if a.rpartition(": ")[0] == b.rpartition(": ")[0]}


def refines(heights, solution):
    order = solution.weights.to_numpy()
    return all(
        heights[a] > heights[b]
        for own in solution.grammar.chain.columns
        for a, b in permutations(own, 2)
        if order[a] > order[b]
    )


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", KINDS)
def test_a_typology_is_that_of_all_rankings(kind, seed):
    grammar, words = random_grammar(kind, seed)
    brute, expected = BruteForce(grammar), {}
    for heights in brute.rankings():
        expected.setdefault(brute.language(words, heights), []).append(heights)
    found = grammar.typology(words)
    assert [tuple(language.outputs.values()) for language in found] == sorted(expected)
    for language in found:
        own = expected[tuple(language.outputs.values())]
        assert set(language.necessary()) == always_above(grammar.names, own)
        refinements = [tuple(h) for h in brute.rankings() if refines(h, language)]
        assert refinements and set(refinements) <= set(map(tuple, own))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", KINDS)
def test_a_ranking_is_found_just_if_there_is_one(kind, seed):
    grammar, words = random_grammar(kind, seed)
    brute, rng = BruteForce(grammar), np.random.default_rng(seed)
    rankings = brute.rankings()
    languages = [brute.heard(words, heights) for heights in rankings]
    for sources in (1, 2, 4):
        drawn = rng.integers(len(languages), size=sources)
        data = [
            min(pair for pair in languages[rng.choice(drawn)] if pair[0] == word) for word in words
        ]
        found = grammar.rank(data, bias=[grammar.names[-1]] if sources == 2 else False)
        right = [h for h, own in zip(rankings, languages, strict=True) if own == set(data)]
        right = right or [h for h, own in zip(rankings, languages, strict=True) if own >= set(data)]
        assert found.consistent == bool(right)
        if right:
            assert {tuple(h) for h in rankings if refines(h, found)} <= set(map(tuple, right))
            assert set(found.necessary()) == always_above(grammar.names, right)
            predicted = found.predict(words)
            assert set(zip(predicted["input"], predicted["form"], strict=True)) >= set(data)
        else:
            subsets = (set(own) for n in range(1, 5) for own in combinations(data, n))
            conflicts = [own for own in subsets if not any(own <= heard for heard in languages)]
            conflict = set(map(tuple, found.conflict.to_numpy()))
            assert conflict in conflicts and len(conflict) == len(conflicts[0])


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", KINDS)
def test_weighted_languages_are_those_of_random_weights(kind, seed):
    grammar, words = random_grammar(kind, seed)
    brute, rng = BruteForce(grammar), np.random.default_rng(seed)
    found = grammar.typology(words, theory="hg")
    languages = {tuple(language.outputs.values()) for language in found}
    for language in found:
        weights = language.weights.to_numpy()
        assert brute.language(words, weights, "hg") == tuple(language.outputs.values())
    drawn = np.exp(rng.normal(size=(100, len(grammar.names))))
    assert {brute.language(words, weights, "hg") for weights in drawn} <= languages
    data = brute.heard(words, drawn[0], "hg")
    analysis = grammar.rank(sorted(data), theory="hg")
    assert brute.heard(words, analysis.weights.to_numpy(), "hg") == data


@pytest.mark.parametrize("seed", range(2))
def test_a_weighted_typology_has_every_feasible_set_of_winners(seed):
    violations = np.random.default_rng(seed).permuted(np.tile(np.arange(4), (3, 3, 1)), axis=2)
    violations = violations.swapaxes(1, 2)  # (inputs, candidates, constraints)
    rows = [(f"i{i}", f"c{c}", 0, *violations[i, c]) for i in range(3) for c in range(4)]
    expected = []
    for winners in product(range(4), repeat=3):
        leads = [np.delete(v, w, 0) - v[w] for v, w in zip(violations, winners, strict=True)]
        if linprog(np.ones(3), -np.vstack(leads), -np.ones(9), bounds=(1, None)).success:
            expected.append([f"c{winner}" for winner in winners])
    found = typology(tableaux(rows, ["A", "B", "C"]), theory="hg")
    assert found.table.drop(columns="ranking").to_numpy().tolist() == expected


@pytest.mark.parametrize("seed", range(5))
def test_conditions_define_the_rankings_of_a_language(seed):
    grammar, words = random_grammar("listed", seed)
    brute = BruteForce(grammar)
    for language in grammar.typology():
        conditions = language.conditions()
        for heights in brute.rankings():
            at = dict(zip(grammar.names, heights, strict=True))
            is_met = all(max(map(at.get, above)) > at[below] for above, below in conditions)
            assert is_met == (brute.language(words, heights) == tuple(language.outputs.values()))


@pytest.mark.parametrize("seed", range(4))
def test_weights_are_found_just_for_a_weighted_language(seed):
    grammar, words = random_grammar("parallel", seed)
    languages = [
        {(word, form) for word, forms in language.outputs.items() for form in forms}
        for language in grammar.typology(words, theory="hg", overt=True)
    ]
    rng = np.random.default_rng(seed)
    for _ in range(3):
        sources = rng.choice(languages, len(words))
        data = [min(p for p in own if p[0] == w) for w, own in zip(words, sources, strict=True)]
        found = grammar.rank(data, theory="hg")
        assert found.consistent == any(set(data) <= own for own in languages)
        conflict = set(map(tuple, found.conflict.to_numpy()))
        assert found.consistent or not any(conflict <= own for own in languages)


def test_a_gang_effect_needs_weights():
    rows = [("bu", "bu", 1, 0, 1, 0), ("bu", "pu", 0, 1, 0, 0), ("dd", "dd", 1, 0, 0, 1)]
    rows += [("dd", "tt", 0, 1, 0, 0), ("budd", "budd", 0, 0, 1, 1), ("budd", "butt", 1, 1, 0, 0)]
    table = tableaux(rows, ["Ident", "OCP", "*DD"])
    assert len(rank(table).conflict) == 3
    assert rank(table, theory="hg").weights.tolist() == [3, 2, 2]
    with pytest.raises(InputError, match="No ranking makes these win together: /bu/ → bu"):
        rank(table).hasse()


def test_inputs_with_the_same_violations_keep_their_own_outputs():
    rows = [
        ("at", "at", 0, 1, 0),
        ("at", "a", 0, 0, 1),
        ("ik", "i", 0, 0, 1),
        ("ik", "ik", 0, 1, 0),
    ]
    rows += [("op", "op", 0, 1, 0), ("op", "o", 0, 0, 1)]
    assert typology(tableaux(rows, ["NoCoda", "Max"])).table.to_numpy().tolist() == [
        ["a", "i", "o", "NoCoda ≫ Max"],
        ["at", "ik", "op", "Max ≫ NoCoda"],
    ]


def test_a_bias_ranks_faithfulness_low():
    grammar = Parallel(Gen(INVENTORY, Delete(), Insert("i")), [*CODAS, Markedness("# V")])
    data = [("ta", "ta"), ("a", "a")]
    assert grammar.rank(data).strata == [["NoCoda", "Max", "Dep"], ["*# V"]]
    assert grammar.rank(data, bias=True).strata == [["NoCoda"], ["Max"], ["*# V"], ["Dep"]]
    with pytest.raises(InputError, match="Faith"):
        grammar.rank(data, bias=["Faith"])


def test_a_tie_is_reported():
    found = Parallel(Gen(INVENTORY, Delete()), [Markedness("C C"), Max()]).rank([("atda", "ata")])
    assert found.winners[["form", "observed"]].to_numpy().tolist() == [
        ["ata", True],
        ["ada", False],
    ]
    assert "atda → ada" in found.notes[0]


def test_a_ranking_predicts_saves_and_leaves_open_what_is_open(tmp_path):
    found = Parallel(Gen(INVENTORY, Delete(), Insert("i")), CODAS).rank([("ta", "ta")])
    found.save(tmp_path / "codas.wug")
    listed = ws.load(tmp_path / "codas.wug").candidates("tat")
    assert listed.set_index("form")["probability"].to_dict() == pytest.approx(
        {"ta": 1 / 3, "tat": 1 / 3, "tati": 1 / 3}
    )


def test_only_the_parallel_grammar_looks_ahead():
    gen = Gen(INVENTORY, Delete("C"))
    grammars = {"serial": HarmonicSerialism(gen, CODAS[:2]), "parallel": Parallel(gen, CODAS[:2])}
    table = compare_typologies(grammars, ["at", "atd"])
    assert table[["only", "/at/", "/atd/"]].to_numpy().tolist() == [
        ["serial", "a", "atd"],
        ["parallel", "a", "a"],
        ["", "at", "atd"],
    ]
    assert table["serial"].tolist() == ["NoCoda ≫ Max", "", "Max ≫ NoCoda"]


def test_harmonic_bounds():
    marks = {"a": (0, 3), "b": (3, 0), "c": (1, 1), "d": (1, 3)}
    table = tableaux([("x", form, 0, *own) for form, own in marks.items()], ["A", "B"])
    assert harmonic_bounds(table)[["bounded", "by"]].to_numpy().tolist() == [
        ["", ""],
        ["", ""],
        ["collectively", ""],
        ["simply", "a"],
    ]
    assert harmonic_bounds(table, theory="hg")["bounded"].tolist() == ["", "", "", "simply"]


def test_what_cannot_be_done_is_refused():
    gen = Gen(INVENTORY, Insert("i"))
    with pytest.raises(InputError, match=r"'at' does not converge"):
        HarmonicSerialism(gen, CODAS[:1]).typology(["at"])
    rows = [("a", "b", 0, 0), ("a", "a", 0, 1), ("b", "a", 0, 0), ("b", "b", 0, 1)]
    circle = ListedGrammar(read_tableaux(tableaux(rows, ["A"])), serial=True)
    with pytest.raises(InputError, match="does not converge under A"):
        circle.typology()
    with pytest.raises(InputError, match="do not converge"):
        circle.with_weights([1], "ot").log_probability("a", "b")
    assert not circle.rank([("a", "b")]).consistent
    grammar = Parallel(Gen(INVENTORY, Delete(), Insert("i")), CODAS)
    with pytest.raises(InputError, match="past the limit of 2 languages by input 1 of 1"):
        grammar.typology(["tat"], limit=2)
    with pytest.raises(InputError, match="past the limit of 1 steps"):
        grammar.rank([("tat", "ta")], steps=1)
    with pytest.raises(InputError, match="'dad' is not among the candidates of 'tat'"):
        grammar.rank([("tat", "dad")])
    with pytest.raises(InputError, match="rules have rates"):
        OrderedRules(INVENTORY, ["t -> d / V _ V"]).typology(["ata"])


@pytest.mark.parametrize("architecture", [Parallel, Stratal, HarmonicSerialism])
def test_syllables_and_functions(architecture):
    gen = Gen(INVENTORY, Syllabify(), Insert("i"), Delete("C"))
    for more in ([], [Custom(lambda candidate: candidate.output.count("d"), name="*d")]):
        found = architecture(gen, [NoCoda(), Max(), Dep(), *more]).rank([("dat", "dati")])
        assert found.predict(["tadt"])["form"].tolist() == ["tadti"]
        assert found.show_derivation("dat").sheets[0].rows[0][0].text == "☞"


def test_generated_stress_typologies():
    example = runpy.run_path(Path(__file__).parents[3] / "examples" / "stress_typology.py")
    assert len(Parallel(example["feet"], example["ngx"]).typology(example["words"])) == 12
    assert len(Parallel(example["grid"], example["gordon"]).typology(example["words"])) == 302


def test_published_typologies(real_data):
    folder = real_data.parent / "cases"
    assert len(typology(folder / "typology" / "ngx.txt")) == 12
    assert len(typology(folder / "typology" / "gordon.txt")) == 302
    grammar = ListedGrammar(read_tableaux(folder / "stress" / "parses.tsv"))
    languages = pd.read_csv(folder / "stress" / "languages.tsv", sep="\t")
    for number in (41, 79, 121):
        data = languages[languages["language"] == number][["input", "form"]]
        assert grammar.rank(data).winners["form"].tolist() == data["form"].tolist()
