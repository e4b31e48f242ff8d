"""Designing an experiment that tells rival grammars apart: which items, and how many speakers."""
