"""How many planted mistakes `inflect check` lists first.

    python benchmarks/typos.py [LANGUAGE ...]

Each trial takes 2,000 training rows of SIGMORPHON 2023, spoils 30 forms, and counts the spoilt
ones among the first 30 listed. The rows are whole paradigms, or drawn at random, which leaves few
forms of each lemma. The data's own mistakes count against the check.
"""

import random
import sys
import time
import unicodedata
import warnings

from common import show

import wugsmith as ws

ROWS, PLANTED = 2000, 30
# The check's settings were chosen on dan, hun, kat, mkd, sqi and swa, which are left out here.
LANGUAGES = ["deu", "eng", "fin", "fra", "heb", "ita", "nav", "rus", "spa", "tur"]


def replace(form, at, letter):
    return form[:at] + letter + form[at + 1 :]


def insert(form, at, letter):
    return form[:at] + letter + form[at:]


def delete(form, at, _):
    return form[:at] + form[at + 1 :]


def double(form, at, _):
    return form[:at] + form[at] + form[at:]


def swap(form, at, _):
    return form[:at] + form[at + 1 : at + 2] + form[at] + form[at + 2 :]


def unaccent(form, at, letter):
    """Drop a letter's diacritic. Where it has none, replace the letter."""
    bare = unicodedata.normalize("NFD", form[at])[0]
    return replace(form, at, bare if bare != form[at] else letter)


KINDS = [replace, insert, delete, double, swap, unaccent]


def plant(table, seed):
    """The table with mistakes, and the kind of each by its row."""
    rng = random.Random(seed)
    letters = [letter for letter in "".join(table.form) if not letter.isspace()]
    forms, kinds = table.form.tolist(), {}
    while len(kinds) < PLANTED:
        row, kind = rng.randrange(len(forms)), KINDS[len(kinds) % len(KINDS)]
        spoilt = kind(forms[row], rng.randrange(len(forms[row])), rng.choice(letters))
        if row not in kinds and spoilt != forms[row] and spoilt == spoilt.strip() != "":
            forms[row], kinds[row] = spoilt, kind.__name__
    return table.assign(form=forms), kinds


def samples(language, seed):
    table = ws.data.load("sigmorphon2023", language, "train")
    table = table[table.form.str.len() > 1]
    lemmas = table.lemma.drop_duplicates().sample(frac=1, random_state=seed)
    by_lemma = table.set_index("lemma").loc[lemmas].reset_index()
    return {
        "paradigms": by_lemma.head(ROWS),
        "scattered": table.sample(ROWS, random_state=seed).reset_index(drop=True),
    }


def main(languages):
    results, by_kind = {}, {kind.__name__: [] for kind in KINDS}
    for seed, language in enumerate(languages):
        results[language] = {}
        for name, table in samples(language, seed).items():
            spoilt, kinds = plant(table, seed)
            start = time.process_time()
            listed = ws.check_paradigms(spoilt).head(PLANTED)
            seconds = time.process_time() - start
            first = set(zip(listed.lemma, listed.tags, listed.form, strict=True))
            found = {
                row: tuple(spoilt.loc[row, ["lemma", "tags", "form"]]) in first for row in kinds
            }
            results[language] |= {name: sum(found.values()), f"{name}, CPU s": seconds}
            for row, kind in kinds.items():
                by_kind[kind].append(found[row])
    show(results, mean=True)
    show({kind: {"% found": 100 * sum(found) / len(found)} for kind, found in by_kind.items()})


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(sys.argv[1:] or LANGUAGES)
