from .solver import AnalogySolver as AnalogySolver
