"""What a cell of a paradigm may hold beside one form: nothing, a mark, or several forms.

>>> forms_in("dreamed/dreamt", "dream"), forms_in("d/ls", "d/l"), forms_in("?", "talk")
(['dreamed', 'dreamt'], ['d/ls'], [])
"""

import re

from wugsmith.data.files.roles import NOT_AVAILABLE
from wugsmith.errors import InputError, quote

DEFECTIVE = "#DEF#"  # Paralex's mark for a cell that has no form.
VARIANT_SEPARATOR = " ~ "

_HOLE = re.compile(r"[-?_–—*.…\s]*|#MISSING#", re.IGNORECASE)
# A tilde without spaces marks reduplication, as in `su~sulat`.
_SEPARATORS = {"~": r"\s~\s", "/": "/", ",": ",", ";": ";"}
_ANY_SEPARATOR = re.compile("|".join(_SEPARATORS.values()))
_SHORT = 1 / 3  # After a slash, a piece this short beside the first is only an ending: `amigo/a`.


def is_defective(text: str) -> bool:
    return text.upper() == DEFECTIVE


def is_hole(text: str, lemma: str) -> bool:
    """Whether the form is not known. `NA` is a word where the lemma is in capitals, or is it."""
    if text in NOT_AVAILABLE:
        return not lemma.isupper() and lemma.casefold() != text.casefold()
    return not text or (text != lemma and bool(_HOLE.fullmatch(text)))


def forms_in(text: str, lemma: str) -> list[str]:
    """The forms in a cell. A separator that the lemma has too is part of the spelling."""
    if is_hole(text, lemma) or is_defective(text):
        return []
    if not _ANY_SEPARATOR.search(text):
        return [text]
    pieces = [text]
    for mark, pattern in _SEPARATORS.items():
        if mark not in lemma:
            pieces = [part.strip() for piece in pieces for part in re.split(pattern, piece)]
    if not all(pieces):  # As in `/kats/`, the marks do not stand between forms.
        return [text]
    for ending in pieces[1:]:
        is_short = f"/{ending}" in text and len(ending) <= _SHORT * len(pieces[0])
        if is_short or (ending.startswith("-") and not pieces[0].startswith("-")):
            raise InputError(
                f"{quote(text)} seems to abbreviate a second form; "
                f"write each in full, with {VARIANT_SEPARATOR!r} between them"
            )
    forms = [form for form in pieces if not is_hole(form, lemma) and not is_defective(form)]
    return list(dict.fromkeys(forms))
