"""Predicting the missing words of cognate sets from the other languages, with no ancestor."""
