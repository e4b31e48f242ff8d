from .alphabet import Alphabet as Alphabet
from .lattice import best_strings as best_strings
