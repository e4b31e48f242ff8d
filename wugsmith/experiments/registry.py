"""Every class of saved model, and `load`."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any

from wugsmith.data.files.archive import DAMAGE, Archive, MissingFunctionError, damaged
from wugsmith.data.files.table import StrPath
from wugsmith.errors import InputError, choose, quote
from wugsmith.threads import thread_count

# Each `kind`, and its class, which is imported only when used. A kind starts with the command that
# takes its models. It stands in model files, and so never changes.
MODELS = {
    "inflect/affix": "wugsmith.stochastic.inflection:AffixTransducer",
    "inflect/edit": "wugsmith.stochastic.inflection:EditTransducer",
    "inflect/wug": "wugsmith.stochastic.inflection:WugModel",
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
    "any/ensemble": "wugsmith.experiments.ensembles:Ensemble",
    "analogy/solver": "wugsmith.stochastic.analogy:AnalogySolver",
    "gapping/resolver": "wugsmith.neural:GappingResolver",
    "grammar/fit": "wugsmith.stochastic.grammar:Fit",
    "grammar/learnt": "wugsmith.stochastic.grammar:LearntFit",
    "phonotactics/maxent": "wugsmith.stochastic.phonotactics:Phonotactics",
    "phonotactics/ngram": "wugsmith.stochastic.phonotactics:NgramPhonotactics",
    "korean/model": "wugsmith.stochastic.korean:KoreanModel",
    "child/retrieval": "wugsmith.stochastic.child:NoisyRetrieval",
}


# These are made from other models, or by a command of their own, so `--model` cannot name them.
_NOT_BY_NAME = ("ensemble", "reinflect", "reinflect-ensemble", "reflexes")


def load(
    path: StrPath, *tasks: str, functions: Mapping[str, Callable[..., float]] | None = None
) -> Any:
    """Open a saved model.

    Args:
        path: A file that a model's `save`, or a command, wrote.
        *tasks: Commands, such as `"inflect"`. A model that is for none of them is refused.
        functions: For a grammar with `Custom` constraints, their functions by name.

    Returns:
        The model, of the class that was saved.

    Raises:
        InputError: The file is not a model, is damaged, is from a later release, or is for
            another task; or it needs a function that is not given.
        OSError: The file cannot be read.
    """
    archive = Archive.read(path)
    if archive.kind not in MODELS:
        raise InputError(f"{path}: this release has no model of class {quote(archive.kind)}")
    made_for = archive.kind.partition("/")[0]
    if tasks and made_for not in tasks:
        use = "use in Python" if made_for == "any" else f"`wugsmith {made_for}`"
        raise InputError(f"{path}: this model is for {use}, not `wugsmith {tasks[0]}`")
    thread_count()  # A bad setting must not pass for damage, should building the model read it.
    try:
        return _build(replace(archive, functions=dict(functions or {})))
    except MissingFunctionError as error:
        raise InputError(
            f"{path}: a model file holds no code, so give the function of its constraint again: "
            f"ws.load(path, functions={{{error.args[0]!r}: ...}})"
        ) from None
    except ImportError:  # A member of an ensemble needs an extra, and the error says which.
        raise
    except DAMAGE:
        raise damaged(path) from None


def _build(archive: Archive) -> Any:
    return resolve_name(MODELS[archive.kind]).from_archive(replace(archive, builder=_build))


def inflector(name: str) -> Any:
    """The class that `inflect fit --model` names."""
    return _named("inflect", name)


def reconstructor(name: str) -> Any:
    """The class that `proto fit --model` names."""
    return _named("proto", name)


def _named(task: str, name: str) -> Any:
    own = {kind.partition("/")[2]: MODELS[kind] for kind in MODELS if kind.startswith(f"{task}/")}
    return resolve_name(choose({n: own[n] for n in own if n not in _NOT_BY_NAME}, name, "model"))
