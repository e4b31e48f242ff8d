from .alphabet import Alphabet as Alphabet
from .display import Machine as Machine
from .lattice import best_strings as best_strings
