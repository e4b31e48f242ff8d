import itertools
import random

import pandas as pd
import pytest

import wugsmith as ws

NUMBER = {"SG": "", "PL": "lAr"}
POSSESSOR = {"PSS1S": "Im", "PSS2S": "In", "NPSS": ""}
CASE = {"NOM": "", "LOC": "dA", "ABL": "dAn", "COM": "sIz", "EQTV": "cA"}


@pytest.fixture(scope="session")
def harmonic():
    """Every form of made-up nouns in an agglutinating language with vowel harmony."""
    rng, rows = random.Random(0), []
    for _ in range(60):
        low, high = rng.choice(["aı", "ei"])
        stem = "".join(rng.choice("ptkbgfv") + rng.choice(low + high) for _ in range(2))
        stem += rng.choice("ptk")
        for tags in itertools.product(NUMBER, POSSESSOR, CASE):
            suffix = NUMBER[tags[0]] + POSSESSOR[tags[1]] + CASE[tags[2]]
            form = stem + suffix.replace("A", low).replace("I", high)
            rows.append((stem, ";".join(["N", *tags]), form))
    return pd.DataFrame(rows, columns=["lemma", "tags", "form"]).drop_duplicates()


@pytest.fixture(scope="session")
def spanish():
    """Training and test rows, with no lemma in common."""
    verbs = ws.data.read_unimorph(ws.data.sample("spanish_verbs"))
    train, _, test = ws.data.split_by_lemma(verbs, dev=0, test=0.2)
    return train, test


@pytest.fixture(scope="session")
def edit(spanish):
    return ws.EditTransducer().fit(spanish[0])


@pytest.fixture(scope="session")
def affix(spanish):
    return ws.AffixTransducer().fit(spanish[0])


@pytest.fixture(params=["edit", "affix"])
def model(request):
    return request.getfixturevalue(request.param)
