"""The worker process, where everything that needs more than QGIS's own packages runs."""
