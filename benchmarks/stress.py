"""Tesar & Smolensky's 124 languages, from overt forms: `python benchmarks/stress.py`.

A language is learnt if each of its 62 forms gets a probability over 0.9.
"""

import runpy
import time
from pathlib import Path

import numpy as np
import pandas as pd
from common import cases

SETTINGS = {"sigma": 1000, "restarts": 20}

grammar = runpy.run_path(Path(__file__).parents[1] / "examples" / "stress.py")["grammar"]
languages = pd.read_csv(cases() / "stress" / "languages.tsv", sep="\t").groupby("language")
failed, seconds = [], []
for number, words in languages[["input", "form"]]:
    start = time.process_time()
    fit = grammar.fit(words, **SETTINGS)
    seconds.append(time.process_time() - start)
    if np.exp(fit.log_probabilities(words)).min() <= 0.9:
        failed.append(number)
print(f"Learnt: {len(languages) - len(failed)} of {len(languages)}; not {failed}")
print(f"CPU s a language: mean {np.mean(seconds):.2f}, most after the first {max(seconds[1:]):.2f}")
