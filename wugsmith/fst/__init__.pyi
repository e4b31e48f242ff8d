from .alphabet import Alphabet as Alphabet
