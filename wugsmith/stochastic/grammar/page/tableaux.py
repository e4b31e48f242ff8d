"""Tableaux and serial derivations, as a paper prints them."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from wugsmith import limits
from wugsmith.errors import InputError, quote
from wugsmith.stochastic.grammar.categorical.theory import full_name, stage_number
from wugsmith.stochastic.grammar.engine import derivations
from wugsmith.stochastic.grammar.engine.spelling import Labels
from wugsmith.stochastic.grammar.engine.winners import SAME, Categorical
from wugsmith.stochastic.grammar.fit import Fit
from wugsmith.stochastic.grammar.page.candidates import Candidate, Competition
from wugsmith.stochastic.grammar.page.observed import Observed, observed_table
from wugsmith.stochastic.grammar.page.sheets import HAND, Cell, Column, Line, Page, Sheet

BOUNDED = "†"
_LEGEND = f"{BOUNDED} harmonically bounded"
_MOST_STARS = 6


def show_tableau(
    model: Fit,
    word: str,
    *,
    observed: Observed | None = None,
    stage: str = "",
    k: int = 8,
    candidates: Sequence[str] = (),
    **columns: Any,
) -> Page:
    """A tableau for the page, with the pointing hand at the winner or the likeliest candidate.

    Under a ranking it has stars and fatal violations, and dashes between unranked constraints.
    Under weights it has those and the harmonies. A dagger marks a harmonically bounded candidate.

    Args:
        model: A grammar with weights or a ranking, as from `fit`, `with_weights` or `rank`.
        word: The input to the step.
        observed: Observations or tableaux, whose shares are set beside the predicted ones. They
            are not shown in one step of a longer derivation.
        stage: A stratum or rule; by default the first.
        k: How many of the best candidates to show. Observed forms are shown too.
        candidates: The forms to show, in place of the k best. The winner is always shown.
        **columns: Values of covariates, or a speaker. They also select among the observations.

    Returns:
        A page that prints as text, shows in a notebook, and gives HTML and LaTeX.

    Raises:
        InputError: If there is no such stage, or a form cannot be read or is no candidate.
    """
    limits.check_candidates(k)
    model = getattr(model, "model", model)
    chain, number = model.chain, stage_number(model.chain, stage)
    values = model._weights_for(word, columns)[chain.columns[number]]
    competition = Competition(chain, number, chain.spelling.parse(word), values)
    is_whole = not chain.serial and len(chain.stages) == 1
    shares = _shares(model, word, observed, columns) if is_whole else {}

    names = [candidates] if isinstance(candidates, str) else list(candidates)
    wanted = {name: _readings(competition, name) for name in [*names, *shares]}
    faithful = [] if names else [[competition.form]]
    shown = competition.best(1 if names else k, [*wanted.values(), *faithful])
    for name, readings in wanted.items():
        competition.check_shown(name, readings, shown)

    top = shown[0].probability
    is_categorical = isinstance(chain.rule, Categorical)
    hands = [own.probability > (0 if is_categorical else top - SAME) for own in shown]
    sheet = _sheet(competition, shown, hands, competition.stage.title)
    # A ranking that gives just the observed forms has no more to say.
    winners = {chain.spelling.pronounce(own.output) for own in shown if own.probability}
    if shares and not (is_categorical and winners == set(shares) and len(shares) == 1):
        sheet = _with_shares(sheet, model, word, shown, shares, columns)
    return _page([sheet])


def show_derivation(
    model: Fit, word: str, form: str | None = None, *, k: int = 5, **columns: Any
) -> Page:
    """A tableau for each step of a serial or stratal derivation. The hand follows the derivation.

    Args:
        model: A grammar with weights or a ranking, as from `fit`, `with_weights` or `rank`.
        word: The input.
        form: The surface form, whose likeliest derivation is shown; by default the likeliest form.
        k: How many of the best candidates to show at each step.
        **columns: Values of covariates, or a speaker.

    Returns:
        A page that prints as text, shows in a notebook, and gives HTML and LaTeX.

    Raises:
        InputError: If a word cannot be read, no derivation leads to the form, or the derivations
            do not converge.
    """
    limits.check_candidates(k)
    model = getattr(model, "model", model)
    chain, weights = model.chain, model._weights_for(word, columns)
    form = model.candidates(word, k=1, **columns)["form"].iloc[0] if form is None else form
    path, chance = next(model._paths(word, form, 1, columns), ([], 0.0))
    if not chance:
        raise InputError(f"this grammar does not derive {quote(form)} from {quote(word)}")
    sheets: list[Sheet] = []
    for node, reached in pairwise(path):
        if chain.chooses_order(node):
            continue
        number = node.ahead[0]
        competition = Competition(chain, number, node.form, weights[chain.columns[number]])
        shown = competition.best(k, [[reached.form], [node.form]])
        taken = [competition.passed_on(own.output) for own in shown].index(reached.form)
        title = competition.stage.title or (f"Step {len(sheets) + 1}" if chain.serial else "")
        title += ": convergence" if chain.serial and reached.form == node.form else ""
        sheets.append(_sheet(competition, shown, [n == taken for n in range(len(shown))], title))
    summary = derivations.describe(chain, path)
    return _page(sheets, summary if chance == 1 else f"{summary}, with probability {chance:.3g}")


def _page(sheets: list[Sheet], *notes: str) -> Page:
    has_bounded = any(row[0].text.endswith(BOUNDED) for sheet in sheets for row in sheet.rows)
    return Page(sheets, [*notes, *[_LEGEND] * has_bounded])


def _readings(competition: Competition, name: str) -> list[str]:
    """What a user may mean by a candidate's name: a form in full, or as it is heard."""
    spelling = competition.chain.spelling
    if isinstance(spelling, Labels):
        [tableau] = competition.stage.tableaux([competition.form])
        name = spelling.parse(name)
        chain = competition.chain
        full = [o for o in tableau.outputs if name in (spelling.spell(o), full_name(chain, o))]
        return [*full, name]
    form = spelling.parse(name)
    return spelling.readings(name) if form == spelling.surface(form) else [form]


def _shares(
    model: Fit, word: str, observed: Observed | None, columns: Mapping[str, object]
) -> dict[str, float]:
    if observed is None:
        return {}
    table, parse = observed_table(observed), model.chain.spelling.parse
    same = [own for own in table["input"].unique() if parse(str(own)) == parse(word)]
    table = table[table["input"].isin(same) & (table["count"] > 0)]
    for column in columns.keys() & set(table):
        table = table[table[column] == columns[column]]
    totals = table.groupby("form", sort=False)["count"].sum()
    # A response that may be any of several forms has no row of its own.
    return {str(f): n / totals.sum() for f, n in totals.items() if not isinstance(f, tuple)}


def _sheet(
    competition: Competition, shown: list[Candidate], hands: list[bool], title: str
) -> Sheet:
    chain, stage, values = competition.chain, competition.stage, competition.values
    is_strict = competition.is_ranked and isinstance(chain.rule, Categorical)
    spelled = chain.spelling.spell(competition.form)
    columns = [Column(""), Column(f"/{spelled.strip('/')}/", line="none", is_left=True)]
    above = None
    for place in competition.columns:
        is_unranked = is_strict and values[place] == above
        line: Line = "double" if above is None else "dashed" if is_unranked else "solid"
        name = stage.names[place].removeprefix(f"{stage.title}: ")
        columns.append(Column(name, "" if is_strict else _number(values[place]), line))
        above = values[place]

    scores: dict[str, list[str]] = {}
    if not competition.is_ranked:
        scores["H"] = [_number(competition.harmony(own)) for own in shown]
    if not isinstance(chain.rule, Categorical) or shown[0].probability < 1:
        scores["p"] = [_share(own.probability) for own in shown]
    columns += [Column(name, line="solid" if n else "double") for n, name in enumerate(scores)]

    winner = min(shown, key=lambda own: [own.violations[n] for n in competition.columns])
    rows = []
    for place, (own, is_bounded) in enumerate(zip(shown, competition.bounded(shown), strict=True)):
        cells = [Cell(HAND if hands[place] else BOUNDED * is_bounded)]
        cells.append(Cell(full_name(chain, own.output) or "∅"))
        counts = [own.violations[n] for n in competition.columns]
        if is_strict:
            best = (
                counts if own.probability else [winner.violations[n] for n in competition.columns]
            )
            cells += _marks(counts, best)
        else:
            cells += [Cell(_number(count) if count else "") for count in counts]
        rows.append(cells + [Cell(texts[place]) for texts in scores.values()])
    return Sheet(columns, rows, title)


def _marks(counts: Sequence[float], winner: Sequence[float]) -> list[Cell]:
    """Stars, with `!` after the one that loses the contest, and shading beyond it."""
    cells, has_lost = [], False
    for count, allowed in zip(counts, winner, strict=True):
        is_fatal = not has_lost and count > allowed + SAME
        if {count, allowed} <= set(range(_MOST_STARS + 1)) or count == 0:
            before = int(allowed) + 1 if is_fatal and count else int(count)
            text = "*" * before + "!" * is_fatal + "*" * (int(count) - before)
        else:
            text = _number(count) + "!" * is_fatal
        cells.append(Cell(text, is_shaded=has_lost))
        has_lost |= is_fatal
    return cells


def _with_shares(
    sheet: Sheet,
    model: Fit,
    word: str,
    shown: list[Candidate],
    shares: Mapping[str, float],
    columns: Mapping[str, object],
) -> Sheet:
    """Shares are those of a surface form, and stand in the first row that has it."""
    spelling = model.chain.spelling
    surfaces = [spelling.surface(own.output) for own in shown]
    forms = pd.DataFrame({"input": word, "form": map(spelling.spell, surfaces), **columns})
    predicted = np.exp(model.log_probabilities(forms))
    observed = dict.fromkeys(surfaces, 0.0)
    for name, share in shares.items():
        observed[next(own for own in surfaces if own in spelling.readings(name))] += share
    added = [
        [Cell(_share(predicted[place])), Cell(_share(observed[surface]))]
        if place == surfaces.index(surface)
        else [Cell(""), Cell("")]
        for place, surface in enumerate(surfaces)
    ]
    # Where each form is one candidate, its probability need not stand twice.
    is_repeated = sheet.columns[-1].heading == "p" and all(
        row[-1] == more[0] for row, more in zip(sheet.rows, added, strict=True)
    )
    kept = len(sheet.columns) - is_repeated
    headings = [Column("predicted", line="double"), Column("observed")]
    rows = [row[:kept] + more for row, more in zip(sheet.rows, added, strict=True)]
    return Sheet(sheet.columns[:kept] + headings, rows, sheet.title)


def _number(value: float) -> str:
    return f"{round(value, 2) + 0.0:g}".replace("-", "−")


def _share(share: float) -> str:
    return f"{share:.3f}"
