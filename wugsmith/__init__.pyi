from . import data as data
from . import eval as eval
from . import fst as fst
from .errors import InputError as InputError
from .experiments.registry import load as load
from .version import __version__ as __version__
