"""Grade a whole class, on this machine or a cluster."""
