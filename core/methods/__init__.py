"""The methods. Only the worker imports these."""
