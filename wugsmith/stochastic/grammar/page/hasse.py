"""Hasse diagrams of rankings."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import fmean
from typing import TYPE_CHECKING, TypeAlias

from wugsmith.data.files.table import StrPath

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# A constraint's name; or an edge and a row, for the place where the edge passes through that row.
Spot: TypeAlias = str | tuple[tuple[str, str], int]

# In inches, for type of 10 points.
_LETTER, _GAP, _ROW, _HALF_TEXT = 0.09, 0.3, 0.7, 0.12
_SWEEPS = 4


class Hasse:
    """A partial order of constraints. It prints as text, and shows in a notebook as a picture.

    Attributes:
        names: The constraints.
        edges: The pairs of a higher and a lower one that do not follow from other pairs.
    """

    def __init__(self, names: Sequence[str], pairs: Iterable[tuple[str, str]]) -> None:
        self.names, known = list(names), dict.fromkeys(pairs)
        self.edges = [
            (above, below)
            for above, below in known
            if not any((above, own) in known and (own, below) in known for own in names)
        ]

    def to_dot(self) -> str:
        """The diagram for Graphviz.

        Returns:
            Its source.
        """
        import graphviz

        graph = graphviz.Digraph(node_attr={"shape": "plaintext"}, edge_attr={"arrowhead": "none"})
        for number, name in enumerate(self.names):
            graph.node(str(number), graphviz.escape(name.replace("&", "&amp;")))
        graph.edges([str(self.names.index(name)) for name in edge] for edge in self.edges)
        return graph.source

    def plot(self, path: StrPath | None = None) -> "Figure":
        """Draw the diagram. Constraints that are ranked against no other stand in the last row.

        Args:
            path: A file to write, whose name ends in `.png`, `.pdf` or `.svg`.

        Returns:
            A matplotlib figure.

        Raises:
            InputError: If the file has another ending.
        """
        from wugsmith.eval.comparison_plot import Plot, saved

        rows, routes = self._rows()
        across = _places(rows, routes)
        down = {spot: -_ROW * number for number, row in enumerate(rows) for spot in row}
        half = max(sum(map(_width, row)) for row in rows) / 2
        figure = Plot(figsize=(2 * half, _ROW * len(rows)), dpi=150)
        axes = figure.add_axes((0, 0, 1, 1))
        axes.set(xlim=(-half, half), ylim=(_ROW / 2 - _ROW * len(rows), _ROW / 2))
        axes.set_axis_off()
        for route in routes:
            heights = [down[spot] + side * _HALF_TEXT for spot in route for side in (1, -1)]
            places = [across[spot] for spot in route for _ in range(2)]
            axes.plot(places[1:-1], heights[1:-1], color="black", linewidth=0.8)
        for name in self.names:
            axes.text(across[name], down[name], name, ha="center", va="center", parse_math=False)
        return saved(figure, path)

    def _rows(self) -> tuple[list[list[Spot]], list[list[Spot]]]:
        """Each constraint as high as it can stand; and the spots that each edge passes."""
        depth = {name: 0 for edge in self.edges for name in edge}
        for _ in self.names:
            for above, below in self.edges:
                depth[below] = max(depth[below], depth[above] + 1)
        last = max(depth.values(), default=-1) + 1
        depth = {name: depth.get(name, last) for name in self.names}
        rows: list[list[Spot]] = [[] for _ in range(max(depth.values()) + 1)]
        for name in self.names:
            rows[depth[name]].append(name)
        routes: list[list[Spot]] = []
        for above, below in self.edges:
            passed = [((above, below), row) for row in range(depth[above] + 1, depth[below])]
            for spot in passed:
                rows[spot[1]].append(spot)
            routes.append([above, *passed, below])
        return rows, routes

    def __repr__(self) -> str:
        lines = [f"{above} ≫ {below}" for above, below in self.edges]
        return "\n".join(lines) or "No constraint must dominate another."

    def _repr_png_(self) -> bytes:
        return self.plot()._repr_png_()  # type: ignore[attr-defined]


def _width(spot: Spot) -> float:
    return _GAP + _LETTER * len(spot) if isinstance(spot, str) else _GAP / 2


def _places(rows: list[list[Spot]], routes: list[list[Spot]]) -> dict[Spot, float]:
    """Rows are sorted by where their neighbours stand, so that few edges cross."""
    parents: dict[Spot, list[Spot]] = {}
    children: dict[Spot, list[Spot]] = {}
    for above, below in (step for route in routes for step in pairwise(route)):
        parents.setdefault(below, []).append(above)
        children.setdefault(above, []).append(below)
    across: dict[Spot, float] = {}

    def spread(row: list[Spot]) -> None:
        left = -sum(map(_width, row)) / 2
        for spot in row:
            across[spot] = left + _width(spot) / 2
            left += _width(spot)

    for row in rows:
        spread(row)
    for neighbours, in_turn in [(children, rows[::-1]), (parents, rows)] * _SWEEPS:
        for row in in_turn:
            pull = {
                spot: fmean(map(across.__getitem__, neighbours.get(spot, [spot]))) for spot in row
            }
            row.sort(key=pull.__getitem__)
            spread(row)
    return across
