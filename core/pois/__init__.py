"""Points of interest: what their categories mean, and what they say about a unit."""
