"""Cognate sets and word lists."""
