from .model import NoisyRetrieval as NoisyRetrieval
