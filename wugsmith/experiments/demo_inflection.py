"""A wug test in Spanish, where some verbs break their stem vowel and others do not."""

from pathlib import Path

from wugsmith.data.files.writing import write_tsv
from wugsmith.data.inflection.split import split_by_lemma
from wugsmith.data.inflection.unimorph import read_unimorph
from wugsmith.data.samples import sample
from wugsmith.eval.comparison import evaluate
from wugsmith.stochastic.inflection import EditTransducer


def run(out: Path) -> None:
    train, _, test = split_by_lemma(read_unimorph(sample("spanish_verbs")), dev=0, test=0.2)
    model = EditTransducer().fit(train)
    model.save(out / "spanish.wug")
    write_tsv(model.predict(test, k=10), out / "spanish_top10.tsv")

    verbs = [table.lemma.nunique() for table in (train, test)]
    print(f"Learnt from {verbs[0]} Spanish verbs. Of the forms of {verbs[1]} others,")
    print(f"{evaluate(model, test).accuracy:.0%} are right. For the nonce verb 'frontar', 'I ...':")
    forms = model.candidates("frontar", "V;IND;PRS;1;SG")
    print(forms.to_string(index=False, float_format="{:.4f}".format))
