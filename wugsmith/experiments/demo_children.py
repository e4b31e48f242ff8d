"""What does a child say for Finnish "to the wolf"? The lexicon's frequencies are invented."""

from pathlib import Path

from wugsmith.data.children.files import read_items, read_lexicon
from wugsmith.data.files.writing import write_tsv
from wugsmith.data.samples import sample
from wugsmith.eval.children import error_profile, expected_errors, plot_error_types
from wugsmith.stochastic.child import NoisyRetrieval


def run(out: Path) -> None:
    lexicon, items = read_lexicon(sample("children_lexicon")), read_items(sample("children_items"))
    model = NoisyRetrieval().fit(lexicon)
    model.save(out / "child.wug")
    write_tsv(model.predict(items), out / "child_top10.tsv")
    plot_error_types(error_profile(expected_errors(model, items)), out / "child_errors.png")

    nouns = lexicon.lemma.nunique()
    print(f"A child who has heard {nouns} Finnish nouns, at invented frequencies, is asked for")
    print("the allative of susi 'wolf'. The ten likeliest answers:")
    print(model.candidates("susi", "ALL").to_string(index=False, float_format="{:.4f}".format))
