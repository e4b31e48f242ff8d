"""Canadian raising and flapping: why do "writer" and "rider" differ when both have a flap?

The vowel of /ɹaɪt+ɚ/ raises before voiceless /t/, which flapping then voices. The counts are
invented for this example.
"""

import wugsmith as ws
from wugsmith.stochastic.grammar import Gen, Ident, Inventory, Markedness, Rule, TwoLevel

english = Inventory("ɹ t d ɾ aɪ ʌɪ ɚ", ipa={"aɪ": "a", "ʌɪ": "ʌ"})
gen = Gen(english, Rule("aɪ -> ʌɪ"), Rule("{t,d} -> ɾ"))
constraints = [
    Markedness("aɪ [-voi]", name="Raise"),
    Markedness("V {t,d} V", name="Flap"),
    Ident("lo"),
    Ident("son"),
]
heard = {
    "ɹaɪt": {"ɹʌɪt": 90, "ɹaɪt": 8, "ɹaɪɾ": 1, "ɹʌɪɾ": 1},
    "ɹaɪd": {"ɹaɪd": 93, "ɹʌɪd": 5, "ɹaɪɾ": 2},
    "ɹaɪt+ɚ": {"ɹʌɪɾɚ": 78, "ɹaɪɾɚ": 10, "ɹʌɪtɚ": 11, "ɹaɪtɚ": 1},
    "ɹaɪd+ɚ": {"ɹaɪɾɚ": 84, "ɹʌɪɾɚ": 4, "ɹaɪdɚ": 11, "ɹʌɪdɚ": 1},
}
counts = [(word, form, n) for word, forms in heard.items() for form, n in forms.items()]

grammars = {
    "parallel": ws.Parallel(gen, constraints),
    "two-level": ws.Parallel(gen, [*constraints[1:], TwoLevel("aɪ /[-voi]/", name="Raise")]),
    "stratal": ws.Stratal(gen, constraints),
    "serial": ws.HarmonicSerialism(gen, constraints),
}
fits = {name: grammar.fit(counts, sigma=10) for name, grammar in grammars.items()}

print(ws.eval.compare(fits).round(1), end="\n\n")
print(fits["parallel"].tableau("ɹaɪt+ɚ").round(2), end="\n\n")
print(fits["stratal"].derivations("ɹaɪt+ɚ", "ɹʌɪɾɚ", k=2).round(2).to_string())
