"""The Start here group."""
