"""The Assess group."""
