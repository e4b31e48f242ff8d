"""`wugsmith grammar rank` and `wugsmith grammar typology`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wugsmith import limits
from wugsmith.cli.common import (
    Column,
    Encoding,
    Json,
    check_model_output,
    check_output,
    group,
    named_columns,
    note,
    print_json,
    print_table,
)
from wugsmith.errors import InputError

if TYPE_CHECKING:
    from wugsmith.stochastic.grammar import Analysis, Language

app = group("Ranked OT and Harmonic Grammar.")

Tableaux = Annotated[Path, typer.Argument(help="In any layout that `grammar fit` reads.")]
Theory = Annotated[str, typer.Option(metavar="ot|hg", help="Rankings, or weights.")]


@app.command()
def rank(
    tableaux: Tableaux,
    theory: Theory = "ot",
    serial: Annotated[
        Path | None,
        typer.Option(metavar="TARGETS", help="Final outputs; the tableaux are then serial steps."),
    ] = None,
    bias: Annotated[
        bool, typer.Option("--bias", help="Rank Max, Dep, Ident and their like as low as can be.")
    ] = False,
    faithfulness: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Rank this as low as can be; repeat for each."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Save the grammar.", callback=check_model_output),
    ] = None,
    page: Annotated[
        Path | None, typer.Option(help="Write tableaux as .html, .tex or .txt.")
    ] = None,
    hasse: Annotated[Path | None, typer.Option(help="Draw a diagram: .png, .pdf or .svg.")] = None,
    frequencies: Annotated[Path | None, typer.Option(help="The winners, in a file.")] = None,
    steps: Annotated[int, typer.Option(min=1, help="Of the search.")] = limits.RANKING_STEPS,
    column: Column = None,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
) -> None:
    """Find a ranking or weights under which every form with a frequency wins."""
    from wugsmith.stochastic import grammar
    from wugsmith.stochastic.grammar.page.sheets import page_format

    for path in filter(None, [output, page, hasse]):
        check_output(path, [tableaux, serial, frequencies])
    if page:
        page_format(page)
    if bias and faithfulness:
        raise InputError("give either --bias, or --faithfulness for each constraint to rank low")
    columns = named_columns(column)
    listed = grammar.read_tableaux(tableaux, encoding, columns=columns, frequencies=frequencies)
    targets = grammar.read_targets(serial, encoding) if serial else None
    found = grammar.rank(
        listed, targets, theory=theory, serial=bool(serial), bias=faithfulness or bias, steps=steps
    )
    if hasse:
        found.hasse().plot(hasse)
    if page:
        found.show().save(page)
    if output:
        found.save(output)

    is_ranked = found.consistent and theory == "ot"
    if as_json:
        record = {"consistent": found.consistent, "strata": []}
        record |= _grammar_of(found) if found.consistent else {}
        if is_ranked:
            record["necessary"] = found.necessary()
            record["conditions"] = [
                {"any": any_of, "over": own} for any_of, own in found.conditions()
            ]
        bounds = grammar.harmonic_bounds(listed, theory=theory)
        record["bounded"] = bounds[bounds["bounded"] != ""].to_dict("records")
        print_json(record | {"conflict": found.conflict.to_dict("records"), "notes": found.notes})
        return
    if found.consistent:
        weights = found.weights.sort_values(ascending=False, kind="stable")
        strata = (weights.max() + 1 - weights).astype(int).rename("stratum")
        print_table((strata if is_ranked else weights).rename_axis("constraint").reset_index())
    else:
        print_table(found.conflict)
    note(str(found))


@app.command()
def typology(
    tableaux: Tableaux,
    theory: Theory = "ot",
    serial: Annotated[
        bool, typer.Option("--serial", help="The tableaux are steps of Harmonic Serialism.")
    ] = False,
    against: Annotated[
        Path | None,
        typer.Option(metavar="STEPS", help="Serial tableaux, to see what only one side predicts."),
    ] = None,
    inputs: Annotated[
        list[str] | None, typer.Option("--input", help="Use only this input; repeat for each.")
    ] = None,
    overt: Annotated[bool, typer.Option("--overt", help="Ignore hidden structure.")] = False,
    limit: Annotated[int | None, typer.Option(min=1, help="The most languages.")] = None,
    column: Column = None,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
) -> None:
    """List every language that some ranking or weights give."""
    from wugsmith.stochastic import grammar

    if serial and against:
        raise InputError("with --against, give the parallel tableaux first, and no --serial")

    def typology_of(path: Path, inputs: list[str] | None, serial: bool) -> grammar.Typology:
        listed = grammar.read_tableaux(path, encoding, columns=named_columns(column))
        return grammar.typology(
            listed, inputs, theory=theory, serial=serial, overt=overt, limit=limit
        )

    found = typology_of(tableaux, inputs or None, serial)
    if against:
        both = {"parallel": found, "serial": typology_of(against, found.inputs, True)}
        table = grammar.compare_typologies(both)
        languages = table.to_dict("records")
    elif as_json:
        languages = [{"outputs": own.outputs, **_grammar_of(own)} for own in found]
    else:
        table = found.table
    if as_json:
        print_json({"n_languages": len(languages), "languages": languages})
    else:
        print_table(table.reset_index())
        note(f"languages: {len(table):,}")


def _grammar_of(found: "Analysis | Language") -> dict[str, Any]:
    weights = {"weights": found.weights.to_dict()} if found.theory == "hg" else {}
    return {"strata": found.strata, **weights}
