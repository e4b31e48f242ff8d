"""What both models of inflection promise."""

import math
import subprocess
import sys
from collections import Counter
from unicodedata import normalize

import numpy as np
import pandas as pd
import pynini
import pytest

import wugsmith as ws
from wugsmith.data.files.archive import Archive
from wugsmith.fst.lattice import best_strings

PRESENT = "V;IND;PRS;1;SG"
CLASSES = pytest.mark.parametrize("cls", [ws.EditTransducer, ws.AffixTransducer])


def test_new_lemmas_are_inflected(model, spanish):
    # A fifth of these forms have a diphthong that the lemma does not foretell.
    assert ws.eval.evaluate(model, spanish[1]).accuracy > 0.75


def test_lists_are_ranked_and_sum_to_at_most_one(model, spanish):
    for _, listed in model.predict(spanish[1][::5], k=10).groupby(level=0):
        assert listed["rank"].tolist() == list(range(1, len(listed) + 1))
        assert listed.probability.is_monotonic_decreasing
        assert listed.form.is_unique
        assert listed.probability.sum() <= 1 + 1e-6


def test_a_form_has_one_probability_however_it_is_asked_for(model, spanish):
    cells = pd.concat([spanish[1][::9], spanish[0][::90]])
    listed = model.predict(cells, k=10)
    assert np.exp(model.log_probabilities(listed)) == pytest.approx(listed.probability, rel=1e-4)
    assert model.predict(cells).probability.tolist() == pytest.approx(
        listed.probability[listed["rank"] == 1].tolist(), rel=1e-4
    )


def test_rescaled_lists_sum_to_one(model):
    listed = model.candidates("frontar", PRESENT, k=2, rescale=True)
    assert listed.probability.sum() == pytest.approx(1)


def test_samples_follow_the_probabilities(model):
    draws = model.sample("frontar", PRESENT, 4000, seed=1)
    assert draws == model.sample("frontar", PRESENT, 4000, seed=1)
    for form, probability in model.candidates("frontar", PRESENT, 100, rescale=True).to_numpy()[:2]:
        assert Counter(draws)[form] / 4000 == pytest.approx(probability, abs=0.04)


def test_paradigm(model):
    table = model.paradigm("blicar", "V")
    assert len(table) == 15
    assert table.set_index("tags").form["V;SBJV;PRS;1;PL"] == "bliquemos"


def test_the_order_of_tags_does_not_matter(model):
    assert model.candidates("blicar", PRESENT).equals(model.candidates("blicar", "SG;1;V;PRS;IND"))


@pytest.mark.parametrize("lemma", ["ж[x]\\balar", "😀 balar", "nan#balar"])
def test_unseen_symbols_are_copied(model, lemma):
    assert model.candidates(lemma, PRESENT, 1).form[0] == lemma[:-2] + "o"


def test_output_is_in_the_normalisation_of_the_input(model):
    for form in ("NFC", "NFD"):
        predicted = model.candidates(normalize(form, "bañar"), "V;IND;PST;PFV;3;SG", 1).form[0]
        assert predicted == normalize(form, "bañó")


def test_unknown_tags_still_get_a_form(model):
    assert model.candidates("balar", f"{PRESENT};NOVEL", 1).form[0] == "balo"
    with pytest.warns(UserWarning, match="no feature of the tags 'NOVEL'"):
        assert len(model.predict([("balar", "NOVEL"), ("balar", PRESENT)])) == 2


def test_tags_that_are_all_strange_are_refused(model):
    with pytest.raises(ws.InputError, match="it had tags such as 'V;IND"):
        model.candidates("balar", "v;prs")


@CLASSES
def test_segmented_words_stay_whole_segments(cls):
    stems = [f"{c} a {d} i" for c in ("k", "ᵐb", "kʷ", "t͡ʃ") for d in ("s", "kʷ", "n")]
    endings = {"SG": " tʰ aː", "PL": " ᵐb i"}
    model = cls().fit(
        [(stem, tag, stem + ending) for stem in stems for tag, ending in endings.items()]
    )
    forms = model.candidates("x̌ a n i", "SG").form
    assert forms[0] == "x̌ a n i tʰ aː"
    assert set(" ".join(forms).split()) <= {"x̌", "tʰ", "aː", *" ".join(stems).split()}


@CLASSES
def test_a_part_of_speech_in_the_users_own_style(cls):
    model = cls().fit([("cat", "n;pl", "cats"), ("aim", "v;pst", "aimed")])
    assert model.paradigm("rat", "n").form.tolist() == ["rats"]


def test_the_acceptor_can_be_intersected_with_a_lexicon(model):
    _, (second, probability) = model.candidates("frontar", PRESENT, 2).to_numpy()
    lexicon = pynini.union(*(pynini.accep(w, token_type="utf8") for w in (second, "otro")))
    lexicon = pynini.arcmap(lexicon, map_type="to_log")
    [(labels, log)] = best_strings(pynini.intersect(model.acceptor("frontar", PRESENT), lexicon), 5)
    assert "".join(map(chr, labels)) == second
    assert math.exp(log) == pytest.approx(probability, rel=1e-4)


def test_analysis(model, spanish):
    test = spanish[1][::4]
    analyses = model.analyze(test.form, k=10)
    found = test.merge(analyses, on=["lemma", "tags", "form"])
    assert len(found) >= 0.85 * len(test)
    assert (analyses.groupby(level=0).probability.sum() <= 1 + 1e-6).all()
    assert model.lemmatize(["hablaron", "vuelve"]).lemma.tolist() == ["hablar", "volver"]


def test_a_saved_model_predicts_the_same(model, spanish, tmp_path):
    model.save(tmp_path / "model.wug")
    loaded = ws.load(tmp_path / "model.wug")
    cells = pd.concat([spanish[1][::9], spanish[0][::90]])
    pd.testing.assert_frame_equal(loaded.predict(cells, 5), model.predict(cells, 5))


def test_another_process_fits_the_same_model(edit, affix, spanish, tmp_path):
    ws.data.write_tsv(spanish[0], tmp_path / "train.tsv")
    script = (
        "import wugsmith as ws; train = ws.data.read_unimorph('train.tsv');"
        "ws.EditTransducer().fit(train).save('edit'); ws.AffixTransducer().fit(train).save('affix')"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    for name, model in (("edit", edit), ("affix", affix)):
        model.save(tmp_path / "here")
        assert (tmp_path / name).read_bytes() == (tmp_path / "here").read_bytes()


@pytest.mark.parametrize(
    "name", ["forward/nodes", "backward/actions", "forward/roots", "tagger", "copied/forms"]
)
def test_arrays_that_do_not_fit_are_refused(edit, name, tmp_path):
    archive = edit.to_archive()
    array = archive.arrays[name]
    wrong = array[1:] if name in ("tagger", "copied/forms") else array.astype(int) + 10**6
    Archive(archive.kind, archive.state, {**archive.arrays, name: wrong}).write(tmp_path / "model")
    with pytest.raises(ws.InputError, match="damaged"):
        ws.load(tmp_path / "model")


@CLASSES
@pytest.mark.parametrize(
    "rows",
    [
        [("a", "N", "a")],
        [("go", "V;PST", "went")],
        [("sheep", "N;PL", "sheep"), ("x", "N;PL", "y z")],
        [("ደመረ", "V;PST", "ደመሩ"), ("一", "N;PL", "一们"), ("a" * 250, "N;PL", "b" * 250)],
    ],
)
def test_tiny_training_sets_are_reproduced(cls, rows):
    assert cls().fit(rows).predict([row[:2] for row in rows]).form.tolist() == [r[2] for r in rows]


@CLASSES
def test_a_cell_may_have_two_forms(cls):
    rows = [("dream", "V;PST", "dreamt"), ("dream", "V;PST", "dreamed"), ("aim", "V;PST", "aimed")]
    listed = cls().fit(rows).candidates("dream", "V;PST", 2)
    assert set(listed.form) == {"dreamt", "dreamed"}
    assert listed.probability.min() > 0.4


@CLASSES
def test_bad_input(cls):
    with pytest.raises(ws.InputError, match="not been fitted"):
        cls().candidates("a", "N")
    with pytest.raises(ws.InputError, match="seed"):
        cls(seed=None)
    with pytest.raises(ws.InputError, match="number of candidates"):
        cls().fit([("a", "N", "a")]).candidates("a", "N", 2.0)
    with pytest.raises(ws.InputError, match="inflected forms"):
        cls().fit(pd.DataFrame({"source": ["a"], "tags": "N", "form": "a"}))
    with pytest.raises(ws.InputError, match="no rows"):
        cls().fit([])
    with pytest.raises(ws.InputError, match="past the limit"):
        cls().fit([("a" * 100_000, "N", "a")])


@CLASSES
def test_random_tables(cls):
    rng = np.random.default_rng(0)

    def word():
        return "".join(rng.choice(list("abeé-ßж"), rng.integers(1, 7)))

    for size in (2, 5, 20, 50):
        rows = [(word(), rng.choice(["N;PL", "V;1", "X(A;B)"]), word()) for _ in range(size)]
        listed = cls().fit(rows).predict([(word() + "q", row[1]) for row in rows], k=5)
        assert listed.index.nunique() == size
        assert (listed.groupby(level=0).probability.sum() <= 1 + 1e-5).all()
