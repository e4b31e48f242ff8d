"""What needs to know every model: the registry and the demo."""
