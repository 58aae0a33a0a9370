"""The Python environment that the worker runs in."""
