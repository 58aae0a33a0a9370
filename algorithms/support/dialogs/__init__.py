"""Parameters, and what a dialog preselects. Loaded with the plugin, so nothing here is slow."""
