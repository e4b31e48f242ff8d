"""Rules as a phonologist writes them: `ɪ → ʌ / [+cons] l __ ŋ #`."""

from wugsmith.stochastic.inflection.wug.changes import END, Edit, StructuralChange
from wugsmith.stochastic.inflection.wug.inventory import BOUNDARY, Inventory
from wugsmith.stochastic.inflection.wug.rules import Rule, Side

_NOTHING = "∅"


def write_change(change: StructuralChange, edge: str, inventory: Inventory) -> str:
    """The edits from left to right, as in `i → ɛ, ∅ → t`."""
    edits = [edit for edit in change if edit.old != edit.new] or [Edit(0, "", "")]
    step = -1 if edge == END else 1

    def spelt(coded: str) -> str:
        return " ".join(map(inventory.segment, coded[::step])) or _NOTHING

    return ", ".join(f"{spelt(edit.old)} → {spelt(edit.new)}" for edit in edits[::step])


def write_context(change: StructuralChange, rule: Rule, edge: str, inventory: Inventory) -> str:
    """With a gap `__` for each edit."""
    outwards = [*_side(rule.inner, inventory)[::-1], *_kept(change[-1], inventory), "__"]
    for number in reversed(range(1, len(change))):
        side = rule.outer if number == len(change) - 1 else Side()
        outwards += _stretch(change[number], side, inventory)
        edit = change[number - 1]
        outwards += ["__"] if edit.old != edit.new else _kept(edit, inventory)
    return " ".join([*outwards, BOUNDARY][:: 1 if edge == END else -1])


def _kept(edit: Edit, inventory: Inventory) -> list[str]:
    """An ending that a form keeps, as German strong verbs keep *-en*, reads best as context."""
    return list(map(inventory.segment, edit.old[::-1])) if edit.old == edit.new else []


def _side(side: Side, inventory: Inventory) -> list[str]:
    features = [f"[{' '.join(side.natural_class)}]"] if side.natural_class else []
    return [*map(inventory.segment, side.segments), *features]


def _stretch(edit: Edit, side: Side, inventory: Inventory) -> list[str]:
    """What is copied next to an edit: the rule's context, and any segments that it leaves open."""
    if side.segments.endswith(BOUNDARY):
        return _side(side, inventory)[:-1]
    if edit.vowels_before:
        return [*_side(side, inventory), f"…({edit.vowels_before}V)"]
    return [*_side(side, inventory), "C₀" if side != Side() else "C₁"]
