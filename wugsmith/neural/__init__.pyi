from .gapping.model import GappingResolver as GappingResolver
from .inflection import GruInflector as GruInflector
from .inflection import TransformerInflector as TransformerInflector
from .protoforms import GruReconstructor as GruReconstructor
from .protoforms import TransformerReconstructor as TransformerReconstructor
