"""Gapping resolution: an encoder of words, and a decoder of label sequences."""
