"""Segments, patterns, GEN and constraints, as machines."""
