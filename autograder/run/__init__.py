"""Run statements and experiments, and put what went wrong into words."""
