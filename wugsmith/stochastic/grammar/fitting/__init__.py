"""From observations to weights: the likelihood, its optimum, and the uncertainty there."""
