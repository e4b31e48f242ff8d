"""Save a tiny model of each class that has no file yet: `python tests/formats/make.py`.

With names, as in `make.py reflexes`, it saves just those, and replaces them in the newest format.
The files stand for those of users, so once a format is released they are never made again.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import wugsmith as ws
from wugsmith.data.children.files import read_lexicon
from wugsmith.data.files.archive import FORMAT
from wugsmith.stochastic.grammar import Change, Gen, Ident, Inventory, Markedness
from wugsmith.stochastic.inflection.edit.storage import FEATURES_VERSION

ROWS = pd.DataFrame(
    [
        (stem, tags, stem + end)
        for stem in ("kata", "pilo", "mesu", "tori")
        for tags, end in (("N;PL", "t"), ("N;GEN", "n"))
    ],
    columns=["lemma", "tags", "form"],
)
PAIRS = (
    ROWS.rename(columns={"form": "source"})[["lemma", "source"]].merge(ROWS).drop(columns="lemma")
)
SETS = pd.DataFrame(
    [(f"{c} {v}", f"{c} {v}", f"{d} {v}") for c, d in ("pf", "tt", "kx") for v in "aiu"],
    columns=["form", "North", "South"],
)
TINY = {"width": 4, "layers": 1, "epochs": 1}


def models(encoder):
    sentences = ws.data.read_gapping(ws.data.sample("gapping"))[:12]
    gen = Gen(Inventory("t d a"), Change("voi"))
    grammar = ws.Stratal(gen, [Markedness("[-son +voi] #"), Ident("voi")], ["word", "phrase"])
    responses = pd.DataFrame({"stem": "nvlp", "suffix": "ta", "Tensification": [1, 1, 0]})
    responses = responses.assign(Nasalization=None, L_deletion=0, C_deletion=1, Lateralization=None)
    lexicon = read_lexicon(ws.data.sample("children_lexicon"))[:40]
    cells, sets, reinflector = (
        ROWS[:2].assign(lemma="lumi"),
        SETS[:2],
        ws.Reinflector(ws.AffixTransducer),
    )
    return {
        "affix": (lambda: ws.AffixTransducer().fit(ROWS), cells),
        "affix-cuts": (lambda: ws.AffixTransducer().fit(ROWS), cells),
        "wug": (lambda: ws.WugModel().fit(ROWS), cells),
        "edit": (lambda: ws.EditTransducer().fit(ROWS), cells),
        f"edit-features-{FEATURES_VERSION}": (lambda: ws.EditTransducer().fit(ROWS), cells),
        "reinflector": (lambda: reinflector.fit([ROWS, PAIRS]), PAIRS[:2]),
        "gru": (lambda: ws.GruInflector(**TINY).fit(ROWS), cells),
        "transformer": (lambda: ws.TransformerInflector(**TINY).fit(ROWS), cells),
        "ensemble": (lambda: ws.ensemble([ws.AffixTransducer().fit(ROWS)] * 2), cells),
        "reinflector-ensemble": (lambda: ws.ensemble([reinflector.fit(PAIRS)] * 2), PAIRS[:2]),
        "correspondences": (lambda: ws.SoundCorrespondences().fit(SETS), sets),
        "reflexes": (
            lambda: ws.ReflexPredictor().fit(SETS),
            sets.drop(columns="form").assign(language="ancestor"),
        ),
        "proto-gru": (lambda: ws.GruReconstructor(**TINY).fit(SETS), sets),
        "proto-transformer": (lambda: ws.TransformerReconstructor(**TINY).fit(SETS), sets),
        "proto-ensemble": (lambda: ws.ensemble([ws.SoundCorrespondences().fit(SETS)], SETS), sets),
        "gapping-scratch": (
            lambda: ws.GappingResolver("scratch", **TINY).fit(sentences),
            sentences[:2],
        ),
        "gapping-pretrained": (
            lambda: ws.GappingResolver(encoder, **TINY).fit(sentences),
            sentences[:2],
        ),
        "grammar": (
            lambda: grammar.fit([("dad", "dat", 3), ("dad", "dad", 1)], sigma=3),
            pd.DataFrame({"input": ["tad"]}),
        ),
        "grammar-stochastic-ot": (
            lambda: grammar.fit(
                [("dad", "dat", 3), ("dad", "dad", 1)], theory="stochastic-ot", sigma=3
            ),
            pd.DataFrame({"input": ["tad"]}),
        ),
        "grammar-learnt": (
            lambda: ws.grammar.learn([("dad", "dat", 30), ("dada", "dada", 30), ("ta", "ta", 9)]),
            pd.DataFrame({"input": ["tad"]}),
        ),
        "phonotactics": (
            lambda: ws.Phonotactics().fit({"ta": 50, "tada": 20, "da": 9, "at": 2}),
            pd.DataFrame({"word": ["ta"]}),
        ),
        "phonotactics-ngram": (
            lambda: ws.NgramPhonotactics().fit({"ta": 50, "tada": 20, "da": 9, "at": 2}),
            pd.DataFrame({"word": ["ta"]}),
        ),
        "korean": (
            lambda: ws.korean.KoreanModel("stratal").fit(responses),
            pd.DataFrame({"word": ["malk-ta"], "stem": "malk", "suffix": "ta"}),
        ),
        "analogy": (
            lambda: ws.AnalogySolver(ws.AffixTransducer().fit(ROWS)),
            pd.DataFrame({"a": ["kata", "tori"], "b": ["katat", "toria"], "c": "lumi"}),
        ),
        "grammar-ensemble": (
            lambda: ws.ensemble([grammar.with_weights([n, 1, 1, n]) for n in (1, 3)]),
            pd.DataFrame({"input": ["tad"]}),
        ),
        "child": (lambda: ws.NoisyRetrieval("affix").fit(lexicon), lexicon[["lemma", "case"]][:1]),
    }


if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parents[1] / "neural" / "gapping"))
    from test_resolver import write_bert

    (folder := Path(__file__).with_name(str(FORMAT))).mkdir(exist_ok=True)
    with TemporaryDirectory() as scratch:
        write_bert(Path(scratch), ["Anna", "and", "bought"])
        for name, (fit, items) in models(scratch).items():
            path = folder / f"{name}.wug"
            is_new = not any(folder.parent.glob(f"*/{name}.wug"))
            if name in sys.argv[1:] or (is_new and not sys.argv[1:]):
                (model := fit()).save(path)
                predicted = model.predict(items)
                found = {
                    "items": items.to_dict("list"),
                    "probability": predicted.probability.tolist(),
                    "forms": predicted.select_dtypes(exclude="float").to_dict("list"),
                }
                path.with_suffix(".json").write_text(
                    json.dumps(found, ensure_ascii=False) + "\n", "utf-8"
                )
