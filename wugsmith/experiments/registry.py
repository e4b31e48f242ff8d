"""Every class of saved model, and `load`."""

from dataclasses import replace
from pkgutil import resolve_name
from typing import Any

from wugsmith.data.files.archive import DAMAGE, Archive, damaged
from wugsmith.data.files.table import StrPath
from wugsmith.errors import InputError, choose, quote
from wugsmith.threads import thread_count

# Names in model files never change. Each class has a `from_archive`, and loads only when used.
MODELS = {
    "inflect/affix": "wugsmith.stochastic.inflection:AffixTransducer",
    "inflect/edit": "wugsmith.stochastic.inflection:EditTransducer",
    "inflect/reinflect": "wugsmith.stochastic.inflection:Reinflector",
    "inflect/gru": "wugsmith.neural:GruInflector",
    "inflect/transformer": "wugsmith.neural:TransformerInflector",
    "inflect/ensemble": "wugsmith.experiments.ensembles:InflectionEnsemble",
    "inflect/reinflect-ensemble": "wugsmith.experiments.ensembles:ReinflectionEnsemble",
    "proto/correspondences": "wugsmith.stochastic.proto:SoundCorrespondences",
    "proto/reflexes": "wugsmith.stochastic.proto:ReflexPredictor",
    "proto/gru": "wugsmith.neural:GruReconstructor",
    "proto/transformer": "wugsmith.neural:TransformerReconstructor",
    "proto/ensemble": "wugsmith.experiments.ensembles:ProtoEnsemble",
    "gapping/resolver": "wugsmith.neural:GappingResolver",
    "grammar/fit": "wugsmith.stochastic.grammar:Fit",
    "korean/model": "wugsmith.stochastic.korean:KoreanModel",
    "child/retrieval": "wugsmith.stochastic.child:NoisyRetrieval",
}


def load(path: StrPath, task: str | None = None) -> Any:
    """Open a saved model. With `task`, refuse a model that was made for another one."""
    archive = Archive.read(path)
    if archive.kind not in MODELS:
        raise InputError(f"{path}: this release has no model of class {quote(archive.kind)}")
    made_for = archive.kind.partition("/")[0]
    if task not in (None, made_for):
        raise InputError(f"{path}: this model is for `wugsmith {made_for}`, not `wugsmith {task}`")
    thread_count()  # A bad setting must not pass for damage, should building the model read it.
    try:
        return _build(archive)
    except ImportError:  # A member of an ensemble needs an extra, and the error says which.
        raise
    except DAMAGE:
        raise damaged(path) from None


def _build(archive: Archive) -> Any:
    return resolve_name(MODELS[archive.kind]).from_archive(replace(archive, builder=_build))


def inflector(name: str) -> Any:
    """The class that `inflect fit --model` names."""
    return _named("inflect", name, ("edit", "affix", "gru", "transformer"))


def reconstructor(name: str) -> Any:
    """The class that `proto fit --model` names."""
    return _named("proto", name, ("correspondences", "gru", "transformer"))


def _named(task: str, name: str, names: tuple[str, ...]) -> Any:
    return resolve_name(choose({own: MODELS[f"{task}/{own}"] for own in names}, name, "model"))
