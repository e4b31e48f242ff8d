"""The edit transducer. `model.py` is the way in, and `transducer.py` defines the distribution."""
