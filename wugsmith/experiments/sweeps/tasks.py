"""What a sweep can run. A task reads its files, fits one model, and scores it.

A task's keyword-only arguments are its own settings. Any others go to the model's class.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

import pandas as pd
from msgspec import Meta

import wugsmith as ws
from wugsmith import limits
from wugsmith.data.analogies.files import SHARES
from wugsmith.errors import InputError, choose
from wugsmith.eval.scores import Scores
from wugsmith.eval.signature import signature
from wugsmith.experiments import registry

Data = Mapping[str, Any]  # What was read from each file, by its role.
Count = Annotated[int, Meta(ge=1)]
Candidates = Annotated[int, Meta(ge=1, le=limits.CANDIDATES)]
Measure = Literal["generation", "retrieval", "detection"]


@dataclass(frozen=True)
class Outcome:
    """`items` has `group` and `value` for paired tests; `errors`, `input expected predicted`."""

    summary: Mapping[str, Any]
    items: pd.DataFrame = field(default_factory=pd.DataFrame)
    errors: pd.DataFrame = field(default_factory=pd.DataFrame)


@dataclass(frozen=True)
class Recipe:
    """How a sweep gets from a task's files to its scores, which are those of `eval/tasks`."""

    run: Callable[..., Outcome]  # Takes the data, a function that makes the model, and the seed.
    make: Callable[..., Any]  # Takes the model's name, the seed, and its settings.
    metric: str  # The one that a report leads with.
    readers: dict[str, str]  # For each role that a file may have.
    required: tuple[str, ...] = ("train", "test")


def _outcome(scores: Scores, between: str = "  ") -> Outcome:
    """A report tests two systems by their accuracy on each item, where that is the main metric."""
    *asked, expected = scores.columns
    wrong = scores.errors()
    inputs = [between.join(map(str, row)) for row in wrong[asked].to_numpy().tolist()]
    errors = pd.DataFrame(
        {"input": inputs, "expected": wrong[expected].array, "predicted": wrong.predicted.array}
    )
    items = pd.DataFrame()
    if scores.headlines[0] == "accuracy":
        values = scores.items.accuracy.to_numpy(float)
        items = pd.DataFrame({"group": pd.factorize(scores.groups)[0], "value": values})
    return Outcome(scores.summary(), items, errors)


def _some(table: pd.DataFrame, size: int | None, seed: int) -> pd.DataFrame:
    if size and size > len(table):
        raise InputError(f"size is {size:,}, but there are {len(table):,} training rows")
    return table.sample(frac=1, random_state=seed).head(size) if size else table


def inflect(
    data: Data, make: Any, seed: int, *, size: Count | None = None, k: Candidates = 1
) -> Outcome:
    from wugsmith.experiments.inflection import fit_inflection

    train = _some(data["train"], size, seed)
    tables = [train]
    if "lemmas" in data:  # This is reinflection, so the training rows start from inflected forms.
        tables = [train.rename(columns={"lemma": "source"}), data["lemmas"]]
    model = fit_inflection(tables, make, data.get("dev"), data.get("transfer"), seed)
    return _outcome(ws.eval.score(data["test"], model.predict(data["test"], k)))


def proto(data: Data, make: Any, seed: int, *, size: Count | None = None) -> Outcome:
    model = make().fit(_some(data["train"], size, seed), data.get("dev"))
    return _outcome(ws.eval.protoforms.score(data["test"], model.predict(data["test"])))


def gapping(data: Data, make: Any, seed: int, *, size: Count | None = None) -> Outcome:
    train = pd.concat([_some(data["train"], size, seed), data.get("classes")])
    found = make().fit(train, data.get("dev")).predict(data["test"])
    return _outcome(ws.eval.gapping.score(data["test"], found))


def korean(data: Data, make: Any, seed: int) -> Outcome:
    model = make().fit(data["train"], data.get("dictionary"), data.get("backgrounds"))
    return Outcome(ws.korean.score(model, data["test"]))


def child(data: Data, make: Any, seed: int, *, folds: Count = 30, children: Count = 20) -> Outcome:
    model = make().fit(data["train"])
    scored = ws.eval.children.cross_validate(model, data["test"], folds, children, seed)
    return Outcome(ws.eval.children.agreement(scored, seed))


def grammar(
    data: Data,
    make: Any,
    seed: int,
    *,
    mu: float = 0,
    sigma: Annotated[float, Meta(gt=0)] | None = None,
    negative: bool = False,
) -> Outcome:
    if (is_serial := make() == "serial") and "targets" not in data:
        raise InputError("a serial grammar needs a file of targets")
    options = {"mu": mu, "sigma": sigma, "negative": negative, "seed": seed}
    fit = ws.grammar.fit_tableaux(data["train"], data["targets"] if is_serial else None, **options)
    summary = {"log_likelihood": fit.llf, "aic": fit.aic, "bic": fit.bic, "n": fit.nobs}
    summary |= {f"weight of {name}": weight for name, weight in fit.params.items()}
    return Outcome(summary | {"signature": signature(data["train"].observations())})


def analogy(
    data: Data,
    make: Any,
    seed: int,
    *,
    analogies: Count = 5_000,
    measures: Annotated[tuple[Measure, ...], Meta(min_length=1)] = (
        "generation",
        "retrieval",
        "detection",
    ),
) -> Outcome:
    train, test = data["train"], data.get("test")
    if test is None:
        train, _, test = ws.data.split_by_pair(train, *SHARES)
    model, sample = make(), ws.data.Analogies(test).sample(analogies, seed)
    solver = ws.AnalogySolver(model and model.fit(train))
    words = [*train.lemma, *train.form, *test.lemma, *test.form]
    summary: dict[str, Any] = {}
    outcome = Outcome({})
    for measure in measures:
        score = ws.eval.analogy.detection if measure == "detection" else ws.eval.analogy.solving
        own = solver.retrieving(words) if measure == "retrieval" else solver
        scores = score(own, sample)
        summary |= {name.replace("accuracy", measure): x for name, x in scores.summary().items()}
        if measure == "generation":
            outcome = _outcome(scores, between=" : ")
    return Outcome(summary, outcome.items, outcome.errors)


def _inflector(name: str, seed: int, **settings: Any) -> Any:
    return registry.inflector(name)(seed=seed, **settings)


def _reconstructor(name: str, seed: int, **settings: Any) -> Any:
    return registry.reconstructor(name)(seed=seed, **settings)


def _korean(name: str, seed: int, speaker_effects: bool = True, stem_effects: bool = True) -> Any:
    if name != "average":
        ws.korean.grammar(name)
    return ws.korean.KoreanModel(name, speaker_effects, stem_effects)


def _child(name: str, seed: int, **fixed: float) -> Any:
    return ws.NoisyRetrieval(name, **fixed)


def _resolver(name: str, seed: int, invent: bool = True, **settings: Any) -> Any:
    choose(dict.fromkeys(["pretrained", "scratch"]), name, "model")
    encoder = {"encoder": name} if name == "scratch" else {}
    return ws.GappingResolver(**encoder, seed=seed, invent=invent, **settings)


def _architecture(name: str, seed: int) -> str:
    return choose({"parallel": "parallel", "serial": "serial"}, name, "model")


def _solver(name: str, seed: int, **settings: Any) -> Any:
    return None if name == "untrained" and not settings else _inflector(name, seed, **settings)


def _all(reader: str, *more: str) -> dict[str, str]:
    return dict.fromkeys(["train", "test", *more], reader)


TASKS = {
    "inflect": Recipe(
        inflect,
        _inflector,
        "accuracy",
        _all("inflection.unimorph:read_unimorph", "dev", "transfer", "lemmas"),
    ),
    "proto": Recipe(proto, _reconstructor, "accuracy", _all("cognates.files:read_cognates", "dev")),
    "gapping": Recipe(
        gapping, _resolver, "full_f1", _all("gapping.files:read_gapping", "dev", "classes")
    ),
    "analogy": Recipe(
        analogy, _solver, "generation", _all("inflection.unimorph:read_unimorph"), ("train",)
    ),
    "korean": Recipe(
        korean,
        _korean,
        "nll_marginal",
        _all("korean.files:read_responses")
        | {
            "dictionary": "korean.files:read_dictionary",
            "backgrounds": "korean.files:read_backgrounds",
        },
    ),
    "child": Recipe(
        child,
        _child,
        "pearson_r",
        {"train": "children.files:read_lexicon", "test": "children.files:read_rates"},
    ),
    "grammar": Recipe(
        grammar,
        _architecture,
        "log_likelihood",
        {"train": "grammar.tableaux:read_tableaux", "targets": "grammar.tableaux:read_targets"},
        ("train",),
    ),
}
