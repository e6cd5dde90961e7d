"""A two-layer network, built from layers that each know their own gradient."""
