"""Grammars for the page: tableaux, derivations, Hasse diagrams and plots.

`tableaux` decides what a tableau says, and `sheets` writes that as text, HTML or LaTeX.
"""
