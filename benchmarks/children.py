"""The children's model against their rates: `python benchmarks/children.py [--only SECTION...]`.

With --update, also refit the shipped defaults and draw the plots.
"""

import argparse
import json
import tempfile
import time
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from common import command

import wugsmith as ws
from wugsmith.eval import children as analysis
from wugsmith.stochastic.child.parameters import DEFAULTS_FILE, NEUTRAL, PRIORS
from wugsmith.stochastic.child.tuning import typical

IMAGES = Path(__file__).parent.parent / "docs" / "images"
CODES = {"Polish": "pol", "Estonian": "est", "Finnish": "fin"}
# As the organisers report them: Pearson r, and items with the right form in the top 10.
SUBMISSION_R = {"Polish": 0.231, "Estonian": 0.579, "Finnish": 0.463}
SUBMISSION_TOP_10 = {"Polish": 134 / 150, "Estonian": 121 / 144, "Finnish": 134 / 162}
SHUFFLES = 5
DEVELOPMENT_NOUNS = 50


@cache
def data(language):
    return [ws.data.load("children", CODES[language], split) for split in ("train", "test")]


@cache
def tuned(language):
    return ws.NoisyRetrieval().fit(*data(language))


@cache
def scored(language):
    return analysis.cross_validate(tuned(language), data(language)[1])


def with_parameters_of(sources):
    parameters = typical([tuned(source).parameters for source in sources])
    return ws.NoisyRetrieval(**{name: float(f"{x:.3g}") for name, x in parameters.items()})


def transferred(language):
    """An unfitted model whose parameters come from the other two languages."""
    return with_parameters_of([other for other in CODES if other != language])


def with_lexicon_of(known, model):
    """`model.fit(lexicon)`, without learning again a lexicon that `known` has learned."""
    model._fitted = known._fitted
    return model


@cache
def profile(language):
    items = data(language)[1]
    folds = analysis.held_out(tuned(language), items)
    errors = [analysis.expected_errors(model, items.iloc[places]) for model, places in folds]
    return analysis.error_profile(pd.concat(errors))


def by_language(rows, digits=3, mean=True):
    """A table from `rows(language)`, which maps each row's name to its figure."""
    table = pd.DataFrame({language: rows(language) for language in CODES}, dtype=object)
    if mean:
        table["Mean"] = [
            "" if isinstance(row.iloc[0], str) else row.mean() for _, row in table.iterrows()
        ]
    return table.map(lambda cell: cell if isinstance(cell, str) else f"{cell:.{digits}f}")


def shuffled_r(language, seed):
    items = data(language)[1]
    items = items.assign(rate=np.random.default_rng(seed).permutation(items.rate))
    predicted = np.zeros(len(items))
    for model, places in analysis.held_out(tuned(language), items):
        predicted[places] = np.exp(model.log_probabilities(items.iloc[places]))
    return np.corrcoef(predicted, items.rate)[0, 1]


def agreement():
    def rows(language):
        items, known = data(language)[1], tuned(language)
        own = analysis.agreement(scored(language))
        third, shipped = (
            analysis.agreement(analysis.evaluate(with_lexicon_of(known, model), items))
            for model in (transferred(language), with_parameters_of(CODES))
        )
        return {
            "**Pearson r, lemma held out**": own["pearson_r"],
            "its 95% interval": "{pearson_low:.2f} to {pearson_high:.2f}".format(**own),
            "Spearman's ρ, lemma held out": own["spearman_r"],
            "its 95% interval ": "{spearman_low:.2f} to {spearman_high:.2f}".format(**own),
            "RMSE, lemma held out": own["rmse"],
            "RMSE of the best constant": own["rmse_constant"],
            "Ratio of the two": own["rmse"] / own["rmse_constant"],
            "Accuracy of the likeliest form": own["accuracy"],
            "Its Levenshtein distance, in segments": own["levenshtein"],
            "Pearson r, tuned on the other two languages": third["pearson_r"],
            "RMSE, tuned on the other two languages": third["rmse"],
            f"Pearson r, rates shuffled (mean of {SHUFFLES})": np.mean(
                [shuffled_r(language, seed) for seed in range(SHUFFLES)]
            ),
            "Pearson r of the shipped defaults (**in-sample**)": shipped["pearson_r"],
            "Pearson r of the shared task's submission": SUBMISSION_R[language],
        }

    return by_language(rows)


def unheard(lexicon, items, parameters, name):
    """How each inflector ranks the right forms, once the items' nouns are out of the lexicon."""
    rest = lexicon[~lexicon.lemma.isin(items.lemma) & ~lexicon.lemma_ipa.isin(items.lemma_ipa)]
    found = {}
    for kind in ("edit", "affix", "wug"):
        ranks = analysis.evaluate(ws.NoisyRetrieval(kind, **parameters).fit(rest), items).right_rank
        found[f"{name} in the top 10, `{kind}`"] = 100 * np.mean(ranks > 0)
        found[f"{name} first, `{kind}`"] = 100 * np.mean(ranks == 1)
    return found


def development(lexicon, items):
    """The oblique forms of some nouns that are heard in three such cases, and are not tested."""
    rows = lexicon[(lexicon["case"] != "NOM") & ~lexicon.lemma.isin(items.lemma)]
    cases = rows.groupby("lemma")["case"].nunique()
    return rows[rows.lemma.isin(cases[cases >= 3].sample(DEVELOPMENT_NOUNS, random_state=0).index)]


def new_nouns():
    def rows(language):
        lexicon, items = data(language)
        return {
            **unheard(lexicon, items, transferred(language).fixed, "Test items"),
            "Test items in the submission's top 10": 100 * SUBMISSION_TOP_10[language],
            **unheard(lexicon, development(lexicon, items), NEUTRAL, "Development forms"),
        }

    return by_language(rows, 1)


def errors():
    def rows(language):
        shares = 100 * profile(language)
        return {
            "Errors, as % of answers": shares.error_rate,
            **{f"`{name}`": shares[name] for name in analysis.ERROR_TYPES},
            "Over-regularised": shares.over_regularised,
            "Over-irregularised": shares.over_irregularised,
            "Another form that is more frequent": shares.to_more_frequent,
            "Another form that is less frequent": shares.to_less_frequent,
            "More to less frequent, as a ratio": shares.to_more_frequent / shares.to_less_frequent,
            "That ratio for a blind choice among the noun's forms": (
                shares.rivals_more_frequent / shares.rivals_less_frequent
            ),
        }

    return by_language(rows, 1, mean=False)


def regression():
    def rows(language):
        table = analysis.regress(data(language)[0], scored(language)).set_index("term").iloc[1:]
        return {
            f"{term}, {side}": "{:.2f} ({:.2f}, {:.2f})".format(
                *row[[side, f"{side}_low", f"{side}_high"]]
            )
            for term, row in table.iterrows()
            for side in ("children", "model")
        }

    return by_language(rows, mean=False)


def parameters():
    table = pd.DataFrame({language: tuned(language).params[list(PRIORS)] for language in CODES})
    table.insert(0, "Prior centre", [prior.centre for prior in PRIORS.values()])
    table["Shipped default"] = with_parameters_of(CODES).params
    return table.map("{:.3g}".format).rename("`{}`".format)


def speed():
    def commands(language):
        lexicon, items = (ws.data.fetch("children", CODES[language], s) for s in ("train", "test"))
        with tempfile.TemporaryDirectory() as folder:
            fit = command(
                "child", "fit", lexicon, "-o", model := Path(folder, "model"), "--rates", items
            )
            predict = command("child", "predict", model, items)
        crossval = command("child", "crossval", lexicon, items)
        peak = max(cost.megabytes for cost in (fit, predict, crossval))
        return {
            "`child fit --rates`, then `child predict`": fit.cpu_seconds + predict.cpu_seconds,
            "`child crossval`": crossval.cpu_seconds,
            "Peak memory of the three, MB": f"{peak:.0f}",
        }

    def library(language):
        lexicon, items = data(language)
        start = time.process_time()
        ws.NoisyRetrieval().fit(lexicon, items).predict(items)
        return {
            "`fit` with rates, then `predict`, in Python": time.process_time() - start,
            "Rows of the lexicon; items": f"{len(lexicon):,}; {len(items)}",
        }

    return pd.concat([by_language(rows, 1, mean=False) for rows in (commands, library)])


def draw(folder):
    folder.mkdir(exist_ok=True)
    analysis.plot_rates(scored("Estonian"), folder / "children_rates.png", "Estonian, held out")
    profiles = pd.DataFrame({language: profile(language) for language in CODES})
    analysis.plot_error_types(profiles, folder / "children_errors.png")
    curve = analysis.learning_curve(tuned("Finnish"), data("Finnish")[1])
    analysis.plot_learning_curve(curve, folder / "children_curve.png", "Finnish, simulated")


def markdown(table):
    rows = [["", *table.columns], ["---"] * (1 + table.shape[1]), *table.itertuples()]
    return "".join("| " + " | ".join(cell.strip() for cell in row) + " |\n" for row in rows)


SECTIONS = {
    section.__name__: section
    for section in (speed, parameters, agreement, errors, regression, new_nouns)
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--update", action="store_true")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    options = parser.parse_args()
    for name in filter(options.only.__contains__, SECTIONS):
        print(f"## {name}\n\n{markdown(SECTIONS[name]())}", flush=True)
    if options.update and "parameters" in options.only:
        shipped = with_parameters_of(CODES).parameters
        DEFAULTS_FILE.write_text(json.dumps(shipped, indent=2) + "\n", encoding="utf-8")
    if options.update and "errors" in options.only:
        draw(IMAGES)


if __name__ == "__main__":
    main()
