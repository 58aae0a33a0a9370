"""What is computed: arrays and tables in and out, in metres on the ground. Nothing imports QGIS."""
