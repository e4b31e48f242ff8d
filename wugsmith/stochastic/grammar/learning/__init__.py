"""One learner of constraints, for phonotactics and for alternations.

Both are MaxEnt choices among strings. A word list chooses among all strings of a word's length,
and an alternation among GEN's candidates for an input. Either set is a row of **sites**, each
with a few options (`sites`). The constraints together are one automaton (`automaton`), so sums
over the set are exact, and so are the weights (`weights`).

New constraints are n-grams of natural classes on a tier (`classes`, `ngrams`). They are found by
a **contrast** between the observed strings and **rivals** that are drawn from the grammar so far
(`contrast`, `search`). `learner` adds the best, and `induction` stops by held-out likelihood.

For alternations, `alternations` first aligns the forms (`alignment`), and proposes GEN and
faithfulness (`processes`).
"""
