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
    Fit,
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

# The responses record none of these, so they apply without exception, ahead of every grammar.
CATEGORICAL = [
    "{p,t,k,c} -> [+sg] / h _",
    "s -> s* / h _",
    "{s,s*} -> t / _ + h",
    "{p,t,k,c} -> [+sg] / _ + h",
    "h -> ∅ / C _",
    "h -> ∅ / _ {Obs,V}",
    "{kʰ,k*} -> k / _ C",
    "{pʰ,p*} -> p / _ C",
    "{tʰ,t*,s,s*,c,cʰ,c*,h} -> t / _ C",
    "t -> ∅ / {p,k,n} _ + C",
    "s -> s* / Obs _ + V",
]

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
    *(
        Max(segments, name=f"Max({segments[0]})")
        for segments in ["l", "k kʰ", "p pʰ", "t tʰ s h", "m"]
    ),
    Max("C", "l _ + V", name="Max-onset"),
    Markedness("Obs + Son", name="*Obs-Son"),
    Markedness("l N + C", name="*lN-coda"),
    Markedness("l {n,ŋ} + C", name="*lŋ,ln-coda"),
    Ident("nas"),
    Ident("nas", context="/l/ _", name="Ident(nas)-cluster"),
    Markedness("l + n", name="*l-n"),
    Markedness("[-syl -lat] + l", name="*C-l"),
    Ident("lat"),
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
        Rule("l -> ∅ / _ C + V", name="delete l before vowel"),
    ],
    "N": [
        Rule("Obs -> [+nas] / V _ + Son", name="nasalise after vowel"),
        Rule("p -> m / l _ + Son", name="nasalise p after l"),
        Rule("{t,k} -> [+nas] / l _ + Son", name="nasalise t or k after l"),
    ],
    "L": [Rule("n -> l / l + _", name="lateralise")],
}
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
# The best rule grammar and the best constraint grammar. Cross-validation over the training
# speakers cannot tell them apart, and prefers their average to either: see benchmarks/korean.py.
AVERAGED = ("rules-TSNL", "stratal")
DEFAULT = "average"


@cache
def grammar(name: str) -> Grammar:
    """One of GRAMMARS or any other rule order, unfitted. Its inputs are in IPA, as `nʌlp+ta`."""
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
            return OrderedRules(
                KOREAN, {o: [rule for step in o for rule in RULES[step]] for o in orders}
            )


@cache
def categorical() -> Fit:
    rules = [Rule(notation, obligatory=True) for notation in CATEGORICAL]
    return OrderedRules(KOREAN, rules).with_weights([])


# Prior means; any other is 0. Tensification and nasalisation apply at log odds of 2, /lm/ keeps
# its /m/, and clusters stay whole before vowels, as in the standard language. Other clusters may
# lose either consonant or none. This matters where the data are silent: the experiment has no
# stem in /lm/ or /l/, and the corpora have no single obstruent before a nasal.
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
    "Max-onset": 2,
    "*Obs-Son": 3,
    "Ident(nas)": 1,
    "*C-l": 5,
    "tensify after obstruent": 2,
    "tensify after nasal": 2,
    "nasalise after vowel": 2,
    "delete m before obstruent": -3,
    "delete m before sonorant": -3,
    "delete l before m + obstruent": 1,
    "delete l before vowel": -3,
}


def prior_means(names: list[str]) -> dict[str, float]:
    means = {name: float(_STANDARD.get(name.split(": ")[-1], 0)) for name in names}
    if "*/Obs/-Lax" in means:
        means["*/Obs/-Lax"], means["*Obs-Lax"] = means["*Obs-Lax"], 0.0
    return means


def processes(names: list[str]) -> dict[str, list[str]]:
    """The weights that set the rate of each process, and so differ between speakers."""

    def among(*beginnings: str, but: str = "$") -> list[str]:
        return [n for n in names if n.split(": ")[-1].startswith(beginnings) and but not in n]

    # A speaker's tensification is one habit, so where both constraints exist only one carries it.
    tensification = among("*/Obs/-Lax") or among("*Obs-Lax")
    return {
        "tensification": tensification + among("*Nas-Lax", "tensify"),
        "nasalisation": among("Ident(nas)", "nasalise", but="cluster"),
        "l-deletion": among("Max(l)", "delete l", but="vowel"),
        "C-deletion": among(*(f"{verb}{c}" for verb in ("Max(", "delete ") for c in "kptm")),
    }
