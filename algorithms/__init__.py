"""What QGIS sees: the provider, and one file for each algorithm in a folder for each group."""
