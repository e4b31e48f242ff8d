"""The features of a segment that is written with several letters, from those of the letters."""

from typing import NamedTuple

Values = dict[str, int]

_CLICKS, _RHOTICS = "ʘǀǁǃǂ", "rɾɽɹɻʀʙ"
_LARYNGEAL = ("voi", "sg", "cg")


class Part(NamedTuple):
    """One letter of a segment, and its features with its diacritics and without them."""

    letter: str
    values: Values
    plain: Values

    def has(self, **wanted: int) -> bool:
        return wanted.items() <= self.values.items()


def joined(parts: list[Part]) -> Values | None:
    """The features of one segment with these parts, or None if they make none, as `sh` does not."""
    first, last = parts[0], parts[-1]
    if len(parts) == 1:
        return first.values
    if all(part.letter in "˥˦˧˨˩" for part in parts):
        return shared([part.values for part in parts]) | {"other": 1}
    if all(part.has(cons=-1, son=1) and part.letter not in "hɦʔ" for part in parts):
        return _diphthong(parts)
    if (rest := joined(parts[1:])) is None:
        return None
    second = parts[1]
    if any(part.letter in _CLICKS for part in parts):
        return _click(parts)
    if first.has(nas=1, cons=1) and rest["cons"] == 1 and _is_homorganic(first, parts[1:]):
        return rest | {"nas": 1} if rest["son"] < 0 else rest | {"other": 1}
    is_double = first.values["lab"] != second.values["lab"] and first.values["cont"] == -1
    if is_double and second.has(cont=-1, cons=1, nas=first.values["nas"], son=first.values["son"]):
        place = {name: max(first.values[name], rest[name]) for name in ("lab", "cor", "hi", "back")}
        return rest | place | {"other": 1}  # Two closures at once, as in ŋm.
    if first.letter == "ʔ" and rest["syl"] < 0:
        return rest | {"cg": 1}
    if not first.has(son=-1, cont=-1):
        return None
    if second.has(son=-1, cont=1) and _is_homorganic(first, parts[1:]):
        released = {name: max(first.values[name], rest[name]) for name in ("long", "sg", "cg")}
        return rest | released | {"cont": -1, "delrel": 1, "voi": first.values["voi"]}
    if len(parts) == 2 and last.letter in _RHOTICS:
        return first.values | {"other": 1}
    if first.letter == second.letter:
        return rest | {"long": 1}
    return None


def shared(rows: list[Values]) -> Values:
    return {
        name: value if all(row[name] == value for row in rows) else 0
        for name, value in rows[0].items()
    }


def _diphthong(parts: list[Part]) -> Values | None:
    if not any(part.has(syl=1) for part in parts):
        return None
    rows = [part.values for part in parts]
    if len({part.letter for part in parts}) == 1:
        return shared(rows) | {"syl": 1, "long": 1}
    # A mark for the whole vowel is often written on only one of its letters.
    marked = {
        name: max(row[name] for row in rows) for name in ("nas", "long", "stress", "cg", "sg")
    }
    return shared(rows) | marked | {"syl": 1, "other": 1}


def _click(parts: list[Part]) -> Values | None:
    """The letters around a click give its voicing, nasality and release."""
    if any(part.has(syl=1) for part in parts):
        return None
    click = next(part for part in parts if part.letter in _CLICKS)
    manner = {name: max(part.values[name] for part in parts) for name in (*_LARYNGEAL, "nas")}
    is_plain = len(parts) == 2 and parts[0].letter in "kɡŋ"
    return click.values | manner | ({} if is_plain else {"other": 1})


def _is_homorganic(first: Part, rest: list[Part]) -> bool:
    """Whether a later letter shares the first one's articulator. So `ng` is left unknown."""
    return any(_articulator(first) == _articulator(part) for part in rest)


def _articulator(part: Part) -> str:
    if part.letter in "cɟɲçʝɕʑ" or part.plain["cor"] > 0:
        return "front of the tongue"
    return "lips" if part.plain["lab"] > 0 else "back of the tongue"
