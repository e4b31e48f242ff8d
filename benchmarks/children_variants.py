"""Every structure that was scored against the children's rates, and a choice inside the folds.

`children.py` runs it. The package ships one structure; the others live here, so that the figure
with the choice made in each training fold accounts for all of them.
"""

from functools import cache, partial

import numpy as np
import pandas as pd
from rapidfuzz.distance import Prefix
from scipy.special import logit

from wugsmith.data.children import CHILDREN
from wugsmith.data.nouns import Lexicon
from wugsmith.stochastic.child.analogy import Analogy
from wugsmith.stochastic.child.inflectors import Inflectors
from wugsmith.stochastic.child.parameters import EASE, NEUTRAL, PRIORS, Prior, ease_of
from wugsmith.stochastic.child.race import Race
from wugsmith.stochastic.child.routes import Routes
from wugsmith.stochastic.child.tuning import deviances, tune

FULL = {"ease", "practice", "repetition"}
VARIANTS = {
    "Density and faithfulness act on analogy alone; no ease, practice or repetition": {"narrow"},
    "The same, with interference scaled by case": {"narrow", "confusion"},
    "No ease, practice or repetition": set(),
    "No practice or repetition": {"ease"},
    "**The package's model**": FULL,
    "A shared prior on the level of error": FULL | {"level"},
    "The same, and ease also damps interference": FULL | {"level", "confusion"},
    "The same, and overdispersion by lemma": FULL | {"level", "confusion", "clustered"},
    "Faithfulness counts segments, not letters": FULL | {"segments"},
    "Recall gains from the noun's frequency": FULL | {"familiarity"},
    "Rebuilding takes a share of analogy's strength": FULL | {"shared"},
    "Analogy only from nouns heard ten times or more": FULL | {"common"},
    '`inflector="edit"`': FULL | {"edit"},
}
OFF = NEUTRAL | {"practice": 0, "repetition": 1, "level": 1, "familiarity": 0}


def priors_of(switches, cases):
    priors = {name: p for name, p in PRIORS.items() if name in switches or name not in FULL}
    if "narrow" in switches:
        priors["faithfulness"] = Prior(0.5, 10)
    if "level" in switches:
        priors = {name: p._replace(sd=1) for name, p in priors.items()} | {"level": Prior(1, sd=3)}
    if "familiarity" in switches:
        priors["familiarity"] = Prior(0.25, 2)
    if switches & {"ease", "confusion"}:
        priors |= {ease_of(case): EASE for case in cases}
    return priors


def routes_of(lexicon, edit, common):
    is_known = lexicon.groupby("lemma").frequency.transform("sum") >= 10 * common
    donors = Lexicon(lexicon[is_known])
    inflectors = Inflectors.fit(donors, "edit" if edit else "affix")
    routes = Routes(Lexicon(lexicon), inflectors)
    routes.analogy = Analogy(donors, inflectors)
    return routes


def accuracy_of(switches, routes, items):
    """The probability of each item's right form, as a function of the free parameters."""
    cells, segments = routes.lexicon.cells(items), routes.lexicon.segments
    races, right = routes.races(cells), routes.lexicon.right_forms(items)
    links = [routes.links(race, [form]) for race, form in zip(races, right, strict=True)]
    same, slip = np.concatenate(links, axis=1)[..., 0]
    race = Race.join(races)
    pairs = [(cells[n].noun.ipa, form) for n, form in zip(race.cell, race.forms, strict=True)]
    letters_lost = race.lost * [len(lemma) for lemma, _ in pairs]
    kept = [Prefix.similarity(segments(a), segments(b)) / len(segments(a)) for a, b in pairs]
    segments_lost = 1 - np.array(kept)
    familiarity = (1 + np.bincount(race.cell, race.heard_elsewhere))[race.cell] / 20

    def accuracy(free):
        p = OFF | free
        p |= {n: p[n] * p["level"] for n in ("interference", "rebuilding", "analogy", "noise")}
        recall, interference, rebuilding, analogy = race.strengths(p)
        recall *= familiarity ** p["familiarity"]
        appeal = race.appeal(p)
        if "confusion" in switches:
            interference /= race.ease(p)
            recall /= 1 if "ease" in switches else race.ease(p)
        if "narrow" in switches:
            analogy *= np.exp(p["density"] * race.gang) / (1 + letters_lost) ** p["faithfulness"]
            appeal = 1
        if "segments" in switches:
            appeal *= np.exp(p["faithfulness"] * (race.lost - segments_lost))
        if "shared" in switches:
            total = 1 + np.bincount(race.cell, rebuilding)[race.cell]
            rebuilding, analogy = p["analogy"] * rebuilding / total, analogy / total
        weights = appeal * (recall + interference + rebuilding + analogy)
        meant = weights / np.bincount(race.cell, weights)[race.cell]
        said = meant * (same + p["noise"] * slip) / (1 + p["noise"] * race.exposure)
        return np.clip(np.bincount(race.cell, said), 1e-6, 1 - 1e-6)

    return accuracy


def fold(switches, accuracy, items, is_train):
    """Predictions; and from the training lemmas, deviance, dispersion and effective parameters."""
    rates, priors = items.rate.to_numpy()[is_train], priors_of(switches, sorted(set(items["case"])))
    fit = tune(lambda p: accuracy(p)[is_train], rates, CHILDREN, priors)
    if "clustered" in switches:  # More dispersion is the same as tighter priors.
        p = accuracy(fit.parameters)[is_train]
        residuals = pd.Series((rates - p) * np.sqrt(CHILDREN / p / (1 - p)))
        sums = residuals.groupby(items.lemma.to_numpy()[is_train]).sum()
        ratio = max(1, np.sum(sums**2) / (len(rates) - len(priors)) / fit.dispersion)
        priors = {name: prior._replace(sd=prior.sd / ratio**0.5) for name, prior in priors.items()}
        fit = tune(lambda p: accuracy(p)[is_train], rates, CHILDREN, priors)
    predicted = accuracy(fit.parameters)
    shrinkage = [
        np.ptp(logit(np.array(fit.intervals[name]) / prior.most)) / (2 * 1.96 * prior.sd)
        for name, prior in priors.items()
    ]
    deviance = CHILDREN * deviances(rates, predicted[is_train]).sum()
    return predicted, deviance, fit.dispersion, np.sum(1 - np.square(shrinkage))


def folds_of(lexicon, items):
    """Each variant's held-out predictions, and its quasi-AIC in each item's training fold.

    Both have the shape (items, variants). Last comes its quasi-AIC on all the items.
    """
    routes = cache(partial(routes_of, lexicon))
    variants = [
        (switches, accuracy_of(switches, routes("edit" in switches, "common" in switches), items))
        for switches in VARIANTS.values()
    ]

    def compare(is_train):
        fits = [fold(*variant, items, is_train) for variant in variants]
        predicted, deviance, dispersion, size = map(np.array, zip(*fits, strict=True))
        return predicted.T, deviance / dispersion.min() + 2 * size

    predictions, criteria = np.zeros((2, len(items), len(variants)))
    for lemma in items.lemma.unique():
        is_train = (items.lemma != lemma).to_numpy()
        predicted, criteria[~is_train] = compare(is_train)
        predictions[~is_train] = predicted[~is_train]
    return predictions, criteria, compare(np.full(len(items), True))[1]


def held_out_predictions(languages):
    """For each language's lexicon and items, a column for each variant and each way to choose."""
    folds = {language: folds_of(*tables) for language, tables in languages.items()}
    tables = {}
    for language, (predictions, criteria, _) in folds.items():
        elsewhere = sum(whole for other, (*_, whole) in folds.items() if other != language)
        table = pd.DataFrame(predictions, columns=[f"{n}. {v}" for n, v in enumerate(VARIANTS, 1)])
        for name, scores in {
            "**Chosen inside each fold, for all three languages**": criteria + elsewhere,
            "Chosen inside each fold, for its own language alone": criteria,
        }.items():
            table[name] = predictions[np.arange(len(table)), scores.argmin(axis=1)]
        tables[language] = table
    return tables
