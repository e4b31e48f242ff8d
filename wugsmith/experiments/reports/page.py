"""One HTML page that needs no other file, or its main tables as LaTeX."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd

from wugsmith.data.files.latex import escaped
from wugsmith.data.files.table import StrPath
from wugsmith.data.files.writing import replacing
from wugsmith.data.typology.directory import known_glottocode
from wugsmith.errors import InputError, quote
from wugsmith.eval.across import families_of
from wugsmith.eval.metrics import is_loss
from wugsmith.eval.sampling import diversity
from wugsmith.experiments.reports.comparison import Comparison
from wugsmith.experiments.reports.plots import embedded_plot
from wugsmith.experiments.sweeps.results import Results, read_results
from wugsmith.experiments.sweeps.tasks import TASKS
from wugsmith.version import __version__


def report(results: pd.DataFrame | StrPath, output: StrPath, metric: str | None = None) -> None:
    """Write up the results of a sweep as one page.

    Args:
        results: A sweep's table, or its folder.
        output: An `.html` file, or a `.tex` file for the tables alone.
        metric: What to compare by. By default, each task's own main metric.

    Raises:
        InputError: The results cannot be read, or lack the metric, or `output` has another ending.
    """
    if Path(output).suffix.lower() not in (".html", ".htm", ".tex"):
        raise InputError(f"{output}: a report's name must end in .html or .tex")
    table = results if isinstance(results, pd.DataFrame) else read_results(results)
    done = table[(table.status != "failed") & np.isfinite(table.value)]
    if metric and metric not in set(done.metric):
        raise InputError(f"{quote(metric)} is not a metric of these results")
    with warnings.catch_warnings(record=True) as notes:
        warnings.simplefilter("always", UserWarning)
        families, sample = _languages(done.language.unique().tolist())
    comparisons = list(_comparisons(done, metric, families, Path(table.attrs.get("folder", "."))))
    if Path(output).suffix.lower() == ".tex":
        if not comparisons:
            raise InputError("no run is done, so there are no tables")
        if (table.status == "failed").any():
            warnings.warn("some runs failed, and are not in the tables", stacklevel=2)
        tables = [(own.table(), own.title) for own in comparisons if len(own.scores)]
        for own in comparisons:
            tables += [(matrix, f"{own.title}: {name}") for name, matrix in own.matrices().items()]
        text = "\n".join(latex(*captioned) for captioned in tables)
    else:
        pages = jinja2.Environment(
            loader=jinja2.PackageLoader(__package__, "."), autoescape=True, trim_blocks=True
        )
        failed = table.loc[
            table.status == "failed", ["task", "tested_on", "model", "settings", "error"]
        ]
        text = pages.get_template("page.html").render(
            comparisons=comparisons,
            plot=embedded_plot,
            latex=latex,
            sample=sample,
            notes=[str(note.message) for note in notes],
            failed=failed.set_index("task"),
            version=__version__,
        )
    with replacing(output) as stream:
        stream.write(text.encode())


def latex(table: pd.DataFrame, caption: str) -> str:
    """For the package booktabs."""
    cells = table.reset_index().map(escaped).rename(columns=escaped)
    layout = "l" + "r" * table.shape[1]
    return cells.to_latex(index=False, caption=escaped(caption), column_format=layout)


def _languages(names: list[str]) -> tuple[dict[str, str], dict[str, Any] | None]:
    """Each language's family, and the diversity of them all."""
    try:
        families, codes = families_of(names), list(filter(None, map(known_glottocode, names)))
        return families, diversity(codes) if len(set(codes)) > 1 else None
    except InputError as error:
        warnings.warn(f"each language counts as a family, because {error}", stacklevel=2)
        return dict(zip(names, names, strict=True)), None


def _comparisons(
    rows: pd.DataFrame, metric: str | None, families: dict[str, str], folder: Path
) -> Iterator[Comparison]:
    rows = rows.assign(system=(rows.model + " " + rows.settings).str.strip())
    for column in ("trained_on", "tested_on"):  # A table of the user's own may lack them.
        rows[column] = rows[column].where(rows[column] != "", rows.language)
    for (name, data), own in rows.groupby(["task", "data"], sort=False):
        usual = TASKS[str(name)].metric if name in TASKS else None
        shown = next(str(m) for m in (metric, usual, *own.metric) if m in set(own.metric))
        by_domain = dict(zip(own.tested_on, own.language.map(families), strict=True))
        title = ": ".join(filter(None, map(str, (name, data)))) or shown
        yield Comparison(title, own, shown, not is_loss(shown), by_domain, Results(folder))
