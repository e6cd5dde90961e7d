"""Compare figures that have been read."""
