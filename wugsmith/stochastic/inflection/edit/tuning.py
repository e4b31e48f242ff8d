"""Choosing the settings of a fit by how likely they make held-out forms."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wugsmith.stochastic.inflection.cells import Example
from wugsmith.stochastic.inflection.edit.augment import borrow
from wugsmith.stochastic.inflection.edit.fitting import Settings, fit, in_order
from wugsmith.stochastic.inflection.edit.transducer import Transducer

_MOST_ROWS_TO_INVENT = 2000  # With more rows than this, invented stems do not help.
_USUALLY_INVENTING = 250  # With no more than this, they help most languages.
_MOST_HELD_OUT = 1000  # Bounds the time.
_FEWEST_TO_CALIBRATE = 200
_SHARPNESSES = (0.7, 1.4)  # How sure to be depends on how much of the language is irregular.
_HOPELESS = math.log(1e-3)  # Any less likely form counts as this, so that no one form decides.
_PARTS = 4  # Without development rows, one of so many parts of the training rows stands in.


class Tuned(NamedTuple):
    settings: Settings
    transducer: Transducer


def tune(own: list[Example], held_out: list[Example], theirs: list[Example], seed: int) -> Tuned:
    """Fit to the `own` rows. `theirs` are a related language's. It and `held_out` may be empty."""
    own, held_out, theirs = map(in_order, (own, held_out, theirs))
    if held_out:
        return _try_settings(own, held_out, theirs, seed)
    settings = _usual_settings(own, seed)
    if theirs and len(own) >= _PARTS:
        shuffled = [own[n] for n in np.random.default_rng(seed).permutation(len(own))]
        split = len(own) // _PARTS
        trial = _try_settings(shuffled[split:], shuffled[:split], theirs, seed).settings
        borrowed = borrow(own, theirs, seed) if trial.borrowed else ()
        settings = Settings(seed, borrowed=borrowed, invents_stems=trial.invents_stems)
    return Tuned(settings, fit(own, settings))


def _usual_settings(own: list[Example], seed: int) -> Settings:
    return Settings(seed, invents_stems=len(own) <= _USUALLY_INVENTING)


def _try_settings(
    own: list[Example], held_out: list[Example], theirs: list[Example], seed: int
) -> Tuned:
    """Try each change in turn, and keep it if the held-out forms get likelier."""
    stride = math.ceil(len(held_out) / _MOST_HELD_OUT)
    cells, forms = zip(*held_out[::stride], strict=True)

    def mean_log_probability(transducer: Transducer) -> float:
        return np.logaddexp(transducer.score(cells, forms), _HOPELESS).mean()

    usual = _usual_settings(own, seed)
    best = Tuned(usual, fit(own, usual))
    highest = mean_log_probability(best.transducer)

    def keep_if_better(settings: Settings, transducer: Transducer) -> None:
        nonlocal best, highest
        score = mean_log_probability(transducer)
        if score > highest:
            best, highest = Tuned(settings, transducer), score

    if theirs:
        settings = replace(best.settings, borrowed=borrow(own, theirs, seed))
        keep_if_better(settings, fit(own, settings))
    if len(own) <= _MOST_ROWS_TO_INVENT:
        settings = replace(best.settings, invents_stems=not usual.invents_stems)
        keep_if_better(settings, fit(own, settings))
    if len(cells) >= _FEWEST_TO_CALIBRATE:
        plain = best
        for sharpness in _SHARPNESSES:
            blend = plain.transducer.blend.sharpened(sharpness)
            settings = replace(plain.settings, sharpness=sharpness)
            keep_if_better(settings, replace(plain.transducer, blend=blend))
    return best
