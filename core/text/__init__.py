"""Located text: which posts to trust, and their values by unit."""
