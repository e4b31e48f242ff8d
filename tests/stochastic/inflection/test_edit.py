import itertools
import math
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import wugsmith as ws
from wugsmith.data.inflection.tags import parse_tags
from wugsmith.stochastic.inflection.alignment import align
from wugsmith.stochastic.inflection.cells import Cell
from wugsmith.stochastic.inflection.edit import (
    attributes,
    derivations,
    experts,
    features,
    maxent,
    numbering,
    search,
    state,
    templates,
    training,
    weights,
    workspace,
)
from wugsmith.stochastic.inflection.edit.alphabet import COPY, DELETE, EDGE, NEXT_SLOT
from wugsmith.stochastic.inflection.edit.bundles import TAG_PAIR
from wugsmith.stochastic.inflection.edit.edit_counts import EditCounts
from wugsmith.stochastic.inflection.edit.siblings import NO_ACTION
from wugsmith.stochastic.inflection.ragged import code_points, pack


def judges_for(transducer, lemma, tags):
    """One for each direction, turned to this cell."""
    cells = transducer.encoding.encode([Cell(lemma, parse_tags(tags))], transducer.memory)
    judges = [
        experts.new_judge(its_experts, transducer.blend, its_cells)
        for its_experts, its_cells in zip(transducer.experts, cells, strict=True)
    ]
    for judge in judges:
        experts.turn_to(judge, 0)
    return judges


def enumerate_forms(judge, longest):
    """The probability of every form up to a length, by walking through all the derivations."""
    slots, totals = judge.cells.slots.values, Counter()

    def walk(now, written, probability):
        actions = np.zeros(judge.cells.n_actions, np.float32)
        experts.judge_state(judge, 0, now[0], -math.log(probability), actions)
        reading = workspace.letter_to_read(now[0], judge.workspace.environments)
        for action in np.flatnonzero(actions):
            letter = reading if action == COPY else action
            if letter == EDGE:
                totals[written] += probability * actions[action]
            elif action in (DELETE, NEXT_SLOT) or len(written) < longest:
                then = now.copy()
                state.advance(then[0], action, reading, slots, judge.cells.sound_classes)
                more = () if action in (DELETE, NEXT_SLOT) else (letter,)
                walk(then, written + more, probability * float(actions[action]))

    state.start(first := np.zeros(1, attributes.STATE), slots)
    walk(first, (), 1.0)
    return totals


def test_a_forms_probability_sums_its_derivations():
    rows = [("ab", "N;PL", "aba"), ("ba", "N;PL", "bb"), ("aa", "N;PL", "baa"), ("b", "N;PL", "a")]
    judges = judges_for(ws.EditTransducer().fit(rows)._transducer, "bb", "N;PL")
    for judge in judges:
        true = enumerate_forms(judge, 4)
        assert 0.9 < sum(true.values()) <= 1 + 1e-5
        searcher, beam = search.new_searcher(judge, 10), search.Beam(6, 5.0)
        for form, probability in true.most_common(5):
            [found] = search.sum_derivations(searcher, np.arange(1), pack([form]), beam)
            assert probability - 0.02 <= found <= probability * (1 + 1e-4)


def test_the_attributes_say_what_their_names_say():
    transducer = ws.EditTransducer().fit([("tapuk", "N;PL", "tapusi")])._transducer
    judge, _ = judges_for(transducer, "tapuk", "N;PL")
    t, a, p, u, k, s = transducer.encoding.alphabet.encode(["tapuks"]).values
    here = judge.workspace.environments[2]
    assert here["ahead"].tolist() == [p, u, k, EDGE, EDGE, EDGE]
    assert here["behind"].tolist() == [a, t, EDGE]
    assert here["vowel_ahead"].tolist() == [u, EDGE]
    assert here[["from_start", "to_end", "n_syllables", "round"]].item() == (2, 3, 2, 1)

    slots, now = judge.cells.slots.values, np.zeros(1, attributes.STATE)
    state.start(now, slots)
    for action, reading in zip([COPY] * 4 + [DELETE, s], [t, a, p, u, k, EDGE], strict=True):
        state.advance(now[0], action, reading, slots, judge.cells.sound_classes)
    workspace.load_state(now[0], judge.workspace)
    seen = judge.workspace.attributes[attributes.columns("output[:3] deleted[0] position to_end")]
    assert seen.tolist() == [s, u, p, k, 5, 0]


def test_a_template_with_an_unknown_attribute_is_named():
    for name in ("colour", "ahead[:7]", "ahead[9:]", "ahead"):
        with pytest.raises(KeyError, match="not among the attributes"):
            attributes.columns(name)


def test_buffers_grow_with_the_templates(monkeypatch, classes):
    more = [templates.Template(f"zone {name}", last=TAG_PAIR) for name in attributes.NAMES[:40]]
    monkeypatch.setattr(templates, "GROUPS", [group + more for group in templates.GROUPS])
    table, _ = classes
    assert ws.EditTransducer().fit(table[:59]).predict(table[59:60]).form.item() == table.form[59]


def test_listing_too_many_features_raises_rather_than_overruns():
    transducer = ws.EditTransducer().fit([("tapuk", "N;PL", "tapusi")])._transducer
    judge, _ = judges_for(transducer, "tapuk", "N;PL")
    cramped = judge._replace(features=judge.features[:5])
    scores = np.zeros(judge.cells.n_actions, np.float32)
    with pytest.raises(IndexError, match="new_features"):
        experts.judge_state(cramped, 0, np.zeros(1, attributes.STATE)[0], 0.0, scores)
    with pytest.raises(IndexError, match="no room"):
        weights.add_entry(weights.no_weights(), 7, COPY)


def test_the_probabilities_of_all_strings_sum_to_nearly_one():
    rows = [(w, "N;PL", w + "ab"[len(w) % 2]) for w in ("a", "ab", "ba", "bab", "abb", "aab")]
    forms = ["".join(w) for n in range(1, 8) for w in itertools.product("ab", repeat=n)]
    logs = ws.EditTransducer().fit(rows).log_probabilities([("bb", "N;PL", f) for f in forms])
    assert 0.95 < np.exp(logs).sum() <= 1 + 1e-5


def test_unseen_bundles_are_composed(harmonic):
    unseen = harmonic.tags.isin(["N;PL;PSS1S;ABL", "N;PL;NPSS;COM", "N;SG;PSS2S;LOC"])
    new = harmonic.lemma.isin(harmonic.lemma.unique()[:15])
    model = ws.EditTransducer().fit(harmonic[~unseen & ~new].sample(400, random_state=0))
    assert ws.eval.evaluate(model, harmonic[unseen & new], k=1).accuracy > 0.9


@pytest.fixture(scope="module")
def classes():
    """Two declensions that the lemma does not betray."""
    rng = np.random.default_rng(0)
    stems = sorted({"".join(rng.choice(list("ptkmnls"), 4)) for _ in range(160)})
    rows = [
        (stem, f"N;{case}", stem + vowel + ending)
        for stem, vowel in zip(stems, rng.choice(list("ai"), len(stems)), strict=True)
        for case, ending in (("ACC", "m"), ("GEN", "s"), ("DAT", "d"))
    ]
    return pd.DataFrame(rows, columns=["lemma", "tags", "form"]), stems[::4]


def test_known_forms_of_a_lemma_are_used(classes):
    table, asked = classes
    wanted = table.lemma.isin(asked) & (table.tags == "N;DAT")
    assert ws.eval.evaluate(ws.EditTransducer().fit(table[~wanted]), table[wanted]).accuracy > 0.9


def test_a_partial_paradigm_is_filled_in(classes):
    table, asked = classes
    model = ws.EditTransducer().fit(table[~table.lemma.isin(asked) | (table.tags == "N;ACC")])
    filled = pd.concat(map(model.paradigm, asked))
    assert ws.eval.score(table[table.lemma.isin(asked)], filled).accuracy > 0.85  # Chance: 0.67.


def test_transfer_is_kept_only_if_it_helps(harmonic):
    own = harmonic[~harmonic.tags.str.contains("ABL")].sample(60, random_state=0)
    dev = harmonic.sample(80, random_state=1)
    related = harmonic.assign(lemma="m" + harmonic.lemma, form="m" + harmonic.form)
    alone, helped = (ws.EditTransducer().fit(own, dev, theirs) for theirs in (None, related))
    assert "transfer" in helped.extras
    assert "transfer" in ws.EditTransducer().fit(own, transfer=related).extras
    test = harmonic[::7]
    assert (
        ws.eval.evaluate(helped, test, 1).accuracy > ws.eval.evaluate(alone, test, 1).accuracy + 0.1
    )
    assert len(helped.rows) == len(own)
    misleading = related.assign(form=related.form.str[::-1].to_numpy()[::-1])
    assert "transfer" not in ws.EditTransducer().fit(own, dev, misleading).extras


def test_an_update_follows_the_gradient_of_the_log_likelihood():
    store = weights.with_room(weights.no_weights(), weights.Room(features=1, entries=8))
    scores, key, right = np.array([0.5, -1, 2, 0.3]), 7, 1
    for action, score in enumerate(scores):
        store.entries[weights.add_entry(store, key, action), weights.WEIGHT] = score
    listed = np.zeros(1, features.FEATURE)
    listed["key"], listed["hinted"] = key, NO_ACTION
    found = np.zeros(4, np.float32)
    maxent.add_weights(store, listed, found)
    store.entries[:, weights.SQUARED_GRADIENTS] = 100**2  # AdaGrad now divides every step by 100.
    training.update(store, listed, np.exp(found) / np.exp(found).sum(), right, 0.0)
    found[:] = 0
    maxent.add_weights(store, listed, found)
    step = (found - scores) * 100 / training._RATE

    def log_likelihood(w):
        return w[right] - math.log(np.exp(w).sum())

    slopes = [
        (log_likelihood(scores + h) - log_likelihood(scores - h)) / 2e-5 for h in np.eye(4) * 1e-5
    ]
    assert step == pytest.approx(slopes, abs=5e-4)


@pytest.mark.parametrize(
    ("name", "language", "split", "least"),
    [("sigmorphon2023", "swa", "train", 0.9), ("sigmorphon2022", "tur", "train-small", 0.6)],
)
def test_real_development_sets(real_data, name, language, split, least):
    model = ws.EditTransducer().fit(ws.data.load(name, language, split))
    dev = ws.data.load(name, language, "dev")
    assert ws.eval.score(dev, model.predict(dev)).accuracy > least


def test_local_templates_see_only_what_their_cache_is_keyed_by():
    keyed = attributes.columns("morph position")
    of_lemma = range(attributes.ENVIRONMENT_START, attributes.HINT_START)
    for template in templates.LOCAL:
        assert set(attributes.columns(template.attributes)) <= {*keyed, *of_lemma}, template


def test_from_the_right_a_suffix_is_written_before_the_deletion_that_it_causes():
    copied = align(["kitap"], ["kitabi"], None, "ai")
    cuts = derivations.Cuts(boundaries=pack([[5]]), n_prefixes=np.array([0]))
    b, i = map(ord, "bi")
    forward, backward = (
        derivations.derive(code_points(["kitabi"]), copied, cuts, direction).values.tolist()
        for direction in derivations.DIRECTIONS
    )
    assert forward == [*[COPY] * 4, DELETE, b, NEXT_SLOT, i, COPY]
    assert backward == [i, NEXT_SLOT, DELETE, b, *[COPY] * 5]


def test_values_are_numbered_and_counted_as_by_a_dictionary():
    rng = np.random.default_rng(0)
    pool = np.append(np.arange(-3, 60), rng.integers(2**31, size=30))
    table = rng.choice(pool, (400, 3))
    numbers = numbering.new_numbering(3, len(table))
    codes = [[numbering.number_of(numbers, n, v) for n, v in enumerate(step)] for step in table]
    values, counts = numbering.listed(numbers)
    places = np.array(codes) + values.starts[:-1]
    assert (values.values[places] == table).all()
    for column, own in zip(table.T, places.T, strict=True):
        assert counts.values[own].tolist() == [Counter(column)[value] for value in column]


def test_edits_are_counted_by_part_of_speech_and_by_bundle():
    rows = [("ta", "N;PL", "tas"), ("ko", "N;PL", "kos"), ("mi", "N;GEN", "min")]
    cells = [Cell(lemma, parse_tags(tags)) for lemma, tags, _ in rows]
    counts = EditCounts(cells, [form for *_, form in rows], "aio")
    found = counts.judge([Cell("pa", parse_tags("N;PL"))] * 3, ["pas", "pan", "pak"])
    assert found["new_insertions"].tolist() == [0, 0, 1]
    assert found["new_runs"] == pytest.approx([0, 2 / 5, 2 / 5])
    assert np.exp(found["new_pattern"]) == pytest.approx([1, 0.5 / 2.5, 0.5 / 2.5])
    assert found["new_last_letter"] == pytest.approx(found["new_pattern"])
    no_prefix = 3.3 / 4
    assert np.exp(found["usual_insertions"]) == pytest.approx(
        no_prefix * np.array([2.3, 1.3, 0.3]) / 4
    )


def test_a_cell_whose_forms_are_all_their_lemmas_keeps_the_lemma():
    stems = [a + v + b for a in "ptkm" for v in "aio" for b in "lnr"]
    rows = [(stem + "en", "V;NFIN", stem + "en") for stem in stems[:12]]
    ends = {"V;1;SG": "", "V;2;SG": "st", "V;3;SG": "t", "V;PST": "te"}
    rows += [(stem + "en", tags, stem + end) for stem in stems for tags, end in ends.items()]
    # In every other cell, a stem's last v becomes f.
    rows += [(s + "ven", tags, s + "f" + end) for s in stems[::3] for tags, end in ends.items()]
    asked = [(stem + "ven", "V;NFIN") for stem in stems]
    found = ws.EditTransducer().fit(rows).predict(asked)
    assert found.form.tolist() == found.lemma.tolist()
