"""The Imagery group."""
