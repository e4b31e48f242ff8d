"""Other ways to predict the children's rates than the package's, all with the lemma held out.

`children.py` runs it. None of them ships: they show how far the headline depends on the method.
"""

import numpy as np
import pandas as pd
from scipy.special import logit

from wugsmith.data.children.files import CHILDREN
from wugsmith.stochastic.child.parameters import EASE, PRIORS, ease_of
from wugsmith.stochastic.child.tuning import deviances, tune

EASES = "ease"
VARIANTS = {
    "**The package's model**": {},
    "`monitoring=0`": {"monitoring": 0},
    "`monitoring=1`": {"monitoring": 1},
    "`confusion=0`": {"confusion": 0},
    "`familiarity=0`": {"familiarity": 0},
    "`blocking=0`": {"blocking": 0},
    "The last four together": {"monitoring": 1, "confusion": 0, "familiarity": 0, "blocking": 0},
    "`practice=0`, `repetition=1`": {"practice": 0, "repetition": 1},
    "The same, and no `ease`": {"practice": 0, "repetition": 1, "confusion": 0, EASES: 1},
}
RESAMPLES = 8


class Experiment:
    """One language's items, and fits to any part of them."""

    def __init__(self, model, items):
        cells, right = model.lexicon.cells(items), model.lexicon.right_forms(items)
        self.accuracy = model._routes.scorer(cells, right)
        self.rates = items.rate.to_numpy()
        self.lemmas = np.array([cell.noun.ipa for cell in cells])
        self.eases = {ease_of(cell.case): EASE for cell in cells}

    def fit(self, places, fixed, priors=PRIORS):
        """Predictions; and at `places`, the deviance, dispersion and effective parameters."""
        priors = {name: prior for name, prior in priors.items() if name not in fixed}
        priors |= {} if EASES in fixed else self.eases
        rates, lemmas = self.rates[places], self.lemmas[places]
        fit = tune(lambda p: self.accuracy(p | fixed)[places], rates, lemmas, CHILDREN, priors)
        predicted = np.clip(self.accuracy(fit.parameters | fixed), 1e-6, 1 - 1e-6)
        shrinkage = [
            np.ptp(logit(np.array(fit.intervals[name]) / most)) / (2 * 1.96 * np.hypot(sd, shared))
            for name, (_, most, sd, shared) in priors.items()
        ]
        deviance = CHILDREN * deviances(rates, predicted[places]).sum()
        return predicted, deviance, fit.dispersion, np.sum(1 - np.square(shrinkage))

    def predictions(self, places, elsewhere, rng):
        """What each method predicts for all the items, from the rates at `places`."""
        fits = [self.fit(places, fixed) for fixed in VARIANTS.values()]
        predicted, deviance, dispersion, size = map(np.array, zip(*fits, strict=True))
        nouns = list(pd.Series(places).groupby(self.lemmas[places]).agg(list))
        picks = rng.integers(len(nouns), size=(RESAMPLES, len(nouns)))
        bagged = [self.fit(np.concatenate([nouns[n] for n in pick]), {})[0] for pick in picks]
        pooled = {name: prior._replace(centre=elsewhere[name]) for name, prior in PRIORS.items()}
        return dict(zip(VARIANTS, predicted, strict=True)) | {
            "One of these nine, chosen in each fold by quasi-AIC": predicted[
                np.argmin(deviance / dispersion.min() + 2 * size)
            ],
            "The mean of their predictions": predicted.mean(axis=0),
            f"The mean of fits to {RESAMPLES} resamples of the lemmas": np.mean(bagged, axis=0),
            "Priors centred on the other two languages": self.fit(places, {}, pooled)[0],
        }


def held_out_predictions(model, items, elsewhere):
    """A column for each method. `elsewhere` holds the parameters of other languages."""
    experiment, rng, folds = Experiment(model, items), np.random.default_rng(0), []
    for lemma in np.unique(experiment.lemmas):
        is_held_out = experiment.lemmas == lemma
        columns = experiment.predictions(np.flatnonzero(~is_held_out), elsewhere, rng)
        folds.append(pd.DataFrame(columns, items.index)[is_held_out])
    return pd.concat(folds).loc[items.index]
