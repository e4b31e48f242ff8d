"""Tables for the page, written as text, HTML or LaTeX."""

import html
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias
from unicodedata import combining

from wugsmith.data.files.latex import escaped
from wugsmith.data.files.table import StrPath
from wugsmith.data.files.writing import replacing
from wugsmith.errors import InputError

Line: TypeAlias = Literal["none", "solid", "dashed", "double"]

HAND = "☞"

_BORDERS = {"none": "none", "solid": "1px solid", "dashed": "1px dashed", "double": "3px double"}
_BARS = {"none": " ", "solid": "|", "dashed": ":", "double": "‖"}
_DASHES = (
    r"!{\lower\dp\strutbox\vbox to\normalbaselineskip"
    r"{\xleaders\vbox{\kern1pt\hrule width.4pt height2pt\kern1pt}\vfill}}"
)
_RULES = {"none": "", "solid": "|", "dashed": _DASHES, "double": "||"}
# Fonts for phonetics lack some of these signs, and TeX would curl the quotes.
_MATH = {"≫": "gg", "→": "rightarrow", "∅": "emptyset", "†": "dagger", "α": "alpha", "σ": "sigma"}
_MATH |= {"μ": "mu", "ω": "omega", "φ": "varphi", "Σ": "Sigma", "γ": "gamma", "δ": "delta"}
_SIGNS = str.maketrans(
    {sign: f"$\\{command}$" for sign, command in _MATH.items()}
    | {HAND: r"\pointinghand", "'": r"\textquotesingle{}", "`": r"\textasciigrave{}"}
    | {'"': r"\textquotedbl{}"}
)
# The first of these that is installed is used. Each has the IPA.
_FONTS = ["Charis SIL", "Doulos SIL", "Gentium Plus", "CMU Serif", "DejaVu Serif", "Noto Serif"]
_LAST_FONT = "Times New Roman"
# The hand comes from Zapf Dingbats if TeX has that font, unless the document defines its own.
_DEFINE_HAND = r"""\providecommand{\pointinghand}{%
\IfFontExistsTF{pzdr}{{\usefont{U}{pzd}{m}{n}\symbol{43}}}{%
\IfFontExistsTF{DejaVu Sans}{{\fontspec{DejaVu Sans}☞}}{$\Rightarrow$}}}"""
_PREAMBLE = r"""% !TeX program = xelatex
\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{array, fontspec, graphicx}
\usepackage[table]{xcolor}
\pagestyle{empty}
\tracinglostchars=2
"""
_HTML_HEAD = '<!DOCTYPE html>\n<meta charset="utf-8">\n<title>Tableaux</title>\n'


class Cell(NamedTuple):
    """A shaded cell does not matter to the outcome."""

    text: str
    is_shaded: bool = False


class Column(NamedTuple):
    """A heading, perhaps a weight below it, and the line to the left."""

    heading: str
    weight: str = ""
    line: Line = "solid"
    is_left: bool = False


@dataclass(frozen=True)
class Sheet:
    """One table, with a line of text above it."""

    columns: list[Column]
    rows: list[list[Cell]]
    title: str = ""

    def header(self) -> list[list[Cell]]:
        """A row of headings, and one of weights if there are any."""
        rows = [[own.heading for own in self.columns], [own.weight for own in self.columns]]
        return [[Cell(text) for text in row] for row in rows if any(row)]

    def to_text(self) -> str:
        """For a terminal."""
        rows = self.header() + self.rows
        widths = [max(_width(cell.text) for cell in own) for own in zip(*rows, strict=True)]
        lines = []
        for row in rows:
            line = ""
            for cell, column, width in zip(row, self.columns, widths, strict=True):
                room = width - _width(cell.text)
                before = 0 if column.is_left else room // 2
                line += f"{_BARS[column.line]} {' ' * before}{cell.text}{' ' * (room - before)} "
            lines.append(line + "|")
        lines.insert(len(self.header()), "-" * _width(lines[0]))
        return "\n".join(filter(None, [self.title, *lines]))

    def to_html(self) -> str:
        """With its styles inline, so that they survive in a notebook or a word processor."""

        def written(row: list[Cell], tag: str) -> str:
            cells = []
            for cell, column in zip(row, self.columns, strict=True):
                style = f"border-left:{_BORDERS[column.line]};padding:0.15em 0.5em;text-align:"
                style += "left" if column.is_left else "center"
                style += ";background:rgba(128,128,128,0.25)" if cell.is_shaded else ""
                cells.append(f'<{tag} style="{style}">{_html(cell.text)}</{tag}>')
            return f'<tr style="border-top:1px solid;background:none">{"".join(cells)}</tr>\n'

        head = "".join(written(row, "th") for row in self.header())
        body = "".join(written(row, "td") for row in self.rows)
        style = "border-collapse:collapse;border:1px solid;margin:0.5em 0"
        table = (
            f'<table style="{style}">\n<thead>\n{head}</thead>\n<tbody>\n{body}</tbody>\n</table>'
        )
        return _paragraph(self.title) + table

    def to_latex(self) -> str:
        """A `tabular`, which shrinks if it is wider than the line."""

        def written(row: list[Cell]) -> str:
            cells = (r"\cellcolor{black!12}" * own.is_shaded + _latex(own.text) for own in row)
            return " & ".join(cells) + r" \\"

        layout = "".join(_RULES[own.line] + ("l" if own.is_left else "c") for own in self.columns)
        return "\n".join(
            [
                *([rf"\noindent{_latex(self.title)}\par\nopagebreak\smallskip"] * bool(self.title)),
                r"\noindent\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
                r"\setlength{\extrarowheight}{2pt}%",
                rf"\begin{{tabular}}{{{layout}|}}",
                r"\hline",
                *map(written, self.header()),
                r"\hline\hline",
                *(written(row) + r" \hline" for row in self.rows),
                r"\end{tabular}}\par\medskip",
            ]
        )


class Page:
    """Tableaux, with notes below them. It prints as text, and shows in a notebook as HTML.

    Attributes:
        sheets: The tables.
        notes: Sentences.
    """

    def __init__(self, sheets: Sequence[Sheet], notes: Sequence[str] = ()) -> None:
        self.sheets, self.notes = list(sheets), list(notes)

    def to_html(self, standalone: bool = False) -> str:
        """The page as HTML.

        Args:
            standalone: Whether to give a whole document.

        Returns:
            The markup. Names and forms in it are plain text.
        """
        parts = [*(sheet.to_html() + "\n" for sheet in self.sheets), *map(_paragraph, self.notes)]
        return _HTML_HEAD * standalone + "".join(parts)

    def to_latex(self, standalone: bool = False) -> str:
        r"""The page for XeLaTeX or LuaLaTeX, which set the IPA as it is typed.

        Args:
            standalone: Whether to give a whole document. If not, yours needs a font with the IPA,
                `\usepackage{array, fontspec, graphicx}` and `\usepackage[table]{xcolor}`.

        Returns:
            The source. Names and forms in it print as they are.
        """
        notes = [rf"\noindent{_latex(note)}\par" for note in self.notes]
        body = (
            "\n".join([_DEFINE_HAND, *(sheet.to_latex() for sheet in self.sheets), *notes]) + "\n"
        )
        if not standalone:
            return body
        font = ""
        for name in [_LAST_FONT, *reversed(_FONTS)]:
            font = rf"\IfFontExistsTF{{{name}}}{{\setmainfont{{{name}}}}}{{%" + f"\n{font}}}"
        return f"{_PREAMBLE}{font}\n\\begin{{document}}\n{body}\\end{{document}}\n"

    def save(self, path: StrPath) -> None:
        """Write a whole document.

        Args:
            path: A file whose name ends in `.html`, `.tex` or `.txt`.

        Raises:
            InputError: If it ends otherwise.
        """
        writers: dict[str, Callable[[], str]] = {
            ".html": lambda: self.to_html(standalone=True),
            ".tex": lambda: self.to_latex(standalone=True),
            ".txt": lambda: f"{self}\n",
        }
        text = writers[page_format(path)]()
        with replacing(path) as stream:
            stream.write(text.encode())

    def __repr__(self) -> str:
        return "\n\n".join([*(sheet.to_text() for sheet in self.sheets), *self.notes])

    def _repr_html_(self) -> str:
        return self.to_html()


def page_format(path: StrPath) -> str:
    """The extension of a file that a page can be saved to."""
    if (extension := Path(path).suffix.lower()) not in (".html", ".tex", ".txt"):
        raise InputError(f"{path}: the name of a page must end in .html or .tex or .txt")
    return extension


def _width(text: str) -> int:
    return sum(not combining(letter) for letter in text)


def _html(text: str) -> str:
    """In a span of its own, a dollar sign starts no formula in a notebook."""
    return html.escape(text).replace("$", "<span>$</span>")


def _paragraph(text: str) -> str:
    return f"<p>{_html(text)}</p>\n" if text else ""


def _latex(text: str) -> str:
    return escaped(text).translate(_SIGNS).replace("--", r"-\kern0pt-") if text else ""
