"""The learner of the plugin's own method, for units and for buildings. It runs in the worker."""
