"""The Describe group."""
