"""Split a test into an experiment for the sandbox and assertions that run outside it."""
