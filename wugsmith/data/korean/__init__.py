"""The Korean wug test and corpora."""
