"""Machines that show themselves in a notebook."""

import html
import math
import shutil
from itertools import islice

import graphviz
import pandas as pd
import pynini

_DRAWN, _LISTED = 120, 20  # The most arcs in a picture, and in a table.


class Machine(pynini.Fst):
    """A Pynini machine like any other. Its labels are code points, unless it has symbol tables."""

    @classmethod
    def of(cls, machine: pynini.Fst) -> "Machine":
        """Copy a Pynini machine into one that shows itself in a notebook.

        Args:
            machine: Any acceptor or transducer.

        Returns:
            The copy.
        """
        tables = machine.input_symbols(), machine.output_symbols()
        own = cls(machine.arc_type()).set_input_symbols(tables[0]).set_output_symbols(tables[1])
        return own.union(machine)  # With nothing in it yet, this copies.

    def arc_table(self, limit: int | None = None) -> pd.DataFrame:
        """List the arcs.

        Args:
            limit: The most to list. The default is all.

        Returns:
            The columns `source`, `input`, `output`, `target` and `probability`.
        """
        rows = (
            (state, *self._symbols(arc), arc.nextstate, math.exp(-float(arc.weight)))
            for state in self.states()
            for arc in self.arcs(state)
        )
        columns = ["source", "input", "output", "target", "probability"]
        return pd.DataFrame(islice(rows, limit), columns=columns)

    def __repr__(self) -> str:
        return f"<machine of {self.num_states():,} states and {self._size():,} arcs>"

    def _repr_svg_(self) -> None:
        """Pynini would draw numbers for letters, and start Graphviz on a machine of any size."""

    def _repr_html_(self) -> str:
        head = f"<p>{html.escape(repr(self)[1:-1].capitalize())}; it starts at {self.start()}.</p>"
        if self._size() > _DRAWN or not shutil.which("dot"):
            return head + self.arc_table(_LISTED).to_html(index=False, float_format="{:.3g}".format)
        picture = self.drawing().pipe(format="svg", encoding="utf-8")
        return head + picture[picture.index("<svg") :]

    def drawing(self) -> graphviz.Digraph:
        """Draw the machine, with probabilities on the arcs.

        Returns:
            A graph. Rendering it needs the program Graphviz.
        """
        graph = graphviz.Digraph(graph_attr={"rankdir": "LR"}, node_attr={"shape": "circle"})
        for state in self.states():
            if (final := math.exp(-float(self.final(state)))) > 0:
                graph.node(str(state), f"{state}{_weight(final)}", shape="doublecircle")
        for source, upper, lower, target, probability in self.arc_table().to_numpy():
            label = (upper if upper == lower else f"{upper}:{lower}").replace(" ", "␣")
            text = graphviz.escape(label.replace("&", "&amp;") + _weight(probability))
            graph.edge(str(source), str(target), text)
        return graph

    def _size(self) -> int:
        return sum(map(self.num_arcs, self.states()))

    def _symbols(self, arc: pynini.Arc) -> list[str]:
        sides = (arc.ilabel, self.input_symbols()), (arc.olabel, self.output_symbols())
        return ["ε" if not n else table.find(n) if table else chr(n) for n, table in sides]


def _weight(probability: float) -> str:
    return "" if probability == 1 else f" / {probability:.2g}"
