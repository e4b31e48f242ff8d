from .base import Reconstructor as Reconstructor
from .model import SoundCorrespondences as SoundCorrespondences
from .reflexes.model import ReflexPredictor as ReflexPredictor
