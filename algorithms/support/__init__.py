"""What the algorithms share: the base class, parameters, layer input and output, the worker."""
