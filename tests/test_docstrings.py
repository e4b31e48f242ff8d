"""`help()` is enough: every public call says what it takes and what it returns."""

import inspect
import re
from functools import cached_property
from types import ModuleType

import wugsmith as ws


def is_ours(thing):
    return (getattr(thing, "__module__", None) or "").startswith("wugsmith")


def public_calls(module):
    """What `__all__` names, here and in the modules that it names, with the methods of classes."""
    for name in getattr(module, "__all__", ()):
        thing = getattr(module, name)
        if isinstance(thing, ModuleType):
            yield from public_calls(thing)
        elif callable(thing) and is_ours(thing):
            yield thing
            if inspect.isclass(thing):
                yield from public_methods(thing)


def public_methods(cls):
    for name, method in inspect.getmembers(cls, inspect.isroutine):
        if is_ours(method) and not (name.startswith("_") or isinstance(method, cached_property)):
            yield method


def undocumented(call):
    """An override may leave its documentation to the method that it overrides, as `help` does."""
    text = inspect.getdoc(call) or ""
    if inspect.isclass(call):
        if not is_ours(call.__init__):  # An exception, a named tuple or a Pynini machine.
            return [] if text else ["everything"]
        text += "\n" + (inspect.getdoc(call.__init__) or "")
    signature = inspect.signature(call)
    missing = [
        name
        for name in signature.parameters
        if name not in ("self", "cls") and not re.search(rf"^ +\**{name}:", text, re.MULTILINE)
    ]
    has_result = not inspect.isclass(call) and signature.return_annotation not in (None, "None")
    if has_result and not re.search("^(Returns|Yields):", text, re.MULTILINE):
        missing.append("the result")
    return missing if text else ["everything"]


def test_public_calls_document_their_arguments_and_results():
    calls = {f"{call.__module__}:{call.__qualname__}": call for call in public_calls(ws)}
    assert {"wugsmith.model:Model.predict", "wugsmith.eval.comparison:compare"} <= set(calls)
    assert {name: own for name, call in calls.items() if (own := undocumented(call))} == {}


def test_a_forgotten_argument_is_found():
    def inflect(lemma, tags) -> str:
        """Inflect a word.

        Args:
            lemma: The word.
        """

    assert undocumented(inflect) == ["tags", "the result"]
