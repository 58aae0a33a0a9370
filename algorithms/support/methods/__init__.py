"""Running a method: its features, the run, and the map and report that come of it."""
