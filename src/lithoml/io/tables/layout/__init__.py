"""Where the table stands in a grid, and which way round."""
