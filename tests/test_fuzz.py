"""Whatever a parser is given, it reads it or says why not. Spans are fuzzed beside their reader."""

import random
import warnings

import pytest

import wugsmith as ws
from wugsmith.stochastic.grammar import Change, Delete, Gen, Inventory, Markedness, Rule, TwoLevel

INVENTORY = Inventory("p t d n a i")
PATTERN = [
    *"ptdaCV#+()[]{},/>∅0 \\*_",
    " ",
    " ",
    " ",
    "[+voi]",
    "[-son +nas]",
    "{p,t}",
    "(C)",
    "/t/",
    "t>d",
]


def accepted(parse, pieces, count, longest=6):
    """The texts that were read, with what they gave."""
    rng, found = random.Random(0), {}
    for _ in range(count):
        text = "".join(rng.choices(pieces, k=rng.randint(0, longest)))
        try:
            found[text] = parse(text)
        except ws.InputError as error:
            assert str(error)
    assert len(found) > 10
    return found


def test_tags():
    pieces = [*'NV1;;,,|(()){}= ."', "PL", "pos="]
    for text, bundle in accepted(ws.data.parse_tags, pieces, 5000, 10).items():
        assert bundle.features, text
        assert ws.data.parse_tags(f" {text} ") == bundle


@pytest.mark.parametrize("kind", [Markedness, TwoLevel])
def test_constraints(kind):
    gen = Gen(INVENTORY, Change("voi"), Delete("C"))

    def total(text):
        constraint = kind(text, name="X")
        fit = ws.Parallel(gen, [constraint]).with_weights({"X": 1})
        return fit.candidates("tad", k=100).probability.sum()

    totals = list(accepted(total, PATTERN, 500, 3).values())
    assert totals == pytest.approx([1] * len(totals))


def test_rules():
    rng = random.Random(1)

    def part():
        return "".join(
            rng.choices(PATTERN + ["t", "d", "a", "∅"] * 6, k=rng.choice([0, 1, 1, 1, 2]))
        )

    def total(text):
        fit = ws.OrderedRules(INVENTORY, [Rule(text)]).with_weights({})
        return fit.candidates("tad", k=1000).probability.sum()

    rules = [f"{part()} -> {part()} / {part()} _ {part()}" for _ in range(1500)]
    totals = list(accepted(total, rules + PATTERN, 1500, 1).values())
    assert totals == pytest.approx([1] * len(totals))


def test_tableaux(write):
    clean = [
        "",
        "\t",
        "\t",
        "\t",
        "A",
        "\t",
        "B",
        "\n",
        "x",
        "\t",
        "p",
        "\t",
        "3",
        "\t",
        "1",
        "\t",
        "\n",
    ]
    clean += ["\t", "q", "\t", "1", "\t", "\t", "1", "\n"]
    noise = ["", "\t", "\n", "\r", "-1", "1e999", "nan", "0", "2,5", "A", "x", '"', "*", "input"]
    rng, texts = random.Random(0), []
    for _ in range(400):
        cells = list(clean)
        for place in rng.sample(range(len(cells)), rng.randint(1, 3)):
            cells[place] = rng.choice(noise)
        texts.append("".join(cells))
    with warnings.catch_warnings(action="ignore"):
        fits = accepted(lambda text: ws.grammar.fit_tableaux(write(text), sigma=5), texts, 600, 1)
    assert all(fit.llf <= 1e-9 and fit.params.notna().all() for fit in fits.values())
