"""`wugsmith korean`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from wugsmith.cli.common import (
    Column,
    Encoding,
    Json,
    Output,
    Seed,
    check_output,
    group,
    named_columns,
    note,
    print_record,
    print_table,
    read_together,
)
from wugsmith.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from wugsmith.data.files.table import Table

app = group("Fit and compare grammars of Korean.")

Notation = Annotated[
    Literal["romanisation", "ipa"],
    typer.Option(help="Of stems and suffixes that are not in Hangul."),
]
SpeakerEffects = Annotated[bool, typer.Option(help="Let each process's rate vary by speaker.")]
StemEffects = Annotated[bool, typer.Option(help="Let the deletion of /l/ vary by stem.")]
_GRAMMARS = (
    "parallel, opaque-parallel, stratal, serial, rules-mixture, an order such as rules-TSNL, "
    "or average (of stratal and rules-TSNL)"
)


@app.command()
def fit(
    responses: Annotated[
        list[Path],
        typer.Argument(help="Experiments or corpora, and if you wish a dictionary or backgrounds."),
    ],
    output: Output,
    grammar: Annotated[str, typer.Option(help=f"One of {_GRAMMARS}.")] = "stratal",
    speaker_effects: SpeakerEffects = True,
    stem_effects: StemEffects = True,
    notation: Notation = "romanisation",
    column: Column = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Fit a grammar, and print its weights."""
    import pandas as pd

    from wugsmith.data.korean.files import BACKGROUNDS, DICTIONARY, kind_of
    from wugsmith.stochastic import korean

    check_output(output, responses)
    readers = {
        "responses": lambda table, columns: _responses(table, notation, columns),
        "dictionary": lambda table, columns: korean.read_dictionary(
            table, notation, columns=DICTIONARY.own(columns)
        ),
        "backgrounds": lambda table, columns: korean.read_backgrounds(
            table, columns=BACKGROUNDS.own(columns)
        ),
    }
    tables: dict[str, pd.DataFrame] = {}
    for table, columns in read_together(responses, column, encoding):
        if (kind := kind_of(table, columns=columns)) != "responses" and kind in tables:
            raise InputError(f"{table.name}: give only one file of this kind ({kind})")
        tables[kind] = pd.concat([tables.get(kind), readers[kind](table, columns)])
    if "responses" not in tables:
        raise InputError(f"{responses[0]}: there are no responses; add an experiment or a corpus")
    model = korean.KoreanModel(grammar, speaker_effects, stem_effects).fit(**tables)
    model.save(output)
    print_table(model.summary().astype(object).fillna("NA").reset_index(names="parameter"))
    note(f"log-likelihood {model.llf:.1f}, BIC {model.bic:.1f}, n {model.nobs:g}")


@app.command()
def predict(
    model: Path,
    items: Path,
    notation: Notation = "romanisation",
    column: Column = None,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
) -> None:
    """Give every outcome of each word its probability. Hangul comes back as IPA.

    ITEMS has `stem` and `suffix`, and may have a `class`: verb, noun or irregular.
    """
    from wugsmith.data.korean.files import read_items
    from wugsmith.experiments.registry import load

    fitted = load(model, "korean")
    words = read_items(items, notation, encoding, columns=named_columns(column))
    table = fitted.outcomes(words, notation)
    print_table(table.astype(object).where(table.notna(), None if as_json else "NA"), as_json)


@app.command()
def score(
    model: Path,
    responses: Path,
    by: Annotated[
        Literal["frequency", "feature"] | None,
        typer.Option(help="Losses by stem frequency, or accuracy by feature beside baselines."),
    ] = None,
    notation: Notation = "romanisation",
    column: Column = None,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
) -> None:
    """Score responses, in nats per response."""
    from wugsmith.experiments.registry import load
    from wugsmith.stochastic import korean

    fitted = load(model, "korean")
    [(table, columns)] = read_together([responses], column, encoding)
    rows = _responses(table, notation, columns)
    if by == "frequency":
        print_table(korean.score_by_frequency(fitted, rows), as_json)
    elif by == "feature":
        print_table(korean.accuracies(fitted, rows).reset_index(), as_json)
    else:
        print_record(korean.score(fitted, rows), as_json)


@app.command()
def compare(
    train: Path,
    test: Path,
    grammar: Annotated[
        list[str] | None, typer.Option(help="Repeat it to choose some; by default, all.")
    ] = None,
    plot: Annotated[Path | None, typer.Option(help="Draw the table: .png, .pdf or .svg.")] = None,
    speaker_effects: SpeakerEffects = True,
    stem_effects: StemEffects = True,
    seed: Seed = 0,
    notation: Notation = "romanisation",
    column: Column = None,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
) -> None:
    """Fit each grammar to TRAIN, and compare them on TEST."""
    from wugsmith.stochastic import korean

    if plot:
        from wugsmith.eval.comparison_plot import plot_comparison, plot_format

        plot_format(plot)
        check_output(plot, [train, test])
    files = read_together([train, test], column, encoding)
    seen, held_out = (_responses(file, notation, columns) for file, columns in files)
    names = grammar or korean.GRAMMARS
    table = korean.compare(seen, held_out, names, speaker_effects, stem_effects, seed)
    print_table(table, as_json)
    if plot:
        plot_comparison(table, plot)


def _responses(table: "Table", notation: Notation, columns: dict[str, Any]) -> "pd.DataFrame":
    from wugsmith.data.korean.coding import uncoded
    from wugsmith.data.korean.files import read_responses

    rows, path = read_responses(table, notation, columns=columns), table.name
    if set_aside := rows.attrs["set_aside"]:
        note(f"note: {path}: responses with no features, set aside: {set_aside}")
    if lines := uncoded(rows):
        note(
            f"note: {path}: responses with a feature that is not coded at their juncture, and "
            f"that is ignored: {len(lines)}, first on line {lines[0]}"
        )
    return rows
