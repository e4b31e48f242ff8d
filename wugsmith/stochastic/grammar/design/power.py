"""How often an experiment would tell rival grammars apart, by simulation.

Each grammar in turn is the truth. Its speakers differ in their weights, and each chooses one
form of each item. Every grammar is then refitted to the responses, so that a rival gets its best
chance to mimic the truth. Two grammars are compared by a paired t test on the speakers'
log-likelihoods (Vuong 1989). One with more parameters pays a nat for each, as in AIC. That cannot
make the other significantly better, since it is no evidence from the experiment.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from wugsmith import limits
from wugsmith.data.files.notes import note
from wugsmith.data.grammar.observations import Observations
from wugsmith.errors import InputError, quote
from wugsmith.progress import progress
from wugsmith.stochastic.grammar.design.choices import ForcedChoice
from wugsmith.stochastic.grammar.design.items import as_items, check_rivals, likely_responses
from wugsmith.stochastic.grammar.fit import Fit
from wugsmith.stochastic.grammar.fitting.effects import check_names, normal_points

SPEAKERS = (10, 20, 40)
# A guess at how far speakers' weights differ, for a grammar whose fit does not say.
SPEAKER_SD = 0.5
# Speakers are drawn from so many, whose weights have exactly the right mean and covariance.
_POPULATION = 512
# In nats. A smaller lead in all is never significant, even if every speaker shows the same one.
_LEAST_LEAD = 1.0
_ROUNDING = 1e-6

SpeakerSd = float | Mapping[str, float] | None


def power(
    fits: Mapping[str, Fit],
    inputs: Observations,
    *,
    speakers: int | Iterable[int] = SPEAKERS,
    items: int | Iterable[int] | None = None,
    speaker_sd: SpeakerSd = None,
    experiments: int = 200,
    refit: bool = True,
    alpha: float = 0.05,
    lapse: float = 0.01,
    k: int = 10,
    seed: int = 0,
) -> pd.DataFrame:
    """Simulate experiments, to see how many speakers and items tell some grammars apart.

    Args:
        fits: Two or more grammars, by name. Each is the truth in turn.
        inputs: The items, best first, as `disagreements` gives them. List one twice to ask twice.
        speakers: One or more numbers of speakers.
        items: One or more numbers of items, taken from the top of `inputs`. By default all.
        speaker_sd: How far weights differ between speakers: one standard deviation, or some by
            name. By default a fit's own random effects by `speaker`, or else 0.5.
        experiments: How many to simulate of each size.
        refit: Whether the grammars are fitted anew to each experiment, or keep their weights.
        alpha: The level of the two-sided test.
        lapse: The share of responses that are guesses, in the simulation and in the analysis.
        k: An item offers the k likeliest forms of each grammar to choose from.
        seed: The same seed gives the same table.

    Returns:
        A row for each `truth`, and each number of `speakers` and `items`. `power` is the share of
        experiments in which the truth is significantly better than every rival, and `low` and
        `high` are its 95% interval. `best` is the share in which it has the best AIC, and `misled`
        the share in which a rival is significantly better.

    Raises:
        InputError: If there are under two fits, a number is out of range, or a grammar cannot
            read an input.
    """
    check_rivals(fits)
    table = as_items(fits, inputs)
    speaker_counts = _sizes(speakers, "speakers", 2, limits.POWER_SPEAKERS)
    item_counts = _sizes(len(table) if items is None else items, "items", 1, len(table))
    [experiments] = _sizes([experiments], "experiments", 1, limits.POWER_EXPERIMENTS)
    if not (0 < alpha < 1 and 0 < lapse < 1):
        raise InputError("alpha and lapse must be between 0 and 1")
    limits.check_seed(seed)
    if isinstance(speaker_sd, Mapping):
        check_names(speaker_sd, [name for fit in fits.values() for name in fit.chain.names])
    shifts = [_speakers_shifts(name, fit, speaker_sd) for name, fit in fits.items()]
    offered = likely_responses(fits, table[: max(item_counts)], k)

    rows = {}
    for item_count in item_counts:
        own = offered[offered.index < item_count]
        grammars = [ForcedChoice(fit, own, lapse) for fit in fits.values()]
        populations = [of.speakers_chances(s) for of, s in zip(grammars, shifts, strict=True)]
        for truth, name in enumerate(fits):
            for speaker_count in speaker_counts:
                design = _Design(grammars, populations, own.index.to_numpy(), speaker_count)
                rng = np.random.default_rng([seed, truth, speaker_count, item_count])
                scores, costs = design.scores(truth, experiments, refit, rng)
                size = {"truth": name, "speakers": speaker_count, "items": item_count}
                rows[truth, item_count, speaker_count] = size | _verdicts(
                    scores, costs, truth, alpha
                )
    return pd.DataFrame([rows[key] for key in sorted(rows)])


def _sizes(given: int | Iterable[int], what: str, least: int, most: int) -> list[int]:
    sizes = list(given) if isinstance(given, Iterable) else [given]
    if not sizes or not all(isinstance(n, Integral) and least <= n <= most for n in sizes):
        raise InputError(f"the number of {what} must be from {least} to {most:,}, not {given}")
    return sorted(set(map(int, sizes)))


def _speakers_shifts(name: str, fit: Fit, speaker_sd: SpeakerSd) -> np.ndarray:
    """What each of the population adds to the weights: (weights, speakers)."""
    names = fit.chain.names
    if speaker_sd is None and "speaker" in fit.effects.random:
        scale = fit.effects.loadings["speaker"] @ fit.effects.scale(fit._theta, "speaker")
        return scale @ normal_points(scale.shape[1], _POPULATION)
    if speaker_sd is None:
        note(f"{quote(name)} has no effects by speaker; taking speaker_sd to be {SPEAKER_SD}")
        speaker_sd = SPEAKER_SD
    by_name = speaker_sd if isinstance(speaker_sd, Mapping) else dict.fromkeys(names, speaker_sd)
    deviations = np.array([by_name.get(weight, 0) for weight in names], dtype=float)
    if not (np.isfinite(deviations) & (deviations >= 0)).all():
        raise InputError(f"speaker_sd must be 0 or more, not {speaker_sd}")
    size = max(_POPULATION, 1 << (4 * len(names)).bit_length())
    return deviations[:, None] * normal_points(len(names), size)


@dataclass(frozen=True)
class _Design:
    """Experiments of one size."""

    grammars: list[ForcedChoice]
    populations: list[np.ndarray]  # For each grammar, probabilities (forms, speakers).
    item: np.ndarray  # Each form's item.
    speakers: int

    def scores(
        self, truth: int, experiments: int, refit: bool, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Log-likelihoods (grammars, experiments, speakers), and each one's count of parameters."""
        responses = [self._responses(truth, rng) for _ in range(experiments)]
        if not refit:
            logs = [np.log(population.mean(axis=1)) for population in self.populations]
            scores = [[own[chosen].sum(axis=1) for chosen in responses] for own in logs]
            return np.array(scores), np.zeros(len(scores))
        expected = self.speakers * self.populations[truth].mean(axis=1)
        refits = [self._refitted(of, expected, responses) for of in self.grammars]
        return np.array([own for own, _ in refits]), np.array([cost for _, cost in refits])

    def _responses(self, truth: int, rng: np.random.Generator) -> np.ndarray:
        """The forms that are chosen: (speakers, items)."""
        population, items = self.populations[truth], self.item[-1] + 1
        chances = population[:, rng.integers(population.shape[1], size=self.speakers)]
        # Each item's chances sum to 1, so its forms divide the stretch from its number to the next.
        points = np.arange(items) + rng.random((self.speakers, items))
        each = zip(chances.cumsum(axis=0).T, points, strict=True)
        return np.array([ends[:-1].searchsorted(own) for ends, own in each], dtype=np.int32)

    def _refitted(
        self, grammar: ForcedChoice, expected: np.ndarray, responses: list[np.ndarray]
    ) -> tuple[list[np.ndarray], int]:
        # Every refit is a short way from the fit to the expected counts.
        start = grammar.settle(expected)
        information = grammar.information(start, expected)
        scores = []
        for chosen in progress(responses, "experiment"):
            counts = np.bincount(chosen.ravel(), minlength=len(expected)).astype(float)
            logs = np.log(grammar.chances(grammar.refit(counts, start, information)))
            scores.append(logs[chosen].sum(axis=1))
        return scores, grammar.estimable(start, expected)


def _verdicts(scores: np.ndarray, costs: np.ndarray, truth: int, alpha: float) -> dict[str, float]:
    _, experiments, speakers = scores.shape
    leads = scores[truth] - np.delete(scores, truth, axis=0)
    lead, error = leads.sum(axis=2), leads.std(axis=2, ddof=1) * np.sqrt(speakers)
    extra = (costs[truth] - np.delete(costs, truth))[:, None]
    margin = np.maximum(stdtrit(speakers - 1, 1 - alpha / 2) * error, _LEAST_LEAD)
    share = float((lead - extra.clip(min=0) > margin).all(axis=0).mean())
    # Wilson's interval.
    z = ndtri(0.975)
    middle = (experiments * share + z**2 / 2) / (experiments + z**2)
    half = z * np.sqrt(experiments * share * (1 - share) + z**2 / 4) / (experiments + z**2)
    return {
        "power": share,
        "low": round(max(middle - half, 0), 12),
        "high": round(min(middle + half, 1), 12),
        "best": float((lead - extra > _ROUNDING).all(axis=0).mean()),
        "misled": float((lead - extra.clip(max=0) < -margin).any(axis=0).mean()),
    }
