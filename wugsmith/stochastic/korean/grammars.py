"""The grammars that are compared.

In [nʌl.t*a] from /nʌlp-ta/, the obstruent that caused tensification is gone. Each architecture
has its own way of deriving that, or has none.
"""

from functools import cache
from itertools import permutations

from wugsmith.data.korean.notation import SEGMENTS
from wugsmith.errors import InputError, quote
from wugsmith.stochastic.grammar import (
    Delete,
    Gen,
    Grammar,
    HarmonicSerialism,
    Ident,
    Inventory,
    Markedness,
    Max,
    OrderedRules,
    Parallel,
    Rule,
    Stratal,
    TwoLevel,
)

KOREAN = Inventory(
    SEGMENTS,
    features={"-son": "h"},
    classes={"Obs": "[-son]", "Lax": "p t k c s", "N": "[+nas]", "Son": "m n ŋ l"},
)

TENSIFY = [Rule("Lax -> [+cg] / C + _")]
OTHER_OPERATIONS = [
    Delete("l", "_ [-syl -lat] +"),
    Delete("C", "l _ +"),
    Rule("Obs -> [+nas] / _ + Son"),
    Rule("n -> l / l (C) + _"),
]
TENSENESS = [
    Markedness("Obs + Lax", name="*Obs-Lax"),
    Markedness("N + Lax", name="*Nas-Lax"),
    Markedness("C C + Lax", name="*CC-Lax"),
    Ident("cg", name="Ident(tense)"),
]
OTHER_CONSTRAINTS = [
    Markedness("C C + C", name="*Complex"),
    Markedness("C C + Son", name="*Complex-Son"),
    Markedness("l k + {k,k*}", name="*lk-k"),
    Markedness("V +", name="Final-C"),
    Max("l", "_ (C) + C", name="Max(l)"),
    *(Max(segments, name=f"Max({segments[0]})") for segments in ["k kʰ", "p pʰ", "t tʰ s h", "m"]),
    # Before a vowel both consonants have a place, and speakers do not differ in keeping them.
    Max("l", "_ C + V", name="Max-coda"),
    Max("C", "l _ + V", name="Max-onset"),
    Markedness("l tʰ + V", name="*lt-V"),
    Markedness("Obs + Son", name="*Obs-Son"),
    Markedness("l N + C", name="*lN-coda"),
    Markedness("l {n,ŋ} + C", name="*lŋ,ln-coda"),
    Ident("nas"),
    Ident("nas", context="/l/ _", name="Ident(nas)-cluster"),
    Markedness("l + n", name="*l-n"),
    Markedness("[-syl -lat] + l", name="*C-l"),
    Ident("lat"),
    Ident("lat", context="/l/ /C/ + _", name="Ident(lat)-cluster"),
]
OPACITY = [TwoLevel("/Obs/ + Lax", name="*/Obs/-Lax"), TwoLevel("/C/ /C/ + Lax", name="*/CC/-Lax")]

_CONTEXTS = {"Obs": "obstruent", "Son": "sonorant"}
RULES = {
    "T": [
        Rule("Lax -> [+cg] / Obs + _", name="tensify after obstruent"),
        Rule("Lax -> [+cg] / N + _", name="tensify after nasal"),
    ],
    "S": [
        Rule("k -> ∅ / l _ + {k,k*}", name="dissimilate lk before k"),
        *(
            Rule(f"{c} -> ∅ / l _ + {of}", name=f"delete {c} before {name}")
            for of, name in _CONTEXTS.items()
            for c in "kptm"
        ),
        *(
            Rule(f"l -> ∅ / _ {c} + {of}", name=f"delete l before {c} + {name}")
            for of, name in _CONTEXTS.items()
            for c in ["k", "{p,t}", "m"]
        ),
        Rule("l -> ∅ / _ {n,ŋ} + C", name="delete l before n or ŋ"),
        Rule("l -> ∅ / _ {k,p,pʰ,m} + V", name="delete l before vowel"),
        Rule("l -> ∅ / _ tʰ + V", name="delete l before t + vowel"),
    ],
    "N": [
        Rule("Obs -> [+nas] / V _ + Son", name="nasalise after vowel"),
        Rule("p -> m / l _ + Son", name="nasalise p after l"),
        Rule("{t,k} -> [+nas] / l _ + Son", name="nasalise t or k after l"),
    ],
    "L": [Rule("n -> l / l + _", name="lateralise")],
}
# It comes first in every order, before simplification can make an /l/ single.
_AFTER_SINGLE_L = Rule("n -> l / V l + _", name="lateralise after single l")
# Tensification, Nasalisation and Lateralisation interact with Simplification and not with each
# other, so these eight stand for all 24 orders.
ORDERS = ["TSNL", "TNSL", "TLSN", "TNLS", "STNL", "NSTL", "LSTN", "NLST"]

GRAMMARS = (
    "parallel",
    "opaque-parallel",
    "stratal",
    "serial",
    *(f"rules-{order}" for order in ORDERS),
    "rules-mixture",
)
# Chosen by cross-validation over speakers: see benchmarks/korean.py.
DEFAULT = "stratal"
# The two grammars of `average`.
AVERAGED = ("rules-TSNL", "stratal")


@cache
def grammar(name: str) -> Grammar:
    """Build a grammar of the juncture, without weights.

    Args:
        name: One of `GRAMMARS`, or any other order of the rules, such as `rules-LNTS`.

    Returns:
        The grammar. Its inputs are in IPA, as in `nʌlp+ta`.

    Raises:
        InputError: If there is no such grammar.
    """
    if name not in (*GRAMMARS, *(f"rules-{''.join(order)}" for order in permutations(RULES))):
        raise InputError(
            f"{quote(name)} is not a grammar; choose from {', '.join(GRAMMARS)}, "
            "or, to fit a model, average"
        )
    gen, constraints = Gen(KOREAN, *TENSIFY, *OTHER_OPERATIONS), [*TENSENESS, *OTHER_CONSTRAINTS]
    match name.split("-"):
        case ["parallel"]:
            return Parallel(gen, constraints)
        case ["opaque", "parallel"]:
            return Parallel(gen, [*OPACITY, *constraints])
        case ["serial"]:
            return HarmonicSerialism(gen, constraints)
        case ["stratal"]:
            return Stratal(
                {"word": Gen(KOREAN, *TENSIFY), "phrase": Gen(KOREAN, *OTHER_OPERATIONS)},
                {"word": TENSENESS, "phrase": OTHER_CONSTRAINTS},
            )
        case _:
            orders = ORDERS if name == "rules-mixture" else [name.removeprefix("rules-")]
            return OrderedRules(KOREAN, {order: _in_order(order) for order in orders})


def _in_order(order: str) -> list[Rule]:
    return [_AFTER_SINGLE_L, *(rule for step in order for rule in RULES[step])]


# Prior means; any other is 0. Tensification and nasalisation apply at log odds of 2, /lm/ keeps
# its /m/, a single /l/ lateralises, and clusters stay whole before vowels, as in the standard
# language. Other clusters may lose either consonant or none. This matters where the data are
# silent: the experiment has no stem in /lm/ or /l/, and the corpora have no single obstruent
# before a nasal.
_STANDARD = {
    "Ident(tense)": 3,
    "*Obs-Lax": 5,
    "*Nas-Lax": 5,
    "*Complex": 5,
    "Final-C": 3,
    "Max(l)": 5,
    "Max(k)": 5,
    "Max(p)": 5,
    "Max(t)": 5,
    "Max(m)": 8,
    "Max-coda": 4,
    "Max-onset": 2,
    "*Obs-Son": 3,
    "Ident(nas)": 1,
    "*l-n": 4,
    "*C-l": 5,
    "Ident(lat)-cluster": 6,
    "lateralise after single l": 3,
    "tensify after obstruent": 2,
    "tensify after nasal": 2,
    "nasalise after vowel": 2,
    "delete m before obstruent": -3,
    "delete m before sonorant": -3,
    "delete l before m + obstruent": 1,
    "delete l before vowel": -3,
    "delete l before t + vowel": -3,
}


def prior_means(names: list[str]) -> dict[str, float]:
    """The mean of the prior on each weight."""
    means = {name: float(_STANDARD.get(name.split(": ")[-1], 0)) for name in names}
    if "*/Obs/-Lax" in means:
        means["*/Obs/-Lax"], means["*Obs-Lax"] = means["*Obs-Lax"], 0.0
    return means


def processes(names: list[str]) -> dict[str, list[str]]:
    """The weights that set the rate of each process, and so differ between speakers."""
    # A speaker's tensification is one habit, so where both constraints exist only one carries it.
    tensification = _among(names, "*/Obs/-Lax") or _among(names, "*Obs-Lax")
    obstruents = (f"{verb}{c}" for verb in ("Max(", "delete ") for c in "kptm")
    return {
        "tensification": tensification + _among(names, "*Nas-Lax", "tensify"),
        "nasalisation": _among(names, "Ident(nas)", "nasalise", but="cluster"),
        "l-deletion": _among(names, "Max(l)", "delete l", but="vowel"),
        "C-deletion": _among(names, *obstruents),
    }


def casualness(names: list[str]) -> list[str]:
    """The weights that rise together in a speaker who applies every process more often.

    They are those of markedness. An effect on Ident(tense) could push it below 0, and so let a
    parallel grammar tensify for no reason at all.
    """
    rates = processes(names)
    if markedness := _among(names, "*Complex", "*Obs-Son", but="*Complex-Son"):
        return rates["tensification"] + markedness
    return [rule for rules in rates.values() for rule in rules]


def _among(names: list[str], *beginnings: str, but: str = "$") -> list[str]:
    return [n for n in names if n.split(": ")[-1].startswith(beginnings) and but not in n]
