"""Losses that turn scores into a classifier."""
