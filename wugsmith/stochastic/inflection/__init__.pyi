from .affix import AffixTransducer as AffixTransducer
from .edit.model import EditTransducer as EditTransducer
from .reinflection import Reinflector as Reinflector
from .wug.model import WugModel as WugModel
