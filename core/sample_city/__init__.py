"""A seeded synthetic city with planted functions, and every kind of evidence about it."""
