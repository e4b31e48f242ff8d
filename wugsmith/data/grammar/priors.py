"""Gaussian priors on weights, as maxent.ot and the MaxEnt Grammar Tool keep them."""

from typing import TYPE_CHECKING
from unicodedata import normalize

import pandas as pd

from wugsmith.data.files.roles import Columns, Kind, Layout, Role, unheaded
from wugsmith.data.files.table import Source, as_table
from wugsmith.errors import InputError, quote

if TYPE_CHECKING:
    from wugsmith.data.grammar.tableaux import Tableaux

PRIORS = Kind(
    "a table of priors",
    roles=[
        Role("constraint", loose=["constraints", "constraint name", "name"]),
        Role("mu", ["mean", "μ"]),
        Role("sigma", ["sd", "standard deviation", "σ"]),
        Role("variance", ["var", "sigma2", "sigma^2", "sigma squared", "σ2", "σ^2"]),
    ],
    needs=[["mu", "sigma"], ["mu", "variance"]],
    layouts=[
        Layout(["constraint", "mu", "sigma"], lambda rows: rows["mu"].str.contains(r"\d").any())
    ],
    keeps_others=True,
)


def read_priors(
    source: Source,
    variances: bool = False,
    encoding: str = "utf-8",
    *,
    columns: Columns = None,
    tableaux: "Tableaux | None" = None,
) -> pd.DataFrame:
    """Read rows of constraint, mu and sigma.

    Args:
        source: A file or a DataFrame. Without a header, the columns come in that order.
        variances: Whether the third column is sigma squared, as in the MaxEnt Grammar Tool. A
            column headed `variance` is read so in any case.
        encoding: Of a text file without a byte-order mark.
        columns: Headings for the roles `constraint`, `mu`, `sigma` and `variance`.
        tableaux: If given, each name must be one of their constraints, or its abbreviation.

    Returns:
        Columns `mu` and `sigma`, indexed by constraint.

    Raises:
        InputError: If a constraint is unknown or listed twice, or a sigma is not above 0.
    """
    if isinstance(source, pd.DataFrame) and not pd.api.types.is_integer_dtype(source.index):
        source = source.reset_index()
    table = as_table(source, encoding)
    found = PRIORS.read(PRIORS.untitled(table, columns), columns)
    names, others = found.rows.get("constraint"), list(found.others)
    if names is None:  # The first column holds the names, whatever its heading.
        if 0 not in found.other_places.values():
            raise InputError(f"{table.name}: expected the constraints' names in the first column")
        names = found.others[others.pop(0)]
    spread = "sigma" if "sigma" in found.rows else "variance"
    found.note_unused([name for name in others if name != unheaded(0)])
    if spread == "sigma" and "variance" in found.rows:
        found.note_unused([found.headings["variance"]])
    power = 0.5 if variances or spread == "variance" else 1
    priors: dict[str, tuple[float, float]] = {}
    rows = zip(names.items(), found.numbers("mu"), found.numbers(spread), strict=True)
    for (line, written), mu, width in rows:
        name = normalize("NFC", written)
        if not name:
            raise table.error(line, "a constraint has no name")
        if tableaux:
            meant = _meant(name, tableaux)
            if len(meant) != 1:
                cause = "stands for several constraints" if meant else "is not a constraint"
                raise table.error(line, f"{quote(name)} {cause} of {tableaux.name}")
            name = meant[0]
        if name in priors:
            raise table.error(line, f"two constraints are named {quote(name)}")
        if width <= 0:
            raise table.error(line, "sigma must be above 0")
        priors[name] = mu, width**power
    return pd.DataFrame.from_dict(priors, orient="index", columns=["mu", "sigma"])


def _meant(name: str, tableaux: "Tableaux") -> list[str]:
    if name in tableaux.constraints:
        return [name]
    pairs = zip(tableaux.constraints, tableaux.abbreviations, strict=False)
    return [full for full, short in pairs if short == name]
