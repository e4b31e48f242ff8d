"""The probabilities of forms, under any architecture and any choice rule.

A **stage** gives a form its candidates and their violations (`stages`). A **choice rule** turns
violations into probabilities (`choice`). A **chain** passes a form through stages (`chain`).

Where candidates are too many to list, they are the paths of a **lattice** (`lattices`). Where
intermediate forms are too many, a **working set** holds those that matter to an observed form
(`strata`, `serial`). A **network** compiles all of that for one table of observations.
Derivations are followed forwards at random in `walks`, and for the likeliest forms in `beams`.
"""
