"""Buildings: their heights, their indicators by unit, and the flows between them."""
