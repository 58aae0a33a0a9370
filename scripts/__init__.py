"""Tools for developing the plugin."""
