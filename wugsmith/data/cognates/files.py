"""Files of cognate sets: wide tables, LingPy wordlists, and predictions."""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from unicodedata import normalize

import pandas as pd
import regex

from wugsmith.data.cognates.sets import segment_ipa, segmented
from wugsmith.data.files.table import StrPath, Table, read_table
from wugsmith.errors import InputError, quote

_LABEL = regex.compile(
    r"|#|no\.?|number|index|(cog(nate)?|set)?[ _-]?(set)?[ _-]?(ids?)?|cognate|"
    r"character|concept|gloss|meaning|item|word|key|label|notes?|comments?"
)
_ANCESTOR = regex.compile(r"proto.*|form|ancestor|reconstruction|etymon")
_DATA = regex.compile(r"\d+|[-?]|\*\S*|.*[˥˦˧˨˩ː].*|\S{1,3}( \S{1,3}){2,}")
_HAN = regex.compile(r"\p{Han}")
_IN_NO_SET = ("0", "-", "?", "na", "n/a", "nan")
_WORDLIST = {
    **dict.fromkeys(["doculect", "language", "taxon", "taxa"], "doculect"),
    **{name: name for name in ("tokens", "segments", "ipa", "form", "cogids", "cogid")},
}


def read_cognates(
    path: StrPath,
    ancestor: str | None = None,
    *,
    id_column: str | None = None,
    daughters: Sequence[str] | None = None,
    encoding: str = "utf-8",
) -> pd.DataFrame:
    """A wide table or a LingPy wordlist, as columns `id`, `form` and one for each daughter.

    `ancestor` names the protolanguage, whose forms go under `form`. By default it is the language
    whose name starts with "Proto", or else a wide table's first. Input for a fitted model names
    that model's `daughters`, and need have no ancestor.
    """
    table = read_table(path, encoding)
    if (header := _wordlist_header(table)) is not None:
        wide, labels = _read_wordlist(table, header), ["id"]
    else:
        wide = _read_wide(table)
        named = {_key(name) for name in [*(daughters or []), ancestor] if name}
        labels = _labels(wide, named)
    if id_column:
        labels.insert(0, _find(table, id_column, list(wide)))
    languages = [column for column in wide if column not in labels]
    ancestor = _ancestor(table, languages, ancestor, daughters, first=header is None)
    names = {name: name for name in languages if name != ancestor}
    if daughters is not None:
        known = {_key(name): name for name in daughters}
        others = [name for name in names if _key(name) not in known]
        if others and not labels and others[0] == wide.columns[0]:
            labels.append(others.pop(0))
        names = {name: known[_key(name)] for name in names if _key(name) in known}
        if not names:
            raise InputError(f"{path}: none of the daughters is here: {', '.join(daughters)}")
        if others:
            message = f"{path}: the model knows no {', '.join(others)}, and leaves it out"
            warnings.warn(message, stacklevel=2)
    if not names and not ancestor:
        raise InputError(f"{path}: expected a header that names the ancestor and its daughters")

    names = ({ancestor: "form"} if ancestor else {}) | names
    sets = segmented(wide[list(names)].set_axis(list(names.values()), axis=1), table.error)
    sets.insert(0, "id", wide[labels[0]] if labels else list(map(str, range(1, len(wide) + 1))))
    sets.attrs = {"ancestor": ancestor, "file": table.name}
    return sets


def read_protoforms(path: StrPath, encoding: str = "utf-8") -> pd.DataFrame:
    """The best protoform of each set in a table of predictions, as `id` and `form`."""
    table = read_table(path, encoding)
    names = {"id": "id", "rank": "rank", "protoform": "form", "form": "form"}
    rows = table.records(names, ["id", "form"])
    if "rank" in rows:
        rows = rows[[table.number(cell, line) == 1 for line, cell in rows["rank"].items()]]
    return segmented(rows[["id", "form"]], table.error)


def _key(name: str) -> str:
    return normalize("NFKC", name).strip().casefold()


def _find(table: Table, name: str, names: list[str]) -> str:
    for candidate in names:
        if _key(candidate) == _key(name):
            return candidate
    raise InputError(f"{table.name}: there is no {quote(name)}; choose from {', '.join(names)}")


def _ancestor(
    table: Table, languages: list[str], name: str | None, known: Sequence[str] | None, first: bool
) -> str | None:
    if name and (known is None or _key(name) in map(_key, languages)):
        return _find(table, name, languages)
    languages = [other for other in languages if _key(other) not in map(_key, known or [])]
    likely = [other for other in languages if _ANCESTOR.fullmatch(_key(other))]
    if known is not None or len(likely) == 1:
        return likely[0] if likely else None
    if likely or not first:
        raise InputError(
            f"{table.name}: name the ancestor with --ancestor; "
            f"choose from {', '.join(likely or languages)}"
        )
    return languages[0] if languages else None


def _read_wide(table: Table) -> pd.DataFrame:
    """Every column under its heading. Rows above the header, with far fewer cells, are a title."""
    filled = [sum(map(bool, row)) for row in table.rows[:20]]
    start = next(at for at, cells in enumerate(filled) if 2 * cells > max(filled))
    header, seen = table.rows[start], set()
    for name in filter(None, header):
        if _key(name) in seen:
            raise table.error(table.lines[start], f"two columns are named {quote(name)}")
        seen.add(_key(name))
    if (
        2 * sum(bool(_DATA.fullmatch(name)) for name in header) >= len(header)
        or header[0].isdigit()
    ):
        raise table.error(table.lines[start], "expected a header that names the languages")
    places = {name: place for place, name in reversed(list(enumerate(header)))}
    for row, line in zip(table.rows[start + 1 :], table.lines[start + 1 :], strict=True):
        unnamed = [c for at, c in enumerate(row) if at and c and not "".join(header[at : at + 1])]
        if unnamed:
            raise table.error(line, f"{quote(unnamed[0])} is in a column with no heading")
    wide = table.columns(dict(sorted(places.items(), key=lambda item: item[1])), start + 1)
    return wide.drop(columns=[""]) if "" in wide and not any(wide[""]) else wide


def _labels(wide: pd.DataFrame, languages: set[str]) -> list[str]:
    """The columns that hold no language: by their heading, or as a first one of serial numbers
    or Han characters."""
    labels = [name for name in wide if _LABEL.fullmatch(_key(name))]
    first = wide.columns[0]
    if first not in labels and not _ANCESTOR.fullmatch(_key(first)):
        cells = [cell for cell in wide[first] if cell]
        stems = {regex.sub(r"[\d._-]+$", "#", cell) for cell in cells}
        numbered = (
            len(stems) == 1 and min(stems).endswith("#") and (len(cells) > 1 or stems == {"#"})
        )
        if numbered or 2 * sum(map(bool, map(_HAN.match, cells))) > len(cells):
            labels.insert(0, first)
    return [name for name in labels if _key(name) not in languages]


def _wordlist_header(table: Table) -> int | None:
    for position, row in enumerate(table.rows[:100]):
        if "doculect" in (_WORDLIST.get(cell.casefold()) for cell in row):
            return position
    return None


def _read_wordlist(table: Table, header: int) -> pd.DataFrame:
    """One row for each cognate id. With COGIDS, each morpheme between `+` has an id of its own."""
    kept = [at for at in range(header, len(table.rows)) if not table.rows[at][0].startswith("#")]
    body = Table(table.name, [table.rows[at] for at in kept], [table.lines[at] for at in kept])
    words = body.records(_WORDLIST, ["doculect"])
    text = next((name for name in ("tokens", "segments", "ipa", "form") if name in words), None)
    cognacy = next((name for name in ("cogids", "cogid") if name in words), None)
    if not text or not cognacy:
        raise table.error(body.lines[0], "a wordlist needs TOKENS or IPA, and COGID or COGIDS")
    cells: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    lines: dict[str, int] = {}
    for line, language, word, ids in words[["doculect", text, cognacy]].itertuples():
        if not language:
            raise table.error(line, "the language is empty")
        if text in ("ipa", "form"):
            word = " ".join(segment_ipa(word))
        else:  # In LingPy, `á/a` is the source's spelling and the sound that it stands for.
            word = " ".join(token.rpartition("/")[2] for token in word.split())
        parts, numbers = word.split("+") if cognacy == "cogids" else [word], _key(ids).split()
        numbers = [number.removesuffix(".0") for number in numbers]
        if numbers and len(parts) != len(numbers):
            raise table.error(line, f"{len(parts)} morphemes have {len(numbers)} cognate ids")
        for number, part in zip(numbers, parts, strict=False):
            if number not in _IN_NO_SET:
                lines.setdefault(number, line)
                cells[number][language].append(part)
    rows = [{name: "/".join(forms) for name, forms in cells[n].items()} for n in cells]
    index = pd.Index(lines.values(), name="line")
    wide = pd.DataFrame(rows, index, sorted(set(words.doculect))).fillna("")
    wide.insert(0, "id", list(cells))
    return wide
