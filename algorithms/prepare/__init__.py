"""The Prepare group."""
