"""Data sets of morphological analogies, A:B::C:D, such as cat:cats::dog:dogs."""
