"""Read code without running it: cells, statements, names and rules."""
