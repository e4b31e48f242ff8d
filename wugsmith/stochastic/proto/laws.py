"""Sound laws, read off the alignments: what each segment becomes, and where.

A segment's reflex may depend on its left neighbour, on its right one or, as a tone's does, on the
word's first segment. The side that explains most exceptions is chosen, and the contexts on it are
grouped by their commonest reflex.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

from wugsmith.data.cognates.sets import Word

EDGE = ""
LEFT, RIGHT, FIRST = range(3)
_NOTATION = {LEFT: "{} _", RIGHT: "_ {}", FIRST: "# {} … _"}
_LEAST_GAIN = 2  # The exceptions that a conditioned law must explain.


class Case(NamedTuple):
    contexts: frozenset[str]
    reflexes: Counter[Word]


class Law(NamedTuple):
    side: int | None
    cases: list[Case]  # The last holds elsewhere.

    def case(self, context: str) -> int:
        last = len(self.cases) - 1
        return next((i for i, case in enumerate(self.cases) if context in case.contexts), last)


Laws = dict[str, Law]  # One daughter's, by the ancestor's segment.
_Observations = Counter[tuple[tuple[str, str, str], Word]]  # The three contexts, and the reflex.


def find_laws(alignments: Iterable[tuple[str, Word, list[Word]]]) -> dict[str, Laws]:
    seen: dict[str, dict[str, _Observations]] = defaultdict(lambda: defaultdict(Counter))
    for language, protoform, chunks in alignments:
        padded = EDGE, *protoform, EDGE
        for i, (segment, chunk) in enumerate(zip(protoform, chunks, strict=True)):
            seen[language][segment][
                (padded[i], padded[i + 2], protoform[0] if i else EDGE), chunk
            ] += 1
    return {name: {s: _law(own[s]) for s in sorted(own)} for name, own in seen.items()}


def _law(observations: _Observations) -> Law:
    overall: Counter[Word] = Counter()
    by_side: list[dict[str, Counter[Word]]] = [defaultdict(Counter) for _ in _NOTATION]
    for (contexts, chunk), times in observations.items():
        overall[chunk] += times
        for by_context, context in zip(by_side, contexts, strict=True):
            by_context[context][chunk] += times
    usual = overall.most_common(1)[0][0]

    def gain(reflexes: Counter[Word]) -> int:
        """One exception is free, since any context seen once would explain it."""
        return max(0, max(reflexes.values()) - reflexes[usual] - 1)

    always_last = set(by_side[RIGHT]) == {EDGE}
    gains = {
        side: sum(map(gain, by_side[side].values()))
        for side in (LEFT, FIRST if always_last else RIGHT)
    }
    side = max(gains, key=gains.__getitem__)
    if gains[side] < _LEAST_GAIN:
        return Law(None, [Case(frozenset(), overall)])
    groups: dict[Word, list[str]] = defaultdict(list)
    for context, reflexes in by_side[side].items():
        if gain(reflexes):
            groups[reflexes.most_common(1)[0][0]].append(context)
    cases = [
        Case(frozenset(contexts), sum((by_side[side][c] for c in contexts), Counter()))
        for contexts in groups.values()
    ]
    cases.sort(key=lambda case: -case.reflexes.total())
    elsewhere = overall - sum((case.reflexes for case in cases), Counter())
    return Law(side, [*cases, Case(frozenset(), elsewhere)])


def law_table(laws: dict[str, Laws]) -> pd.DataFrame:
    rows = [
        (language, segment, _environment(law, case), " ".join(reflex) or "∅", times, times / total)
        for language, own in laws.items()
        for segment, law in own.items()
        for case in law.cases
        for total in [case.reflexes.total()]
        for reflex, times in case.reflexes.most_common()
    ]
    columns = ["language", "ancestor", "environment", "reflex", "count", "probability"]
    return pd.DataFrame(rows, columns=columns)


def _environment(law: Law, case: Case) -> str:
    if law.side is None or not case.contexts:
        return "anywhere" if law.side is None else "elsewhere"
    names = sorted(context or "#" for context in case.contexts)
    return _NOTATION[law.side].format(names[0] if len(names) == 1 else f"{{{','.join(names)}}}")
