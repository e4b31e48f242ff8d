"""Lexicons of nouns, and children's rates."""
