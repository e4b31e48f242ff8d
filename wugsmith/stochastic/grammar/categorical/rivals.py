"""A search for parallel weights that meets one rival at a time.

Under weights, a long word has too many contenders to list. But only the rival that wins by mistake
is needed: some candidate for the observed form must beat it. That rules out the present weights,
though it may not settle the datum, which is therefore checked again.
"""

from collections.abc import Iterator

import numpy as np

from wugsmith import limits
from wugsmith.stochastic.grammar.categorical.contests import Contest
from wugsmith.stochastic.grammar.categorical.regions import Region
from wugsmith.stochastic.grammar.categorical.search import Datum, Search
from wugsmith.stochastic.grammar.categorical.theory import Theory
from wugsmith.stochastic.grammar.engine.contenders import undominated
from wugsmith.stochastic.grammar.engine.lattices import Lattice
from wugsmith.stochastic.grammar.engine.stages import Generated

# A linear program and two lattices take about so many steps.
_STEPS_PER_RIVAL = 150


class RivalSearch(Search):
    """For one generated stage, and data that are not exact."""

    settles = False

    def __init__(self, theory: Theory, steps: int, stage: Generated) -> None:
        super().__init__(theory, steps)
        self._stage = stage

    def ways(self, region: Region, datum: Datum) -> Iterator[Region]:
        self._spend(_STEPS_PER_RIVAL)
        stage, weights, goals = self._stage, region.example(), sorted(datum.surfaces)
        whole, parts = (
            stage.lattice([datum.form]),
            [stage.lattice([datum.form], [g]) for g in goals],
        )
        table = stage.machine.violations.table
        rivals = self._vectors(whole, table @ weights[:, None])
        wanted = [own for part in parts if part.roots[0] >= 0 for own in self._vectors(part, table)]
        for vector in sorted(wanted, key=weights.dot):
            contest, _ = Contest.among(np.vstack([vector, rivals]))
            if part := region.given(contest, 0):
                yield part

    def _vectors(self, lattice: Lattice, costs: np.ndarray) -> np.ndarray:
        """The distinct violations of the paths whose costs are undominated."""
        best = undominated(lattice, [costs])
        paths = best.paths(None, limits.CONTENDERS)
        return np.unique(paths.add(best.row, self._stage.machine.violations.table), axis=0)


def search_for(theory: Theory, steps: int) -> Search:
    """The kind of search that suits a theory."""
    stage, *later = theory.chain.stages
    if isinstance(stage, Generated) and not (
        later or theory.chain.serial or theory.every.is_ranked
    ):
        return RivalSearch(theory, steps, stage)
    return Search(theory, steps)
