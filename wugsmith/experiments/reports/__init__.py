"""The results of a sweep, as a page or as LaTeX."""
