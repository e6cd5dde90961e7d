"""Decide checks from their observations, charging one fault once."""
