"""`python -m wugsmith` runs the command line."""

from wugsmith.cli import main

main()
