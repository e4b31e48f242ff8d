import itertools
import math
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import wugsmith as ws
from wugsmith.data.inflection.tags import parse_tags
from wugsmith.stochastic.inflection.base import Cell
from wugsmith.stochastic.inflection.edit import context, search, state, training
from wugsmith.stochastic.inflection.edit.letters import COPY, DELETE, EDGE, NEXT
from wugsmith.stochastic.inflection.ragged import pack


def enumerate_forms(one, longest):
    """The probability of every form up to a length, by walking through all the derivations."""
    queue, totals = one.words.slots.values, Counter()
    context.begin(one.words, 0, one.context)

    def walk(now, written, probability):
        actions = np.zeros(one.words.actions, np.float32)
        search.score_state(one, 0, 0, now, actions)
        reading = one.context.views[now[state.POSITION], state.IN]
        for action in np.flatnonzero(actions):
            letter = reading if action == COPY else action
            if letter == EDGE:
                totals[written] += probability * actions[action]
            elif action in (DELETE, NEXT) or len(written) < longest:
                state.advance(then := now.copy(), action, reading, queue, one.words.classes)
                more = () if action in (DELETE, NEXT) else (letter,)
                walk(then, written + more, probability * float(actions[action]))

    state.start(first := np.zeros(state.STATE_SIZE, np.int64), queue)
    walk(first, (), 1.0)
    return totals


def test_a_forms_probability_sums_its_derivations():
    rows = [("ab", "N;PL", "aba"), ("ba", "N;PL", "bb"), ("aa", "N;PL", "baa"), ("b", "N;PL", "a")]
    transducer = ws.EditTransducer().fit(rows)._transducer
    words = transducer.encoding.words([Cell("bb", parse_tags("N;PL"))], transducer.memory)
    beams = (search.Beam(0, 0.0, 10),) * 2
    both = tuple(
        search.searcher(e, w, beams) for e, w in zip(transducer.both(), words, strict=True)
    )
    exact = [enumerate_forms(one, 4) for one in both]
    assert 0.9 < sum(exact[0].values()) <= 1 + 1e-5
    for form, _ in exact[0].most_common(5):
        *_, found = search.decode(both, np.arange(1), beams, pack([form]))
        for total, true in zip(found, (exact[0][form], exact[1][form[::-1]]), strict=True):
            assert true - 0.02 <= total <= true * (1 + 1e-4)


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
    from wugsmith.stochastic.inflection.edit import maxent, weights

    store, scores = weights.empty(), np.array([0.5, -1, 2, 0.3])
    for action in range(4):
        store.entries[weights.add_entry(store, 7, action), weights.WEIGHT] = scores[action]
    one = np.ones(1, np.int64)
    features = maxent.Features(
        pack([]), 7 * one, maxent.ANY * one, 0 * one, np.zeros(4, np.float32)
    )
    maxent.add_weights(store, 1, features)
    features.scores[:] = np.exp(features.scores) / np.exp(features.scores).sum()
    store.entries[:, weights.SQUARES] = 1e8  # AdaGrad's step is now the gradient itself.
    training._update(store, training.Schedule(rate=1e4), 1, 1, 0.0, features)
    maxent.add_weights(store, 1, features)

    def log_likelihood(w):
        return w[1] - math.log(np.exp(w).sum())

    slopes = [
        (log_likelihood(scores + h) - log_likelihood(scores - h)) / 2e-5 for h in np.eye(4) * 1e-5
    ]
    assert features.scores - scores == pytest.approx(slopes, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "language", "split", "least"),
    [("sigmorphon2023", "swa", "train", 0.9), ("sigmorphon2022", "tur", "train-small", 0.6)],
)
def test_real_development_sets(real_data, name, language, split, least):
    model = ws.EditTransducer().fit(ws.data.load(name, language, split))
    dev = ws.data.load(name, language, "dev")
    assert ws.eval.score(dev, model.predict(dev)).accuracy > least
