"""Ranked OT and Harmonic Grammar, in which the best candidate always wins.

A **contest** is the distinct violation vectors of one tableau. Candidates with the same vector tie
under every grammar, and win or lose together. A **region** is the set of grammars under which some
contests have given winners: rankings (`rankings`) or weights (`weightings`). Each further winner
narrows it. To rank is to find a region that derives the data (`search`), and a factorial typology
is the division of all grammars into regions (`typology`).
"""
