"""Reading each kind of input, and placing it in the units."""
