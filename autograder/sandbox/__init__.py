"""Run untrusted code under limits, and bring back plain data."""
