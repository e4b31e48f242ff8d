"""Sentences with gapping."""
