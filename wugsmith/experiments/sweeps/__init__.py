"""Every model on every language, from one file."""
